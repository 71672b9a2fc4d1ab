import lean  # noqa: F401

from tilewise.correlate.ranks import rank_block
from tilewise.job import run

run(rank_block)
