"""Why jobs failed, in their own words."""

import logging

from tilewise.runtime.errors import EXPLAINED
from tilewise.runtime.logs import read_messages
from tilewise.workflow.internals import Event, Kind


class Explanations:
    """It keeps the line that each failed job wrote to its log, unless a retry succeeds."""

    def __init__(self) -> None:
        self._by_job: dict[int | None, list[str]] = {}

    def take(self, event: Event) -> bool:
        """Tell whether the event is news: Snakemake's account of an explained failure is not."""
        if event.kind is Kind.FINISHED:
            self._by_job.pop(event.job, None)
        if event.kind is not Kind.FAILED:
            return f"non-zero exit status {EXPLAINED}." not in event.text
        for job, log in event.logs.items():
            messages, _ = read_messages(log)
            self._by_job[job] = [str(m) for m in messages if m.level == logging.ERROR]
        return not any(self._by_job[job] for job in event.logs)

    def lines(self) -> list[str]:
        return [*dict.fromkeys(line for lines in self._by_job.values() for line in lines)]
