"""Small files that stand for huge ones are refused in one line, quickly and in little memory."""

import gzip
import sys

import openpyxl
import pytest

import tilewise
from helpers import ROOT, run_command
from tilewise.io import files

# It prints the peak of the largest process. A limit on processor time ends one that runs on and on.
CAPPED = """
import resource, subprocess, sys
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
status = subprocess.run([sys.executable, "-m", "tilewise"]).returncode
print("peak", resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1000)
sys.exit(status)
"""


def refusal(folder, config):
    (folder / "config.yaml").write_bytes(config if isinstance(config, bytes) else config.encode())
    run = run_command([sys.executable, "-c", CAPPED], folder)
    assert int(run.terminal.rpartition("peak")[2]) < 1000
    return run.error


def repeated(path, head, text, size):
    """A gzip file may be several, end to end."""
    member = gzip.compress(text * (10**7 // len(text)))
    path.write_bytes(gzip.compress(head) + member * (size // 10**7))


def workbook(path, **strays):
    book = openpyxl.Workbook()
    for row in [["id", "a", "b"], ["g1", 1, 2], ["g2", 3, 5]]:
        book.active.append(row)
    book.active["XFD1048576"].number_format = "0.0"
    for name, cell in strays.items():
        (book.active if name == "Sheet" else book.create_sheet(name))[cell] = "x"
    book.save(path)
    return path


@pytest.mark.parametrize("section", ["correlate", "tables"])
def test_a_stray_cell_far_from_the_table(tmp_path, section):
    workbook(tmp_path / "in.xlsx", Sheet="CL1048576")
    error = refusal(tmp_path, f"{section}: {{a: {{input: in.xlsx}}}}")
    assert "in.xlsx, sheet 'Sheet'" in error and "such as CL1048576" in error


def test_formats_and_the_strays_of_other_sheets_are_no_fault(tmp_path):
    path = workbook(tmp_path / "in.xlsx", notes="CL1048576")
    assert tilewise.read_matrix(path, sheet="Sheet").shape == (2, 2)


@pytest.mark.parametrize(
    ("section", "head", "text", "size", "message"),
    [
        ("correlate", b"", b"1,", 3 * 10**9, "longer than 250 MB"),
        ("correlate", b"id,a,b\n" + b"g,1,2\n" * 500, b"1", 3 * 10**9, "longer than 250 MB"),
        ("correlate", b"", b"1,", 2 * 10**8, "over 10,000,000 cells"),
        ("correlate", b"\xff\xfe", b"a\0", 3 * 10**9, "longer than 250 MB"),
        ("tables", b"", b"1,", 3 * 10**9, "longer than 250 MB"),
        ("tables", b"", b"a", 24 * 10**7, "text without separators"),
        ("correlate", b"", b"#" * 9_999_999 + b"\n", 3 * 10**9, "64 MB of comments"),
    ],
    ids=["first", "later", "cells", "UTF-16", "table", "one cell", "comments"],
)
def test_one_huge_line(tmp_path, section, head, text, size, message):
    repeated(tmp_path / "in.csv.gz", head, text, size)
    error = refusal(tmp_path, f"{section}: {{a: {{input: in.csv.gz}}}}")
    assert "in.csv.gz" in error and message in error


def test_a_large_ontology_that_is_packed_as_usual_is_read_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "_ALWAYS_READ", 100)
    content = (ROOT / "config/example/lab.ttl").read_bytes()
    (tmp_path / "a.ttl.gz").write_bytes(gzip.compress(content))
    assert files.read_whole(tmp_path / "a.ttl.gz") == content


def test_an_ontology_of_repeats(tmp_path):
    repeated(tmp_path / "a.ttl.gz", b"", b"<a:b> <a:c> <a:d> .\n", 3 * 10**9)
    job = f"{{source: a.ttl.gz, target: {ROOT / 'config/example/lab.ttl'}}}"
    assert "a.ttl.gz: it expands to over 200 times" in refusal(tmp_path, f"align: {{a: {job}}}")


JOB = "correlate: {a: {input: in.csv}}\n"
CONFIGS = {
    "aliases": (
        "a0: &a0 [x, x]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(40)),
        "its aliases stand for over 100,000 values",
    ),
    "an alias of itself": ("correlate: &a {b: *a}", "line 1: its aliases stand for"),
    "deep": ("correlate: " + "[" * 5000 + "]" * 5000, "line 1: it nests more than 50 deep"),
    "deep by aliases": (
        "a0: &a0 []\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}]\n" for i in range(5000)),
        "line 50: it nests more than 50 deep",
    ),
    "a date": (JOB + "x: 2024-02-30", "line 2: YAML takes 2024-02-30 for a date"),
    "a date as a name": ("correlate: {2024-13-01: {}}", "line 1: YAML takes 2024-13-01 for a date"),
    "a tag": (JOB + "x: !what 1", "line 2: YAML can make no value of it"),
    "a list as a key": (JOB + "[a]: 1", "line 2: YAML can make no value of it"),
    "UTF-16": (JOB.encode("utf-16"), "not plain text in UTF-8"),
    "UTF-16 without a mark": (JOB.encode("utf-16-le"), "not plain text in UTF-8"),
}


@pytest.mark.parametrize("name", CONFIGS)
def test_a_config(tmp_path, name):
    config, message = CONFIGS[name]
    assert message in refusal(tmp_path, config)
