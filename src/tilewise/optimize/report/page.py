"""From the seeds' accounts to `summary.tsv`, `convergence.tsv` and the page."""

import json
import tempfile
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np

from tilewise.optimize import versions
from tilewise.optimize.checks import check_reference
from tilewise.optimize.report.figures import draw_convergence, draw_fronts
from tilewise.optimize.report.quality import MOST_EXACT_OBJECTIVES, default_reference, quality
from tilewise.optimize.settings import METHODS, Problem
from tilewise.report.page import write_page
from tilewise.tsv import read_tsv, write_tsv

Run = dict[str, Any]

MOST_POINTS, MOST_VARIABLES, MOST_VERSIONS = 25, 8, 10  # On the page
_PANEL_LABELS = ["Features (f1)", "1 - r of the distances (f2)"]
_TIMING = "engine", "workers", "cores", "seconds", "speed_up", "efficiency"


def report_search(
    problem: str, runs: list[Path], reference: str, summary: Path, convergence: Path, page: Path
) -> None:
    seeds: list[Run] = [json.loads(path.read_text()) for path in runs]
    name, first, objectives = page.parent.name, seeds[0], seeds[0]["objectives"]
    check_reference(json.loads(reference), objectives, f"optimize.{name}")
    fronts = {f"Seed {run['seed']}": _scores(run["front"], objectives) for run in seeds}
    point = json.loads(reference) or default_reference(np.vstack([*fronts.values()]))
    for run in seeds:
        run["curve"] = {
            int(spent): quality(np.reshape(front, (-1, len(objectives))), point)
            for spent, front in run["fronts"].items()
        }
        run["quality"] = run["curve"][run["evaluations"]]
        run["points"] = len(run["front"][objectives[0]])
    _write_tables(seeds, "hypervolume" if len(objectives) > 1 else "best", summary, convergence)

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
            problem=Problem.of_config(json.loads(problem)),
            method=METHODS[first["plan"]["algorithm"]].label,
            seeds=seeds,
            measure=measure,
            median=float(np.median([run["quality"] for run in seeds])),
            reference=point,
            is_given=bool(json.loads(reference)),
            is_estimate=len(objectives) > MOST_EXACT_OBJECTIVES,
            pictures={kind: path for kind, path in pictures.items() if path.exists()},
            best=_excerpt(seeds, labels),
            failures=failures.most_common(5),
            history=[
                (str(n), len(scores), quality(scores, point)) for n, scores in history.items()
            ],
        )


def _scores(columns: dict[str, list[Any]], objectives: list[str]) -> np.ndarray:
    return np.array([columns[name] for name in objectives], float).T


def _write_tables(seeds: list[Run], measure: str, summary: Path, convergence: Path) -> None:
    counts = "seed", "evaluations", "failed", "points"
    rows = [
        [*(run[key] for key in (*counts, "quality")), *(run["timing"][key] for key in _TIMING)]
        for run in seeds
    ]
    write_tsv(summary, [*counts, measure, *_TIMING], rows)
    steps = [(run["seed"], *step) for run in seeds for step in run["curve"].items()]
    write_tsv(convergence, ["seed", "evaluations", measure], steps)


def _history(folder: Path, current: int, objectives: list[str]) -> dict[int, np.ndarray]:
    """The fronts of the latest versions that have these objectives."""
    files = {n: folder / str(n) / "front.tsv" for n in versions.numbers(folder) if n <= current}
    tables = {n: read_tsv(path) for n, path in [*files.items()][-MOST_VERSIONS:] if path.exists()}
    return {n: _scores(t, objectives) for n, t in tables.items() if set(objectives) <= set(t)}


def _excerpt(seeds: list[Run], labels: list[str]) -> dict[str, Any]:
    """Evenly spaced points of the best seed's front."""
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
