import lean  # noqa: F401

from tilewise.job import run
from tilewise.tables.report import report_table

run(report_table)
