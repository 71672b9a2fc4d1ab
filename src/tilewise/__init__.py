"""Split an analysis into parquet blocks, run one job per block or pair of blocks, and merge.

The Snakemake workflow calls this package, which knows nothing of Snakemake. Jobs are short-lived
processes, so packages import nothing on behalf of their modules.
"""

__version__ = "0.1.0"
