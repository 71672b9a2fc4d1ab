from tilewise.job import run
from tilewise.provenance import write_provenance

run(write_provenance)
