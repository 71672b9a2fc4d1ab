from tilewise.job import run
from tilewise.optimize.problems.panel import prepare_panel

run(prepare_panel)
