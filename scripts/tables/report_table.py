"""Write the page of a table job."""

import json
from pathlib import Path

import pyarrow.parquet as pq

from tilewise.io.tsv import write_lines
from tilewise.runtime.job import run
from tilewise.tables.plan import TableJob
from tilewise.tables.report import table_findings, write_table_page


def report_table(plan: TableJob, result: Path, summary: Path, findings: Path, page: Path) -> None:
    outcome, file = json.loads(summary.read_text()), pq.ParquetFile(result)
    write_table_page(page, plan, file, outcome)
    write_lines(findings, table_findings(plan, file.schema_arrow.names, outcome))


if __name__ == "__main__":
    run(report_table)
