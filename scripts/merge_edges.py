from tilewise.correlate.network.merge import merge_edges
from tilewise.job import run

run(merge_edges)
