from tilewise.job import run
from tilewise.optimize.versions import note_version

run(note_version)
