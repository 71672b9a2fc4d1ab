# tilewise --profile slurm --default-resources slurm_account=ACCOUNT slurm_partition=PARTITION
executor: slurm
jobs: 200 # In the queue at once
cores: 4 # For one submission at most
local-cores: 2 # For the trivial steps, on the machine that submits
retries: 2 # Each asks for more memory and time.
keep-going: true
latency-wait: 60 # A shared file system may show a new file late.
group-components:
  tile_rows: 256 # A whole row of tiles is one submission; 1 submits each tile alone.
  small_jobs: 20
slurm-status-command: squeue # With sacct, a cancelled job would hang the run.
slurm-init-seconds-before-status-checks: 5
