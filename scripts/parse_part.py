import lean  # noqa: F401

from tilewise.correlate.parse import parse_part
from tilewise.job import run

run(parse_part)
