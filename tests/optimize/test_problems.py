from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

from scripts.optimize.prepare_panel import prepare_panel
from searches import XY, Searched, checked
from tilewise.optimize.checks import benchmark_names, files_of
from tilewise.runtime.errors import InputError

MOVING = """
def load(path): return float(open(path).read())
def f(v, centre): return {"cost": v["x"], "error": 1 - v["x"] + (v["y"] - centre) ** 2}
"""


@pytest.mark.parametrize(
    "command",
    [
        "echo starting; echo {x}, {y}",
        """printf '{"error": %s,\\n "cost": %s}' {y} {x}""",
        "tr -d '{}\"xy:'",  # From the JSON on its input
    ],
)
def test_a_command(command):
    table = Searched(problem={"command": command, **XY}, population=6, evaluations=12).evaluations
    assert list(table.cost) == list(table.x) and list(table.error) == list(table.y)


def test_a_failing_command_is_quoted():
    with pytest.raises(InputError, match="status 4 after 'no licence'"):
        Searched(problem={"command": "echo no licence >&2; exit 4", **XY}, population=4)


def test_the_files_that_a_commands_config_names_are_its_data_and_its_programs():
    Path("data.csv").touch()
    command = "A=1 sh sim.sh {x} | tail -n 1"
    problem = checked(problem={"command": command, "data": "data.csv", **XY})[1]
    assert [Path(path).name for path in files_of(problem)] == ["data.csv", "sh", "tail"]


@pytest.mark.parametrize("between", ["samples", "features"])
def test_a_panel_finds_the_features_that_carry_the_structure(pipeline, rng, between):
    values = rng.normal(size=(60, 20))
    values[[4, 30, 51]] *= 30
    values[7, 3] = np.nan
    prepare_panel(pipeline(values, blocks=3, between=between).blocks, Path("panel"))
    problem = {"panel": "cohort", "max_features": 6}
    found = Searched(cohort=[Path("panel")], problem=problem, population=20, evaluations=1000)
    assert list(found.front.panel[found.front.f1 == 3]) == ["g5;g31;g52"]
    values[7, 3] = np.nanmean(values[7])
    for panel, size, loss in found.evaluations[["panel", "f1", "f2"]].to_numpy()[::20]:
        rows = [int(name[1:]) - 1 for name in panel.split(";")]
        r = np.corrcoef(pdist(values.T), pdist(values[rows].T))[0, 1]
        assert size == len(set(rows)) <= 6 and loss == pytest.approx(1 - r, abs=1e-12)


@pytest.mark.parametrize("algorithm", ["nsga2", "gde3"])
def test_a_changed_problem_starts_from_its_last_population(algorithm):
    Path("moving.py").write_text(MOVING)
    problem = {"function": "moving.py:f", "setup": "moving.py:load", "data": ["centre"], **XY}
    job = {"problem": problem, "algorithm": algorithm, "population": 20, "evaluations": 1000}
    Path("centre").write_text("0.2")
    old = Searched(**job)
    Path("centre").write_text("0.6")
    new = Searched(**job, warm_start=True)
    first = new.evaluations[:20]
    assert set(old.front.x.round(9)) <= set(first.x.round(9))
    np.testing.assert_allclose(first.error, 1 - first.x + (first.y - 0.6) ** 2)
    assert new.front.y.median() == pytest.approx(0.6, abs=0.1)
    for version, run in enumerate([old, new], 1):
        kept = pd.read_csv(f"job/versions/{version}/front.tsv", sep="\t")
        pd.testing.assert_frame_equal(kept, run.front)
    assert "started from the population of version 1" in new.report()[1]
    before = new.bytes()
    assert (
        Searched(**job, warm_start=True).bytes() == before and not Path("job/versions/3").exists()
    )


def test_a_report_with_many_objectives_or_no_feasible_point():
    small = {"population": 10, "evaluations": 20}
    many = Searched(problem={"benchmark": "dtlz2", "options": {"n_obj": 7}}, **small)
    summary, page = many.report()
    assert summary.hypervolume[0] > 0 and "estimated by sampling" in page
    problem = {"command": "echo 1 2 3 # <b>", "constraints": ["c"], **XY}
    summary, page = Searched("none", problem=problem, **small).report()
    assert summary.points[0] == 0 and "No point met" in page and "# &lt;b&gt;" in page


def function(**changes):
    return {"problem": {"function": "model.py:f", **XY, **changes}}


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ({"problem": "ztd1"}, "did you mean 'zdt1'"),
        ({"problem": "zdt1", "algorithm": "nsga-2"}, "did you mean 'nsga2'"),
        ({"problem": "zdt1", "evaluations": 50}, "do not cover a population"),
        ({"problem": "zdt1", "evaluator": {"slurm": {}}}, "goes with `engine: dask`"),
        ({"problem": {"panel": "absent"}}, "no correlate job 'absent'"),
        (function(command="x"), "exactly one of"),
        (function(objectives=[]), "'objectives' is missing"),
        (function(objectives=["x"]), "two columns would be named 'x'"),
        (function(data=["absent.csv"]), "no file 'absent.csv'"),
        (function(variables={"x": [1, 0]}), "variables.x: the bounds must be finite"),
        (function(variables={"x": [0, 1, 2]}), r"write it as \[low, high\]"),
        (function(variables={"x": "real"}), r"write it as \[low, high\]"),
        (function(variables={"x": None}), r"write it as \[low, high\]"),
        (function(variables={"x": {"type": "integer", "bounds": [0, 1.5]}}), "whole numbers"),
        (function(variables={"x": "binary"}) | {"algorithm": "gde3"}, "use one of nsga2, spea2"),
        (function() | {"reference_point": [1]}, "one for each of cost, error"),
    ],
)
def test_the_config_check(job, message):
    Path("model.py").write_text("def f(v): pass")
    with pytest.raises(InputError, match=message):
        checked(**job)


def test_the_benchmarks_are_found_without_importing_pymoo():
    assert {"ackley", "zdt1", "dtlz1^-1", "welded_beam", "zcat20"} <= set(benchmark_names())
