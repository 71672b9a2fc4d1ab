from tilewise.job import run
from tilewise.optimize.report.page import report_search

run(report_search)
