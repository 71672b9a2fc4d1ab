"""A `tables` job as plain calls, in the order of the workflow's rules."""

import json
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow.parquet as pq

from helpers import ROOT
from scripts.tables.map_part import map_part
from scripts.tables.prepare_table import prepare_table
from scripts.tables.read_part import read_part
from scripts.tables.read_table import read_table
from scripts.tables.run_steps import run_steps
from tilewise.config.schema import load_schema, resolve_part
from tilewise.config.table_steps import make_plan
from tilewise.runtime.reads.recording import Watch
from tilewise.tables.plan import TableJob
from tilewise.workflow.section import count_parts

DATA = ROOT / "tests/data/tables"


@dataclass
class Result:
    plan: TableJob
    path: Path
    summary: Path

    @property
    def rows(self):
        return pq.read_table(self.path)

    @property
    def frame(self):
        return self.rows.to_pandas()

    @property
    def notes(self):
        return "\n".join(json.loads(self.summary.read_text())["notes"])


def plan_of(path, steps, **settings):
    schema = load_schema()["properties"]["tables"]["additionalProperties"]
    job = resolve_part({"input": str(path), "steps": [*steps], **settings}, schema, "my.yaml")
    return make_plan("job", job, "my.yaml")


def run_job(folder, source, steps=(), **settings):
    """`source` is a path, a frame, or a file's content."""
    folder.mkdir()
    if isinstance(source, pd.DataFrame):
        source.to_parquet(folder / "input.parquet", index=False)
        source = folder / "input.parquet"
    elif not isinstance(source, Path):
        content = source.encode() if isinstance(source, str) else source
        (source := folder / "input.csv").write_bytes(content)
    plan, inputs = plan_of(source, steps, **settings), []
    for key, one in plan.sources().items():
        count = count_parts(one.count_parts(), one.path)
        parts = [folder / key / str(part) for part in range(count * (count > 1))]
        for part, path in enumerate(parts):
            read_part(one, [], part, count, path, threads=2)
        inputs.append(folder / key / "table")
        read_table(one, [], parts, inputs[-1], threads=2)
    prepared = [folder / "prepared"] * plan.needs_preparing()
    for path in prepared:
        prepare_table(plan, inputs, path, Watch(), threads=2)
    count = 0 if plan.spreading_step() is None else plan.source.count_parts()
    partials = [folder / f"part-{part}" for part in range(count)]
    for part, path in enumerate(partials):
        map_part(plan, inputs, prepared, part, path, Watch(), threads=2)
    result = Result(plan, folder / "result.parquet", folder / "summary.json")
    run_steps(plan, inputs, prepared, partials, result.path, result.summary, Watch(), threads=2)
    return result


def assert_same(found, expected, tolerance=1e-9):
    def plain(frame):
        frame = frame.reset_index(drop=True)
        return frame.astype({c: float for c in frame if frame[c].isna().all()})

    pd.testing.assert_frame_equal(
        plain(found), plain(expected), check_dtype=False, rtol=tolerance, atol=1e-12
    )
