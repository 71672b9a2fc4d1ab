# tilewise --profile generic --default-resources account=ACCOUNT partition=QUEUE
# For PBS, SGE and LSF. src/tilewise/workflow/schedulers.py holds the commands of each.
__use_yte__: true
__definitions__:
  - import shlex, shutil, sys, sysconfig
  - adapter = shlex.join([sys.executable, "-m", "tilewise.workflow.schedulers"])
  - cancel = shutil.which("tilewise-cancel", path=sysconfig.get_path("scripts")) or "tilewise-cancel"
executor: cluster-generic
cluster-generic-submit-cmd: ?f"{adapter} submit"
cluster-generic-status-cmd: ?f"{adapter} status"
cluster-generic-cancel-cmd: ?cancel # One program, which is run without a shell
jobs: 200 # In the queue at once
cores: 4 # For one submission at most
local-cores: 2 # For the trivial steps, on the machine that submits
retries: 2 # Each asks for more memory and time.
keep-going: true
latency-wait: 60 # A shared file system may show a new file late.
group-components:
  tile_rows: 256 # A whole row of tiles is one submission; 1 submits each tile alone.
  small_jobs: 20
