import one_thread  # noqa: F401

from tilewise.job import run
from tilewise.tables.pipeline import prepare_table

run(prepare_table)
