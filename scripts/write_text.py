from tilewise.job import run
from tilewise.tables.output import write_text

run(write_text)
