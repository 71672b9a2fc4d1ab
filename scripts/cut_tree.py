import lean  # noqa: F401

from tilewise.correlate.clusters import cut_tree
from tilewise.job import run

run(cut_tree)
