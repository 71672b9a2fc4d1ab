"""Which code a step depends on."""

import re

import pytest

from helpers import ROOT
from tilewise.runtime.fingerprint import dependencies


def code_of(step):
    return {str(path.relative_to(ROOT)) for path in dependencies(ROOT / f"scripts/{step}.py")}


@pytest.mark.parametrize("step", ["rank_block", "compute_tile", "screen_tile", "write_matrix"])
def test_tiles_depend_on_no_reader_tree_or_page(step):
    other_stages = r"/(report|cluster|interpret|align|tables|optimize)/|io/(scan|header)|\.html"
    assert [path for path in code_of(f"correlate/{step}") if re.search(other_stages, path)] == []


def test_only_the_steps_that_write_pages_depend_on_templates():
    steps = [f"{path.parent.name}/{path.stem}" for path in ROOT.glob("scripts/*/*.py")]
    assert {step for step in steps if "src/tilewise/report/base.html" in code_of(step)} == {
        *("correlate/write_report", "correlate/report_network", "align/summarise_batch"),
        *("tables/report_table", "optimize/report_search"),
    }
    used = {path for step in steps for path in code_of(step) if path.endswith(".html")}
    assert used == {str(path.relative_to(ROOT)) for path in ROOT.glob("src/**/*.html")}


def test_a_costly_step_does_not_depend_on_what_follows_it():
    assert "src/tilewise/tables/steps/learn.py" not in code_of("tables/read_table")
    assert "src/tilewise/correlate/network/merge.py" not in code_of("correlate/screen_tile")


def test_modules_that_are_imported_by_name_or_late_count():
    assert "src/tilewise/tables/steps/lm.py" in code_of("tables/run_steps")
    assert "src/tilewise/optimize/engines/spark.py" in code_of("optimize/search_seed")
    assert "src/tilewise/io/decimals.py" in code_of("correlate/split_matrix")
