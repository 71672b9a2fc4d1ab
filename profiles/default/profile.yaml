# Snakemake loads this by itself, and lets it override --profile: so no cores or resources here.
scheduler: greedy # The default solver takes longer than small jobs do.
rerun-incomplete: true # A job that was interrupted starts again.
