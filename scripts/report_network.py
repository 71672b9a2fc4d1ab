from tilewise.correlate.network.report import report_network
from tilewise.job import run

run(report_network)
