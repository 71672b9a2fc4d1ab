import lean  # noqa: F401

from tilewise.align.merge import merge_parts
from tilewise.job import run

run(merge_parts)
