import lean  # noqa: F401

from tilewise.correlate.report.choice import choose_k
from tilewise.job import run

run(choose_k)
