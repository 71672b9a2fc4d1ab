import lean  # noqa: F401

from tilewise.correlate.tile import compute_tile
from tilewise.job import run

run(compute_tile)
