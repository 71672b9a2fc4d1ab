import one_thread  # noqa: F401

from tilewise.job import run
from tilewise.tables.pipeline import run_steps

run(run_steps)
