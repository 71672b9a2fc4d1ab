import one_thread  # noqa: F401

from tilewise.job import run
from tilewise.tables.read.files import read_table

run(read_table)
