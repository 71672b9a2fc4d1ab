"""The real workflow: its results, its failures and its reruns."""

import os
import shutil
import sys

import numpy as np
import pandas as pd
import pytest

from helpers import (
    CASES,
    ROOT,
    assert_close,
    copy_of_workflow,
    run_command,
    run_tilewise,
    run_workflow,
    slow_matrix,
    write_matrix,
)

MATRIX = "results/correlate/a/pearson/matrix.parquet"
CLUSTERS = "results/correlate/a/pearson/ward.D2/clusters.tsv"


def read_matrix(path):
    return pd.read_parquet(path).set_index("id")


@pytest.fixture
def values(tmp_path, rng):
    values = rng.normal(size=(30, 9))
    write_matrix(tmp_path / "in.csv", values)
    return values


def test_all_methods_with_awkward_paths(tmp_path, values):
    folder = tmp_path / "my stüdy"
    folder.mkdir()
    name = "-it's (raw) $x.csv"
    shutil.copy(tmp_path / "in.csv", folder / name)
    methods = ["euclidean", "pearson", "spearman", "kendall"]
    run = run_workflow(folder, {"batch 1": {"input": name, "methods": methods, "blocks": 2}})

    assert (run.rules.count("compute_tile"), run.rules.count("rank_block")) == (4 * 3, 2)
    assert os.listdir(folder / "results/correlate") == ["batch 1"]
    assert len(list((folder / "logs").rglob("*.log"))) == len(run.rules) + 2  # The provenance
    for method in methods:
        results = folder / "results/correlate/batch 1" / method
        assert_close(method, read_matrix(results / "matrix.parquet"), slow_matrix(method, values))
        assert {"merges.tsv", "clusters.tsv", "tree.nwk", "heatmap.png"} <= set(
            os.listdir(results / "ward.D2")
        )


@pytest.mark.slow
def test_many_prepared_values_are_written_only_when_named(tmp_path, values):
    clone, prepared = copy_of_workflow(tmp_path / "clone"), "results/correlate/a/prepared.parquet"
    plan, jobs = clone / "src/tilewise/workflow/plans/correlate.py", {"a": {"input": "in.csv"}}
    plan.write_text(plan.read_text().replace("20_000_000", str(values.size - 1)))
    assert "write_prepared" not in run_workflow(tmp_path, jobs, root=clone).rules
    assert run_workflow(tmp_path, jobs, prepared, root=clone).rules == ["write_prepared"]
    np.testing.assert_array_equal(read_matrix(tmp_path / prepared), values)

    write_matrix(tmp_path / "in.csv", values + 1)
    assert run_workflow(tmp_path, jobs, root=clone).rules and not (tmp_path / prepared).exists()
    shutil.rmtree(tmp_path / "results/cache")
    write_matrix(tmp_path / "in.csv", values[1:])
    assert "write_prepared" in run_workflow(tmp_path, jobs, root=clone).rules


@pytest.mark.slow
def test_few_prepared_values_are_there_after_any_whole_run(tmp_path, values):
    jobs, prepared = {"a": {"input": "in.csv"}}, tmp_path / "results/correlate/a/prepared.parquet"
    assert run_workflow(tmp_path, jobs, "results/correlate/a/groups.tsv").rules
    shutil.rmtree(tmp_path / "results/cache")
    assert "write_prepared" in run_workflow(tmp_path, jobs).rules
    prepared.unlink()
    assert run_workflow(tmp_path, jobs).rules == ["write_prepared"]
    shutil.rmtree(tmp_path / "results/cache")
    assert run_workflow(tmp_path, jobs).rules == []
    prepared.unlink()
    assert "write_prepared" in run_workflow(tmp_path, jobs).rules
    assert run_workflow(tmp_path, jobs).rules == []


