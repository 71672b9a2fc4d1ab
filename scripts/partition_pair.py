import lean  # noqa: F401

from tilewise.align.partition import partition_pair
from tilewise.job import run

run(partition_pair)
