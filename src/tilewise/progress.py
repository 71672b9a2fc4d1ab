"""Progress lines for work that takes long enough to wonder about."""

import logging
import time

log = logging.getLogger(__name__)


class Progress:
    """Silent for the first seconds; then a line now and then, more rarely as time passes."""

    QUIET_SECONDS = 3.0

    def __init__(self, activity: str, total: float | None, unit: str = "") -> None:
        self.activity, self.total, self.unit = activity, total, unit
        self.done = 0.0
        self.started = time.monotonic()
        self.next_report = self.QUIET_SECONDS

    def advance(self, amount: float) -> None:
        self.done += amount
        elapsed = time.monotonic() - self.started
        if elapsed < self.next_report or not self.done:
            return
        self.next_report = elapsed + min(max(self.QUIET_SECONDS, elapsed / 4), 60)
        if self.total is None:
            log.info(f"{self.activity}: {self.done:,.0f} {self.unit}")
        elif (share := self.done / self.total) < 1:
            log.info(f"{self.activity}: {share:.0%}, about {elapsed / share - elapsed:.0f} s left")
