import lean  # noqa: F401

from tilewise.correlate.report.neighbours import find_neighbours
from tilewise.job import run

run(find_neighbours)
