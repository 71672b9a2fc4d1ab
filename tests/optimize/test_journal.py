import errno
from pathlib import Path

import numpy as np
import pytest

from searches import XY, Searched
from tilewise.optimize.engines.tasks import Outcome
from tilewise.optimize.journal import Journal
from tilewise.optimize.settings import METHODS
from tilewise.runtime.errors import InputError

SLOW = (
    "import time\ndef f(v):\n    time.sleep(v['y'] / 1000)\n    return v['x'], 1 - v['x'] + v['y']"
)


@pytest.mark.parametrize("in_flight", [None, 35])
@pytest.mark.parametrize("algorithm", METHODS)
def test_a_torn_checkpoint_resumes_to_the_same_bytes(algorithm, in_flight, rng):
    Path("slow.py").write_text(SLOW)
    problem = {"function": "slow.py:f", **XY} if METHODS[algorithm].many_objectives else "ackley"
    job = {"problem": problem, "algorithm": algorithm, "in_flight": in_flight}
    job |= {"population": 10, "evaluations": 100}
    Searched(**job, merged=False)
    (checkpoint,) = filter(Path.is_file, Path("job/checkpoints").iterdir())
    whole = checkpoint.read_bytes()
    checkpoint.write_bytes(whole[: int(len(whole) * rng.uniform(0.3, 0.8))] + bytes(9))
    resumed = Searched(**job)
    assert 20 <= resumed.timing["recalled"] < 100 and not checkpoint.exists()
    assert resumed.bytes() == Searched("whole", **job).bytes()


def test_a_full_disk_keeps_what_is_done(monkeypatch):
    job, record = {"problem": "zdt1", "population": 10, "evaluations": 100}, Journal.record

    def until_full(self, points, outcomes):
        if outcomes[0].number == 60:
            self.file.write(b"\x10\x01")
            raise OSError(errno.ENOSPC, "No space left on device")
        record(self, points, outcomes)

    with monkeypatch.context() as patched, pytest.raises(OSError, match="No space"):
        patched.setattr(Journal, "record", until_full)
        Searched(**job)
    resumed = Searched(**job)
    assert resumed.timing["recalled"] == 60 and resumed.bytes() == Searched("whole", **job).bytes()


def test_only_the_same_point_is_recalled_and_no_last_failure():
    outcomes = [Outcome(0, [1.0], "", 1), Outcome(1, [2.0], "", 1), Outcome(2, [], "killed", 1)]
    with open("journal", "a+b", buffering=0) as file:
        Journal(file).record(np.ones((3, 2)), outcomes)
        journal, rounded = Journal(file), np.array([1, 1 + 1e-15])
        assert journal.recall(0, rounded) == outcomes[0] and rounded[1] == 1
        assert journal.recall(1, np.array([1, 1.001])) is None
        assert journal.recall(2, np.ones(2)) is None


def test_an_outage_stops_the_run_which_then_resumes(monkeypatch):
    Path("model.py").write_text(
        "import os\n"
        "calls = []\n"
        "def evaluate(v):\n"
        "    import numpy\n"
        "    calls.append(v)\n"
        "    with open('calls', 'a') as file: file.write('.')\n"
        "    assert 'DOWN' not in os.environ or len(calls) <= 25\n"
        "    return numpy.array([v['x'], 1 - v['x'] + v['y']])\n"
    )
    job = {"problem": {"function": "model.py:evaluate", **XY}, "population": 10}
    job |= {"evaluations": 300, "evaluator": {"workers": 1}}
    monkeypatch.setenv("DOWN", "1")
    with pytest.raises(InputError, match=r"from number 26 on failed, .*AssertionError"):
        Searched(**job)
    monkeypatch.delenv("DOWN")
    Path("calls").unlink()
    resumed = Searched(**job)
    assert Path("calls").stat().st_size == 275
    assert resumed.bytes() == Searched("whole", **job).bytes()


def test_data_that_changes_during_a_search_is_noticed():
    Path("data.txt").write_text("1")
    Path("model.py").write_text(
        "def evaluate(v):\n    print(v, file=open('data.txt', 'a'), flush=True)\n    return 1, 2"
    )
    problem = {"function": "model.py:evaluate", "data": "data.txt", **XY}
    with pytest.raises(InputError, match=r"data\.txt: changed while the search"):
        Searched(problem=problem, population=4, evaluations=4)
