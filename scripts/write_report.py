from tilewise.correlate.report.page import write_report
from tilewise.job import run

run(write_report)
