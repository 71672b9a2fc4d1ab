import lean  # noqa: F401

from tilewise.correlate.tree import build_tree
from tilewise.job import run

run(build_tree)
