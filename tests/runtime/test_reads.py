"""What the user's code reads is on record, however it gets at it. A search runs that code."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from searches import XY, Searched
from tilewise.runtime.reads import notes
from tilewise.runtime.reads.record import Record

RESULTS = "results/job"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def write(name, text):
    (path := Path(name)).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755 if text.startswith("#!") else 0o644)


def search(watch=(), **problem):
    Searched(RESULTS, problem=problem | XY, population=4, evaluations=8, watch=[*watch])


def function(*lines, top=""):
    body = "".join(f"    {line}\n" for line in lines)
    write(
        "code/model.py",
        f"import glob, os, subprocess\nfrom pathlib import Path\n{top}\n"
        f"def f(v):\n{body}    return v['x'], v['y']\n",
    )
    search(function="code/model.py:f")


def records():
    return [*map(Record.load, Path(RESULTS, ".reads").glob("*.json"))]


def changes():
    return {str(change) for record in records() for change in record.changes()}


@pytest.mark.parametrize(
    "line",
    [
        "import pandas; pandas.read_csv(filepath_or_buffer='code/rate' + '.txt')",
        "(Path(__file__).parent / 'rate.txt').read_text()",
        "[open(name).read() for name in glob.glob('code/*.txt')]",
        "import numpy; numpy.fromfile(os.path.join('code', 'rate.txt'), sep=' ')",
        "os.close(os.open(f'code/{\"rate\"}.txt', os.O_RDONLY))",
        "import threading as t; (r := t.Thread(target=Path('code/rate.txt').read_text)).run()",
        "import pyarrow.csv; pyarrow.csv.read_csv('/'.join(['code', 'rate.txt']))",
        "import duckdb; duckdb.sql(\"from read_csv('code/r*.txt')\").fetchall()",
        "import ctypes; ctypes.CDLL(None).fopen(b'code/' + b'rate.txt', b'r')",
        "subprocess.run('cat code/r*.txt', shell=True, capture_output=True)",
    ],
)
def test_a_file_that_a_function_reads_is_watched(line):
    write("code/rate.txt", "1\n")
    function(line)
    assert not changes()
    write("code/rate.txt", "1\n")
    assert not changes()
    write("code/rate.txt", "2\n")
    assert changes() == {"code/rate.txt changed"}


def test_python_depends_on_no_file_that_it_leaves_alone():
    write("code/helper.py", "")
    write("notes.txt", "")
    function(
        "import numpy, scipy.stats, pandas",
        "import_module('hel' + 'per')",
        top="from importlib import import_module",
    )
    assert sorted(records()[0].inputs()) == ["code/helper.py", "code/model.py"]
    write("notes.txt", "a thought")
    write("code/other.py", "")
    assert not changes()


def test_a_file_that_was_looked_for_or_would_match_counts_once_it_is_there():
    write("rates/a.txt", "1")
    os.mkdir("rates/c")
    function(
        "os.path.exists('extra.txt')",
        "Path('more.txt').is_file()",
        "glob.glob('rates/*')",
        "glob.glob('rates/*/r')",
    )
    assert not changes()
    for name in "extra.txt", "more.txt", "rates/b.txt", "rates/c/r":
        write(name, "1")
    Path("rates/a.txt").unlink()
    new = {"extra.txt is new", "more.txt is new", "rates/b.txt is new", "rates/c/r is new"}
    assert changes() == {*new, "rates/a.txt is gone"}


def test_a_functions_own_files_are_no_inputs_until_they_are_edited():
    function(
        "print(v, file=open('trace.txt', 'a'))",
        "os.listdir()",
        "Path('cache.txt').exists() or Path('cache.txt').write_text('1')",
        "Path('cache.txt').read_text()",
        "(scratch := Path(str(v['x']))).write_text(''); scratch.read_text(); scratch.unlink()",
    )
    assert not changes() and [*records()[0].inputs()] == ["code/model.py"]
    write("cache.txt", "2")
    assert {change.split()[0] for change in changes()} == {"cache.txt"}


@pytest.mark.parametrize(
    ("command", "edited"),
    [
        ("cd sim && ./run", "sim/run"),
        ("cd sim && ./run", "sim/rate.txt"),
        ("echo $(cat sim/rate.txt) {y}", "sim/rate.txt"),
        ("cd ../elsewhere && ./run", "../elsewhere/rate.txt"),
        ("cd $ELSEWHERE; ./run", "../elsewhere/rate.txt"),
        ("echo $(cat ../elsewhere/r*.txt) {y}", "../elsewhere/rate.txt"),
        (f"{sys.executable} sim/main.py", "sim/part.py"),
        (f"{sys.executable} ../elsewhere/main.py", "../elsewhere/part.py"),
        ("sh outer.sh", "../elsewhere/rate.txt"),
        ("sh sim/climb.sh", "../elsewhere/rate.txt"),
        ("sh chained.sh", "results/tables/a/result.tsv"),
    ],
)
def test_a_file_within_a_commands_reach_is_watched(command, edited, monkeypatch):
    monkeypatch.setenv("ELSEWHERE", os.path.abspath("../elsewhere"))
    for place in "sim", "../elsewhere":
        write(f"{place}/run", "#!/bin/sh\nread rate < ra''te.txt; echo $rate 2")
        write(f"{place}/rate.txt", "1\n")
        write(f"{place}/main.py", "print(__import__('pa' + 'rt').RATE, 2)")
        write(f"{place}/part.py", "RATE = 1")
    write("outer.sh", "cd ../elsewhere\n./run")
    write("sim/climb.sh", 'HERE=$(dirname "$0"); echo $(cat "$HERE/../../elsewhere/rate.txt") 2')
    write("chained.sh", "echo $(cat results/tables/a/result.tsv) 2")
    write("results/tables/a/result.tsv", "1")
    search(command=command)
    assert not changes()
    write(edited, "3")
    shown = os.path.abspath(edited) if edited.startswith("..") else edited
    assert changes() == {f"{shown} changed"}


def test_a_commands_own_output_is_no_change_and_nor_are_documents():
    write("run", "#!/bin/sh\necho $1 >> trace.txt; mkdir -p out; echo $1 > out/$1; echo $1 2")
    write("trace.txt", "an earlier run\n")
    for _ in range(2):
        search(command="./run {x} 2>> errors.txt")
        assert not changes()
    for name in "README.md", "run.log", ".run.swp", "plot.pdf":
        write(name, "a thought")
    assert not changes()


def test_a_new_file_counts_if_a_command_could_be_looking_for_it():
    write("data/a.log", "1")
    write("run.sh", "test -f extra; cat data/*.log *.csv part_$1.tsv >&2; echo 1 2")
    search(command="sh run.sh {x}")
    for name in "todo.txt", "front.svg", "figures/front.tsv":
        write(name, "1")
    assert not changes()
    for name in (new := ["extra", "b.csv", "part_1.tsv", "data/b.txt", "data/b.log"]):
        write(name, "1")
    write("data/a.log", "2")
    assert changes() == {"data/a.log changed", *(f"{name} is new" for name in new)}


@pytest.mark.parametrize("before", ["", "1"])
def test_an_edit_in_mid_search_is_never_taken_for_the_commands_own(before):
    write("rate.txt", before)
    write("run.sh", "echo >> calls.log; sleep .02; echo 1 2")
    write("edit.md", "test $(wc -l < calls.log) -lt 6 || echo $$ > rate.txt")
    for _ in range(2):
        write("calls.log", "")
        search(command="sh run.sh; sh edit.md")
        assert changes() == {"rate.txt changed"}
        shutil.rmtree(RESULTS)


def test_a_python_program_is_observed_wherever_its_modules_are(monkeypatch):
    write("../far/lib/site-packages/part.py", "RATE = 1")
    write("../site/sitecustomize.py", "import builtins; builtins.SITE = 2")
    monkeypatch.setenv("PYTHONPATH", os.path.abspath("../site"))
    place = "'../raf'[:3] + 'raf'[::-1] + '/lib/site-packages'"
    write("main.py", f"import sys; sys.path.append({place}); import part; print(part.RATE, SITE)")
    search(command=f"{sys.executable} main.py")
    assert not changes()
    write("../far/lib/site-packages/part.py", "RATE = 10")
    assert changes() == {f"{os.path.abspath('../far/lib/site-packages/part.py')} changed"}


def test_a_library_in_c_may_read_a_folder_beside_the_codes_own():
    write("../ref/rate.txt", "1\n")
    function("import pyarrow.csv as c; c.read_csv(Path.cwd().parent / 'ref' / 'rate.txt')")
    write("../ref/rate.txt", "2\n")
    assert changes() == {f"{os.path.abspath('../ref/rate.txt')} changed"}


def test_a_temporary_folder_neither_hides_a_file_nor_breaks_the_code():
    write("rate.txt", "1")
    function(
        "home = os.getcwd()",
        "with tempfile.TemporaryDirectory() as t: shutil.copy('rate.txt', t); os.chdir(t)",
        "subprocess.run('true'); os.chdir(home)",
        top="import shutil, tempfile",
    )
    os.remove("rate.txt")
    assert changes() == {"rate.txt is gone"}


def test_watch_replaces_the_working_folder():
    for name in "sim/rate.txt", "named.txt", "other.txt":
        write(name, "1")
    search(["sim"], command="echo $(cat named.txt) {y}")
    for name in "sim/rate.txt", "named.txt", "other.txt":
        write(name, "2")
    assert changes() == {"sim/rate.txt changed", "named.txt changed"}


def test_an_edit_that_keeps_size_and_time_shows_in_a_large_file_too():
    write("large.txt", "1" * 2_000_000)
    function("open('large.txt').close()")
    before = os.stat("large.txt")
    os.chmod("large.txt", 0o600)
    assert not changes()
    write("large.txt", "2" * 2_000_000)
    os.utime("large.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert changes() == {"large.txt changed"}


def test_the_working_folder_may_move():
    write("rate.txt", "1")
    search(command="echo $(cat rate.txt) {y}")
    os.rename("../work", "../moved")
    assert not changes()
    write("rate.txt", "2")
    assert changes() == {"rate.txt changed"}


def test_a_folder_with_too_many_files_is_marked(tmp_path, monkeypatch):
    monkeypatch.setattr(notes, "MOST_FILES", 2)
    for name in "abc":
        write(f"many/{name}", "")
    taken = notes.Notes(notes.Notebook(str(tmp_path), os.getcwd(), "", (), is_reach_given=False))
    taken.tree(os.path.abspath("many"))
    taken.close()
    assert notes.gather(tmp_path, notes.Sittings())[0] == Record(crowded=["many"])


def test_a_checkpoint_serves_no_search_whose_files_have_changed():
    write("rate.txt", "1")
    job = {"problem": {"command": "echo $(cat rate.txt) {y}", **XY}, "population": 4}
    job |= {"evaluations": 8}
    Searched(RESULTS, merged=False, **job)
    assert Searched(RESULTS, merged=False, **job).timing["recalled"] == 8
    for record in Path(RESULTS).glob("versions/1/reads-*"):
        record.unlink()  # As if the search had been killed
    write("rate.txt", "2")
    assert Searched(RESULTS, merged=False, **job).timing["recalled"] == 0
    for record in Path(RESULTS).glob("versions/1/reads-*"):
        record.unlink()
    write("rate.txt", "1")
    undone = Searched(RESULTS, **job)
    assert undone.timing["recalled"] == 8 and set(undone.evaluations.cost) == {1}
    assert not any(Path(RESULTS, "checkpoints").iterdir())


def test_a_version_without_a_record_keeps_its_results_when_they_are_made_again():
    job = {"problem": {"command": "echo $(cat rate.txt) {y}", **XY}, "population": 4}
    write("rate.txt", "1")
    earlier = Searched(RESULTS, evaluations=4, **job).bytes()[0]
    Path(RESULTS, "versions/1/reads-1.json").unlink()
    write("rate.txt", "2")
    assert Searched(RESULTS, evaluations=4, **job).bytes()[0] != earlier
    assert Path(RESULTS, "versions/1/earlier/front.tsv").read_bytes() == earlier
