import lean  # noqa: F401

from tilewise.correlate.split import split_matrix
from tilewise.job import run

run(split_matrix)
