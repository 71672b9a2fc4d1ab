"""Write the page of a job's networks from their summaries."""

import json
from pathlib import Path

from tilewise.correlate.network.selection import Selection
from tilewise.correlate.report.network import network_findings, write_network_page
from tilewise.io.tsv import write_lines
from tilewise.runtime.job import run


def report_network(
    name: str,
    description: Path,
    between: str,
    selection: Selection,
    summaries: list[Path],
    findings: Path,
    page: Path,
) -> None:
    by_method = {path.parent.name: json.loads(path.read_text()) for path in summaries}
    lines = description.read_text("utf-8").splitlines()
    write_network_page(page, name, lines, between, selection, by_method)
    write_lines(findings, network_findings(by_method))


if __name__ == "__main__":
    run(report_network)
