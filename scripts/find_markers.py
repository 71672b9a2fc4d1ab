from tilewise.correlate.report.markers import find_markers
from tilewise.job import run

run(find_markers)
