"""Score each pair against its reference, and write the summary and the page."""

import json
from pathlib import Path

from tilewise.align.reference import score
from tilewise.align.report import batch_findings, write_batch_page
from tilewise.io.tsv import write_lines, write_tsv
from tilewise.runtime.job import run

_COLUMNS = [
    *("pair", "source", "target", "source_entities", "target_entities", "parts"),
    *("mappings", "removed", "precision", "recall", "f1"),
]


def summarise_batch(
    name: str, outcomes: list[Path], summary: Path, findings: Path, report: Path
) -> None:
    rows = [json.loads(outcome.read_text()) for outcome in outcomes]
    rows = [row | score(row["rows"], row["reference"]) for row in rows]
    write_tsv(summary, _COLUMNS, ([row.get(column, "NA") for column in _COLUMNS] for row in rows))
    write_lines(findings, batch_findings(rows))
    write_batch_page(report, name, rows)


if __name__ == "__main__":
    run(summarise_batch)
