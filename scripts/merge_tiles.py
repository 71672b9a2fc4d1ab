import lean  # noqa: F401

from tilewise.correlate.matrix import merge_tiles
from tilewise.job import run

run(merge_tiles)
