from tilewise.job import run
from tilewise.provenance import checksum_inputs

run(checksum_inputs)
