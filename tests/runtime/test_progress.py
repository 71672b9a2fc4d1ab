from types import SimpleNamespace

from tilewise.runtime import progress


def test_short_work_is_silent_and_long_work_reports_now_and_then(monkeypatch, caplog):
    caplog.set_level(progress.PROGRESS)
    clock = iter([0, 1, 4, 5, 8])
    monkeypatch.setattr(progress, "time", SimpleNamespace(monotonic=lambda: next(clock)))
    work = progress.Progress("comparing", 10)
    for _ in range(4):
        work.advance(2)
    assert caplog.messages == ["comparing: 40%, about 6 s left", "comparing: 80%, about 2 s left"]
