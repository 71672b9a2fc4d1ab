import lean  # noqa: F401

from tilewise.correlate.report.values import describe_values
from tilewise.job import run

run(describe_values)
