import one_thread  # noqa: F401

from tilewise.job import run
from tilewise.tables.pipeline import map_part

run(map_part)
