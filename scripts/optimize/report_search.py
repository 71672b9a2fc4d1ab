"""Measure each seed's front as the search went on, and write the summary and the page."""

import json
from pathlib import Path

import numpy as np

from tilewise.io.tsv import write_lines, write_tsv
from tilewise.optimize.checks import check_reference
from tilewise.optimize.quality import default_reference, quality
from tilewise.optimize.report.page import Run, objective_values, search_findings, write_search_page
from tilewise.optimize.settings import Problem
from tilewise.runtime.job import run

_TIMING = "engine", "workers", "cores", "seconds", "speed_up", "efficiency"


def report_search(
    problem: str,
    runs: list[Path],
    reference: str,
    summary: Path,
    convergence: Path,
    findings: Path,
    page: Path,
) -> None:
    seeds: list[Run] = [json.loads(path.read_text()) for path in runs]
    objectives, given = seeds[0]["objectives"], json.loads(reference)
    check_reference(given, objectives, f"optimize.{page.parent.name}")
    fronts = [objective_values(seed["front"], objectives) for seed in seeds]
    point = given or default_reference(np.vstack(fronts))
    for seed, front in zip(seeds, fronts, strict=True):
        seed["curve"] = {
            int(spent): quality(np.reshape(so_far, (-1, len(objectives))), point)
            for spent, so_far in seed["fronts"].items()
        }
        seed["quality"], seed["points"] = seed["curve"][seed["evaluations"]], len(front)
    _write_tables(seeds, "hypervolume" if len(objectives) > 1 else "best", summary, convergence)
    posed = Problem.of_config(json.loads(problem))
    write_search_page(page, posed, seeds, point, bool(given))
    write_lines(findings, search_findings(posed, seeds))


def _write_tables(seeds: list[Run], measure: str, summary: Path, convergence: Path) -> None:
    counts = "seed", "evaluations", "failed", "points"
    rows = [
        [*(seed[key] for key in (*counts, "quality")), *(seed["timing"][key] for key in _TIMING)]
        for seed in seeds
    ]
    write_tsv(summary, [*counts, measure, *_TIMING], rows)
    steps = [(seed["seed"], *step) for seed in seeds for step in seed["curve"].items()]
    write_tsv(convergence, ["seed", "evaluations", measure], steps)


if __name__ == "__main__":
    run(report_search)
