"""An edit to the code remakes the results that it could change, and no others."""

import os
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

from helpers import copy_of_workflow, run_command, run_workflow, write_matrix

RESULTS = "results/correlate/a"

# Its values are nothing like Pearson's, which a network must not fall back on.
QUADRANT = """
import numpy as np

def compare(left, right, threads, single=False):
    x, y = (np.sign(v - np.median(v, axis=1)[:, None]) for v in (left.vectors(), right.vectors()))
    return x @ y.T / left.length, np.full((1, 1), left.length)
"""
IN_THE_LIBRARY = """
import tilewise
x = tilewise.read_matrix("in.csv")
tilewise.cor(x.T, "quadrant").to_parquet("cor.parquet")
tilewise.top_edges(x, k=2, method="quadrant").to_parquet("edges.parquet")
"""


@pytest.fixture
def clone(tmp_path, rng):
    write_matrix(tmp_path / "in.csv", rng.normal(size=(30, 12)))
    return copy_of_workflow(tmp_path / "clone")


@pytest.mark.slow
def test_each_edit_reruns_its_own_stage_and_what_follows(tmp_path, clone):
    jobs = {"a": {"input": "in.csv", "methods": ["pearson", "euclidean"], "blocks": 2}}
    trees = [f"{RESULTS}/{method}/ward.D2/clusters.tsv" for method in jobs["a"]["methods"]]

    def after_editing(file, *targets):
        with (clone / file).open("a") as source:
            source.write("{# changed #}\n" if file.endswith(".html") else "# changed\n")
        return Counter(run_workflow(tmp_path, jobs, *targets, root=clone).rules)

    assert run_workflow(tmp_path, jobs).rules
    assert run_workflow(tmp_path, jobs, root=clone).rules == []  # A moved install
    code = "src/tilewise/correlate"
    assert after_editing(f"{code}/report/tree.html") == {"write_report": 1}
    markers = {"find_markers": 2, "write_report": 1}
    assert after_editing(f"{code}/interpret/markers.py") == markers
    assert after_editing("src/tilewise/align/partition.py") == {}
    assert after_editing(f"{code}/measures/__init__.py") == {}  # As when a measure is added
    assert after_editing(f"{code}/cluster/newick.py", *trees) == {"build_tree": 2, "cut_tree": 2}
    one_method = {"write_matrix": 1, "build_tree": 1, "cut_tree": 1}
    assert (
        after_editing(f"{code}/measures/euclidean.py", *trees) == {"compute_tile": 3} | one_method
    )
    assert after_editing(f"{code}/measures/sums.py", *trees)["compute_tile"] == 6
    # Another reader finds the same values, so the tiles stand.
    rerun = after_editing(f"{code}/read/roles.py", *trees)
    assert rerun == {"split_matrix": 1} | dict.fromkeys(one_method, 2)


def test_tiles_outlast_a_new_copy_of_the_input_but_not_a_new_value(tmp_path, rng):
    values, target = rng.normal(size=(30, 12)), f"{RESULTS}/kendall/matrix.parquet"
    for change, tiles in (0, 6), (0, 0), (9, 3):
        values[0, 0] += change
        write_matrix(tmp_path / "in.csv", values)
        rules = run_workflow(tmp_path, {"a": {"input": "in.csv", "blocks": 3}}, target).rules
        assert "split_matrix" in rules and rules.count("compute_tile") == tiles
        found = pd.read_parquet(tmp_path / target).set_index("id")
        np.testing.assert_allclose(found, pd.DataFrame(values).corr("kendall"), atol=1e-12)


@pytest.mark.slow
def test_a_measure_is_one_module_and_one_line_for_matrices_networks_and_the_library(
    tmp_path, clone
):
    measures = clone / "src/tilewise/correlate/measures"
    (measures / "quadrant.py").write_text(QUADRANT)
    line = 'MEASURES = {\n    "quadrant": Measure("Quadrant correlation", f"{__name__}.quadrant"),'
    table = (measures / "__init__.py").read_text().replace("MEASURES = {", line)
    (measures / "__init__.py").write_text(table)
    job = {"input": "in.csv", "methods": "quadrant", "between": "features"}
    jobs = {"a": job, "b": job | {"network": {"top_k": 2}, "blocks": 2}}
    assert run_workflow(tmp_path, jobs, root=clone).rules
    environment = os.environ | {"PYTHONPATH": str(clone / "src")}
    library = run_command([sys.executable, "-c", IN_THE_LIBRARY], tmp_path, env=environment)
    assert library.status == 0, library.terminal

    x = pd.read_csv(tmp_path / "in.csv", index_col=0)
    signs = np.sign(x.sub(x.median(axis=1), axis=0))
    expected = signs @ signs.T / 12
    matrix = pd.read_parquet(tmp_path / RESULTS / "quadrant/matrix.parquet").set_index("id")
    for found in matrix, pd.read_parquet(tmp_path / "cor.parquet"):
        np.testing.assert_allclose(found, expected)
    strongest = np.sort(np.abs(expected - np.eye(30)))[:, :-3:-1].ravel()
    for path in "results/correlate/b/quadrant/edges.parquet", "edges.parquet":
        edges = pd.read_parquet(tmp_path / path)
        np.testing.assert_allclose(edges.value.abs(), strongest)
        pairs = zip(edges.source, edges.target, strict=True)
        np.testing.assert_allclose(edges.value, [expected.loc[pair] for pair in pairs])
