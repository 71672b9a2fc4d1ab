import gzip
import shutil
from types import SimpleNamespace

import numpy as np
import pytest

from helpers import write_matrix
from tilewise.correlate.prepare.names import make_unique
from tilewise.correlate.store import study as parsing
from tilewise.io import lines as file_lines
from tilewise.runtime.errors import InputError


def stored(run):
    return np.hstack([block.read() for block in run.cohort.blocks])


@pytest.mark.parametrize("parts", [1, 4])
@pytest.mark.parametrize("top", [None, 9])
@pytest.mark.parametrize("transform", ["none", "log2", "log_cpm"])
@pytest.mark.parametrize("between", ["samples", "features"])
@pytest.mark.parametrize("samples_in", ["columns", "rows"])
def test_blocks_hold_the_prepared_matrix(
    pipeline, rng, monkeypatch, samples_in, between, transform, top, parts
):
    monkeypatch.setattr(file_lines, "BYTES_AT_A_TIME", 200)
    monkeypatch.setattr(parsing, "CACHED_VALUES", 50)
    monkeypatch.setattr(parsing, "_ROW_BLOCK_VALUES", 120)
    counts = rng.poisson(rng.gamma(1, 50, (40, 13))).astype(float)
    counts[rng.random(counts.shape) < 0.1] = np.nan
    settings = {"samples_in": samples_in, "between": between, "transform": transform}
    run = pipeline(
        counts if samples_in == "columns" else counts.T,
        top_variable=top,
        blocks=3,
        parts=parts,
        **settings,
    )

    expected = counts / np.nansum(counts, axis=0) * 1e6 if transform == "log_cpm" else counts
    expected = expected if transform == "none" else np.log2(expected + 1)
    kept = np.sort(np.argsort(-np.nanvar(expected, axis=1, ddof=1))[:top])
    np.testing.assert_allclose(
        stored(run), expected[kept] if between == "samples" else expected[kept].T, rtol=1e-15
    )
    numbers = range(13) if between == "samples" else kept
    assert [int(name[1:]) - 1 for name in run.cohort.ids] == list(numbers)


def test_gzip_gives_the_same_blocks(pipeline, rng, tmp_path, monkeypatch):
    monkeypatch.setattr(file_lines, "BYTES_AT_A_TIME", 1000)
    values = rng.normal(size=(300, 9))
    packed = tmp_path / "packed.csv.gz"
    packed.write_bytes(gzip.compress(write_matrix(tmp_path / "plain.csv", values).read_bytes()))
    assert (stored(pipeline(packed, blocks=2)) == values).all()


def test_of_equal_variances_the_earlier_features_are_taken(pipeline, rng):
    row = rng.normal(size=30)
    run = pipeline([rng.permutation(row) for _ in range(20)], top_variable=5, between="features")
    assert run.cohort.ids == ["g1", "g2", "g3", "g4", "g5"]


@pytest.mark.parametrize(
    ("values", "settings", "message"),
    [
        (
            [[1, 2], [3, -1]],
            {"transform": "log2"},
            "line 3, row 'g2', column 's2': transform log2 cannot take -1",
        ),
        (
            [[1, -0.5], [3, 1]],
            {"transform": "log_cpm"},
            "line 2, row 'g1', column 's2': .* cannot take -0.5",
        ),
        (
            [[1, 0], [3, 0]],
            {"transform": "log_cpm"},
            "line 1, column 3: .* 's2' cannot be scaled, as its counts sum to 0",
        ),
        ([[1], [2]], {}, "comparing samples takes two or more"),
        ([[1, 2]], {"ignore_columns": ["x*"]}, r"no column matches 'x\*'"),
        ([[1, 2]], {"ignore_columns": ["s?"]}, "no column of numbers is left"),
    ],
)
def test_refusals(pipeline, values, settings, message):
    with pytest.raises(InputError, match=message):
        pipeline(values, **settings)


@pytest.mark.parametrize(
    ("text", "samples_in", "message"),
    [
        ("g,a,b,a\nx,1,2,3\n", "columns", "line 1, column 4: the sample name 'a' is repeated"),
        ("s,x,y\na,1,2\n\na,2,3\n", "rows", "line 4: the sample name 'a' is repeated"),
        ("g,a,,c\nx,1,2,3\n", "columns", "column 3: a sample has no name"),
        ("s,x,y\na,1,2\nid,1,3\n", "rows", "line 3: .* rename the sample"),
        ("g,a,b\n", "columns", "line 1: no rows of numbers follow the header"),
    ],
)
def test_refused_samples(pipeline, tmp_path, text, samples_in, message):
    (tmp_path / "in.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        pipeline(tmp_path / "in.csv", samples_in=samples_in)


def test_ignored_columns_may_hold_text(pipeline, tmp_path):
    (tmp_path / "in.csv").write_text('g,name,a,call1,b,call2\nx,"p, q",1,P,2,A\ny,,3,M,4,\n')
    run = pipeline(tmp_path / "in.csv", ignore_columns=["name", "call*"])
    assert stored(run).tolist() == [[1, 2], [3, 4]]


def test_a_run_that_cannot_fit_on_disk_is_refused(pipeline, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(InputError, match="of disk is free"):
        pipeline([[1, 2], [3, 5]])


def test_unique_names_are_those_of_r():
    assert make_unique(["a", "a", "a.1", "b", "a"]) == ["a", "a.2", "a.1", "b", "a.3"]
    assert make_unique(["id"]) == ["id.1"]


@pytest.mark.parametrize("parts", [1, 2, 5, 60])
def test_parts_change_no_line_number(pipeline, tmp_path, parts):
    rows = [f"g{i},{i},{i * i}" if i % 7 else "" for i in range(2, 40)]
    path = tmp_path / "in.csv"
    path.write_text("\n".join(["gene,a,b", *rows, "__ambiguous,1,1"]))
    run = pipeline(path, parts=parts, transform="none")
    assert stored(run)[:, 0].tolist() == [i for i in range(2, 40) if i % 7]
    assert "'__ambiguous' (line 40)" in (run.folder / "input.txt").read_text()
    for fault in "g33,33,x", "g33,33":
        path.write_text("\n".join(["gene,a,b", *rows]).replace("g33,33,1089", fault))
        with pytest.raises(InputError, match=r"in\.csv, line 33\b"):
            pipeline(path, parts=parts)
