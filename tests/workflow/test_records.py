"""What is kept, and what is recorded, when a rerun fails or the files change under it."""

import hashlib
import json
import os

from helpers import result_bytes, run_workflow

RESULTS = "results/tables/a"


def run(folder, steps, *arguments):
    return run_workflow(
        folder, {"a": {"input": "in.csv", "steps": steps}}, *arguments, section="tables"
    )


def recorded(folder):
    return json.loads((folder / RESULTS / "provenance.json").read_text())["inputs"][0]["sha256"]


def test_failed_reruns_keep_the_last_good_results_apart_and_a_lost_tsv_returns(tmp_path):
    (tmp_path / "in.csv").write_text("x\n1\n2\n")
    assert run(tmp_path, []).rules
    good = result_bytes(tmp_path)
    (tmp_path / RESULTS / "result.tsv").unlink()
    assert run(tmp_path, []).rules == ["write_text"] and result_bytes(tmp_path) == good
    for column in "yz":
        assert "results/outdated/tables/a" in run(tmp_path, [{"arrange": column}]).terminal
        assert result_bytes(tmp_path) == {f"outdated/{name}": good[name] for name in good}
    (tmp_path / RESULTS).mkdir(parents=True, exist_ok=True)
    (tmp_path / RESULTS / "report.html").write_text("cut short by a kill")
    assert run(tmp_path, [{"arrange": "y"}]).status
    assert result_bytes(tmp_path) == {f"outdated/{name}": good[name] for name in good}
    assert run(tmp_path, [{"arrange": "x desc"}]).rules
    assert not (tmp_path / "results/outdated").exists()


def test_the_checksum_is_of_the_bytes_that_were_analysed_or_there_is_none(tmp_path):
    (table := tmp_path / "in.csv").write_text("x\n1\n")
    assert run(tmp_path, []).rules
    before = table.stat()
    table.write_text("x\n2\n")
    os.utime(table, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run(tmp_path, [], "--forceall").rules
    assert recorded(tmp_path) == hashlib.sha256(b"x\n2\n").hexdigest()

    (tmp_path / "swap.py").write_text(
        "import pathlib\n"
        "def f(rows):\n"
        "    if len(rows) == 1:\n"
        "        pathlib.Path('in' + '.csv').write_text('x\\n3\\n4\\n')\n"
        "    return rows\n"
    )
    steps = [{"map_reduce": {"map": "swap.py:f"}}]
    assert "in.csv changed during the run" in run(tmp_path, steps).terminal
    assert recorded(tmp_path) is None
    assert "read_table" in run(tmp_path, steps).rules
    assert recorded(tmp_path) == hashlib.sha256(b"x\n3\n4\n").hexdigest()
