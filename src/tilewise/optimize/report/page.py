"""The page of a search, and its findings in a few lines for the terminal."""

import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tilewise.io.tsv import read_tsv
from tilewise.optimize import versions
from tilewise.optimize.quality import MOST_EXACT_OBJECTIVES, quality
from tilewise.optimize.report.figures import draw_convergence, draw_fronts
from tilewise.optimize.settings import METHODS, Problem
from tilewise.report.page import write_page
from tilewise.runtime.errors import counted, quoted, some

Run = dict[str, Any]

MOST_POINTS, MOST_VARIABLES, MOST_VERSIONS = 25, 8, 10  # On the page
_PANEL_LABELS = ["Features (f1)", "1 - r of the distances (f2)"]


def write_search_page(
    page: Path, problem: Problem, seeds: list[Run], point: list[float], is_given: bool
) -> None:
    """`point` is the reference of the hypervolumes, and `is_given` tells if the config gave it."""
    name, first, objectives = page.parent.name, seeds[0], seeds[0]["objectives"]
    fronts = {f"Seed {run['seed']}": objective_values(run["front"], objectives) for run in seeds}
    labels = _PANEL_LABELS if first["kind"] == "panel" else objectives
    measure = "Hypervolume" if len(objectives) > 1 else f"Best {objectives[0]}"
    history = _history(page.with_name("versions"), first["version"], objectives)
    failures = sum((Counter(dict(run["failures"])) for run in seeds), Counter[str]())
    with tempfile.TemporaryDirectory() as folder:
        pictures = {kind: Path(folder, f"{kind}.png") for kind in ("front", "curves", "versions")}
        curves = {f"Seed {run['seed']}": run["curve"] for run in seeds}
        draw_convergence(pictures["curves"], curves, measure)
        if len(objectives) > 1 and any(map(len, fronts.values())):
            draw_fronts(pictures["front"], fronts, labels)
            if len(history) > 1:
                shown = {f"Version {number}": scores for number, scores in history.items()}
                draw_fronts(pictures["versions"], shown, labels)
        write_page(
            Path(__file__).with_name("report.html"),
            page,
            name=name,
            problem=problem,
            method=METHODS[first["plan"]["algorithm"]].label,
            seeds=seeds,
            measure=measure,
            median=float(np.median([run["quality"] for run in seeds])),
            reference=point,
            is_given=is_given,
            is_estimate=len(objectives) > MOST_EXACT_OBJECTIVES,
            pictures={kind: path for kind, path in pictures.items() if path.exists()},
            best=_excerpt(seeds, labels),
            failures=failures.most_common(5),
            history=[
                (str(n), len(scores), quality(scores, point)) for n, scores in history.items()
            ],
        )


def search_findings(problem: Problem, seeds: list[Run]) -> Iterator[str]:
    objectives, method = seeds[0]["objectives"], METHODS[seeds[0]["plan"]["algorithm"]].label
    made, failed = (sum(run[key] for run in seeds) for key in ("evaluations", "failed"))
    yield (
        f"{method} made {counted(made, 'evaluation')} of the {problem.kind} "
        f"{quoted(problem.source)}, with {counted(len(seeds), 'seed')}"
        + f"; {failed:,} failed"
        * bool(failed)
    )
    scores = np.vstack([objective_values(run["front"], objectives) for run in seeds])
    labels = _PANEL_LABELS if problem.kind == "panel" else objectives
    if not len(scores):
        yield "no point met the constraints"
    elif len(objectives) == 1:
        yield f"the best {objectives[0]} is {scores.min():.5g}"
    else:
        ranges = zip(labels, scores.min(axis=0), scores.max(axis=0), strict=True)
        spans = [f"{label} from {low:.3g} to {high:.3g}" for label, low, high in ranges]
        yield f"{counted(len(scores), 'point')} on the front, with {some(spans, limit=4)}"


def objective_values(columns: dict[str, list[Any]], objectives: list[str]) -> np.ndarray:
    return np.array([columns[name] for name in objectives], float).T


def _history(folder: Path, current: int, objectives: list[str]) -> dict[int, np.ndarray]:
    """Read the fronts of the latest versions that have these objectives."""
    files = {n: folder / str(n) / "front.tsv" for n in versions.versions_in(folder) if n <= current}
    tables = {n: read_tsv(path) for n, path in [*files.items()][-MOST_VERSIONS:] if path.exists()}
    return {
        n: objective_values(t, objectives) for n, t in tables.items() if set(objectives) <= set(t)
    }


def _excerpt(seeds: list[Run], labels: list[str]) -> dict[str, Any]:
    """Choose evenly spaced points of the best seed's front."""
    sign = 1 if len(labels) > 1 else -1
    run = max(seeds, key=lambda run: (run["points"] > 0, sign * run["quality"]))
    variables = [name for name in run["front"] if name not in run["objectives"]]
    columns = [run["front"][name] for name in run["objectives"] + variables[:MOST_VARIABLES]]
    if run["kind"] == "panel":
        columns[-1] = [panel.replace(";", ", ") for panel in columns[-1]]
    chosen = np.linspace(0, run["points"] - 1, min(run["points"], MOST_POINTS)).round().astype(int)
    return {
        "run": run,
        "header": labels + variables[:MOST_VARIABLES],
        "rows": [[column[i] for column in columns] for i in chosen],
        "hidden": len(variables[MOST_VARIABLES:]),
    }
