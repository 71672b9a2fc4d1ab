import lean  # noqa: F401

from tilewise.align.summary import summarise_batch
from tilewise.job import run

run(summarise_batch)