def test_only_what_a_change_touches_runs_again(tmp_path, values):
    job = {"input": "in.csv"}
    assert run_workflow(tmp_path, {"a": job}, MATRIX).rules == ["split_matrix", "write_matrix"]
    for_cut = ["choose_k", "cut_tree", "draw_heatmap", "find_markers", "write_report"]
    for_groups = ["draw_figures", "group_vectors", "mark_groups"]
    once = ["describe_values", "write_prepared"]
    for_matrix = ["build_tree", "find_neighbours", *for_cut]
    assert run_workflow(tmp_path, {"a": job}).rules == sorted(once + for_groups + for_matrix)
    assert run_workflow(tmp_path, {"a": job}, "--cores", "1").rules == []
    job["clusters"] = [3]
    assert run_workflow(tmp_path, {"a": job}).rules == sorted(for_groups + for_cut)
    job["methods"] = ["pearson", "euclidean"]
    added = sorted(["write_matrix", *for_matrix])
    assert run_workflow(tmp_path, {"a": job}).rules == added
    shutil.rmtree(tmp_path / "results/cache")
    assert run_workflow(tmp_path, {"a": job}).rules == []
    job["clusters"] = [2]  # Its markers need the blocks again.
    assert run_workflow(tmp_path, {"a": job}).rules.count("find_markers") == 2
    assert run_workflow(tmp_path, {"a": job}).rules == []


@pytest.mark.parametrize("cache_deleted", [False, True])
@pytest.mark.slow
def test_an_older_replacement_and_a_new_layout_give_fresh_results(
    tmp_path, values, rng, cache_deleted
):
    assert run_workflow(tmp_path, {"a": {"input": "in.csv", "blocks": 3}}, CLUSTERS).rules
    for blocks in 3, 2:
        if cache_deleted:
            shutil.rmtree(tmp_path / "results/cache")
        values = rng.permutation(values, axis=1)
        os.utime(write_matrix(tmp_path / "in.csv", values), (blocks, blocks))
        run = run_workflow(tmp_path, {"a": {"input": "in.csv", "blocks": blocks}}, CLUSTERS)
        assert "cut_tree" in run.rules
        assert_close("pearson", read_matrix(tmp_path / MATRIX), np.corrcoef(values.T))


@pytest.mark.slow
def test_adding_a_study_computes_only_the_new_tiles(tmp_path, rng):
    method = "spearman"  # Which has ranks to keep too
    whole = pd.DataFrame(rng.normal(size=(30, 12))).add_prefix("s").add_prefix("g", axis=0)
    whole.iloc[:, :4].to_csv(tmp_path / "0.csv")
    for i in 1, 2:
        whole.iloc[rng.permutation(30), 4 * i : 4 * i + 4].to_csv(tmp_path / f"{i}.csv")
    target = MATRIX.replace("pearson", method)
    for count, tiles, parsed in (1, 3, 0), (2, 7, 2), (3, 11, 1):
        job = {"input": [f"{i}.csv" for i in range(count)], "blocks": 2}
        rules = run_workflow(tmp_path, {"a": job}, target).rules
        assert (rules.count("compute_tile"), rules.count("parse_part")) == (tiles, parsed)
        assert_close(
            method, read_matrix(tmp_path / target), whole.iloc[:, : 4 * count].corr(method)
        )

    whole.iloc[1:, 8:].to_csv(tmp_path / "2.csv")
    assert run_workflow(tmp_path, {"a": job}, target).rules.count("compute_tile") == 21
    assert_close(method, read_matrix(tmp_path / target), whole.iloc[1:].corr(method))
    assert len(list(tmp_path.glob("results/cache/correlate/a/tiles/*/*.parquet"))) == 21


def test_a_tree_that_cannot_fit_is_refused_before_any_tile(tmp_path, rng):
    write_matrix(tmp_path / "in.csv", rng.normal(size=(20_000, 3)))
    jobs = {"a": {"input": "in.csv", "between": "features"}}
    for _ in range(2):
        error = run_workflow(tmp_path, jobs, "--resources", "mem_mb=1500").error
        assert "20,000 features needs 1.8 GB of memory" in error and "top_variable" in error
    assert not list(tmp_path.rglob("tiles/*/*"))


