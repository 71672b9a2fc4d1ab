import lean  # noqa: F401

from tilewise.job import run
from tilewise.optimize.merge import merge_seeds

run(merge_seeds)
