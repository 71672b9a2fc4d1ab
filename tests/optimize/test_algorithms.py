from pathlib import Path

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from searches import Searched
from tilewise.optimize.algorithms import BUILDERS
from tilewise.optimize.algorithms.dominance import best_of
from tilewise.optimize.algorithms.smpso import crowding
from tilewise.optimize.settings import METHODS
from tilewise.runtime.errors import InputError

MANY = [name for name, method in METHODS.items() if method.many_objectives]
MIXED = """
def evaluate(v):
    assert [type(v[name]) for name in "xnb"] == [float, int, bool] and -2 <= v["n"] <= 9
    return {"cost": (v["x"] - 0.3) ** 2 + abs(v["n"] - 7) + (not v["b"]), "limit": v["n"] - 5}
"""


def test_nsga2_is_pymoos_own():
    found = Searched(problem="zdt1", population=20, evaluations=400)
    first = found.evaluations.filter(regex="^x").to_numpy()[:20]
    operators = {"crossover": SBX(prob=0.9, eta=20), "mutation": PM(prob=1.0, eta=20)}
    bare = minimize(get_problem("zdt1"), NSGA2(20, first, **operators), ("n_eval", 400), seed=1)
    assert found.front[["f1", "f2"]].to_numpy() == pytest.approx(np.array(sorted(bare.F.tolist())))
    assert list(found.front) == ["seed", *(f"x{i}" for i in range(1, 31)), "f1", "f2"]


@pytest.mark.parametrize("in_flight", [None, 90])
@pytest.mark.parametrize("algorithm", MANY)
def test_each_algorithm_nears_the_true_front(algorithm, in_flight):
    problem = {"benchmark": "zdt1", "options": {"n_var": 5}}
    job = {"algorithm": algorithm, "in_flight": in_flight, "reference_point": [1, 1]}
    found = Searched(problem=problem, population=30, evaluations=2410, **job)
    assert found.report()[0].hypervolume[0] > 0.58  # Of 2/3
    assert list(found.evaluations.evaluation) == list(range(1, 2411)) and len(found.front) <= 30


@pytest.mark.parametrize("in_flight", [None, 50])
@pytest.mark.parametrize("algorithm", ["ga", "de", "pso"])
def test_one_objective(algorithm, in_flight):
    problem = {"benchmark": "sphere", "options": {"n_var": 4}}
    job = {"algorithm": algorithm, "in_flight": in_flight}
    found = Searched(problem=problem, population=20, evaluations=800, **job)
    assert [*found.front.f1] == pytest.approx([found.evaluations.f1.min()])
    assert found.front.f1[0] < 1e-3


@pytest.mark.parametrize("algorithm", METHODS)
def test_constraints_hold_and_a_seed_repeats(algorithm):
    name = "tnk" if algorithm in MANY else "g24"
    job = {"problem": name, "algorithm": algorithm, "population": 8, "evaluations": 202}
    found, again = Searched(**job, seeds=[1, 2]), Searched("again", **job, seeds=[1, 2])
    points = found.front.filter(regex="^x").to_numpy()
    scores, excess = get_problem(name).evaluate(points)
    assert set(found.front.seed) == {1, 2} and (excess <= 0).all()
    np.testing.assert_allclose(found.front.filter(regex="^f"), scores)
    assert found.bytes() == again.bytes() and not found.evaluations.feasible.all()


@pytest.mark.parametrize("algorithm", ["ga", "nsga2", "spea2", "pesa2"])
def test_mixed_variables(algorithm):
    Path("mixed.py").write_text(MIXED)
    variables = {"x": ["-1e0", 1], "n": {"type": "integer", "bounds": [-2, 9]}, "b": "binary"}
    problem = {"function": "mixed.py:evaluate", "variables": variables, "objectives": ["cost"]}
    problem["constraints"] = ["limit"]
    found = Searched(problem=problem, algorithm=algorithm, population=20, evaluations=600)
    ((x, n, b),) = found.front[["x", "n", "b"]].to_numpy()
    assert (n, b) == (5, 1) and x == pytest.approx(0.3, abs=0.03)
    assert found.evaluations.failure.isna().all()


def test_a_small_space_ends_early():
    Path("bits.py").write_text("def f(v): return v['a'] + v['b'], -v['a']")
    variables = {"a": "binary", "b": "binary"}
    found = Searched(
        problem={"function": "bits.py:f", "variables": variables, "objectives": [*"pq"]}
    )
    assert len(found.evaluations) == 4
    assert found.front[["a", "b"]].to_numpy().tolist() == [[0, 0], [1, 0]]


@pytest.mark.parametrize(
    ("problem", "algorithm", "message"),
    [("zdt1", "de", "takes one objective"), ("zdt5", "smpso", "only real and integer")],
)
def test_an_algorithm_refuses_what_it_cannot_take(problem, algorithm, message):
    with pytest.raises(InputError, match=message):
        Searched(problem=problem, algorithm=algorithm)


def test_best_of_against_every_pair(rng):
    scores, violations = rng.integers(0, 8, (80, 3)).astype(float), rng.integers(0, 2, 80)
    feasible = {*map(tuple, scores[violations == 0])}
    beaten = {p for p in feasible for q in feasible - {p} if all(np.less_equal(q, p))}
    assert [*map(tuple, scores[best_of(scores, violations)])] == sorted(feasible - beaten)


def test_crowding_and_the_table_of_algorithms():
    scores = np.array([[0, 10], [1, 4], [3, 2], [4, 0.0]])
    assert crowding(scores) == pytest.approx([np.inf, 3 / 4 + 0.8, 3 / 4 + 0.4, np.inf])
    assert list(BUILDERS) == list(METHODS)