def test_every_run_says_how_the_input_was_read(tmp_path):
    (tmp_path / "in.csv").write_text("gene,Length,a,b\ng1,9,1,2\ng2,8,NA,1\ng3,7,5,3\ng4,6,2,2\n")
    jobs = {"a": {"input": "in.csv"}}
    runs = [run_workflow(tmp_path, jobs, MATRIX)]
    runs += [run_tilewise(tmp_path, {"correlate": jobs}, CLUSTERS) for _ in range(2)]
    stored = (tmp_path / "results/correlate/a/input.txt").read_text()
    for text in stored, *(run.terminal for run in runs):
        assert text.count("2 samples x 4 features, with 1 missing value") == 1
        assert "lengths: 'Length' (column 2)" in text


def test_a_dry_run_plans_and_writes_no_results(tmp_path, values):
    run = run_workflow(tmp_path, {"a": {"input": "in.csv"}}, "--dry-run")
    assert run.status == 0 and "write_matrix" in run.terminal
    assert not (tmp_path / "results").exists()


def test_results_without_records_are_not_trusted(tmp_path, values):
    assert run_workflow(tmp_path, {"a": {"input": "in.csv"}}, MATRIX).rules
    shutil.rmtree(tmp_path / ".snakemake")
    assert run_workflow(tmp_path, {"a": {"input": "in.csv", "ignore_columns": "s1"}}, MATRIX).rules
    assert len(read_matrix(tmp_path / MATRIX)) == 8


def test_bad_input_is_one_line_and_never_passes_for_the_old_result(tmp_path, values):
    jobs = {"a": {"input": "in.csv"}}
    assert run_workflow(tmp_path, jobs, CLUSTERS).rules
    shutil.copyfile(CASES / "log_of_zero/input.csv", tmp_path / "in.csv")
    for _ in range(2):
        error = run_workflow(tmp_path, jobs, CLUSTERS).error
        assert error.startswith("tilewise error: in.csv, line 4, row 'g3', column 's2'")
    assert error in (tmp_path / "logs/correlate/a/split.log").read_text()


def test_a_failed_tree_keeps_its_matrix_and_the_other_jobs(tmp_path, values):
    assert run_workflow(tmp_path, {"a": {"input": "in.csv"}}, CLUSTERS).rules
    jobs = {"a": {"input": str(CASES / "constant_vector/input.csv")}, "b": {"input": "in.csv"}}
    assert "'s5'" in run_workflow(tmp_path, jobs, "--keep-going").error
    assert (tmp_path / MATRIX).exists() and not (tmp_path / CLUSTERS).exists()
    assert (tmp_path / CLUSTERS.replace("/a/", "/b/")).exists()


def test_a_bad_config_or_target_stops_before_any_job(tmp_path, values):
    error = run_workflow(tmp_path, {"a": {"input": "in.csv", "linkage": "single"}}).error
    assert "my.yaml, at correlate.a: unknown key 'linkage'; did you mean 'linkages'?" in error
    assert "has no job 'a'" in run_workflow(tmp_path, {"b": {"input": "in.csv"}}, MATRIX).error
    assert not (tmp_path / "results").exists()


def test_snakemake_itself_imports_nothing_heavy(tmp_path, values):
    (tmp_path / "config.yaml").write_text("correlate: {a: {input: in.csv}}")
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "snakemake",
        "-s",
        ROOT / "Snakefile",
        "--cores=1",
        MATRIX,
    ]
    imported = set(run_command(command, tmp_path).terminal.split())
    assert "tilewise.config.schema" in imported and not imported & {
        "pyarrow",
        "pandas",
        "matplotlib",
    }
