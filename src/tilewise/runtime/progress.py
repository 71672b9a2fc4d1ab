"""Progress lines for work that takes long enough to wonder about."""

import logging
import time

PROGRESS = logging.INFO - 1  # The level of these lines

log = logging.getLogger(__name__)


class Progress:
    """Work is silent for its first seconds, and then logs a line ever more rarely."""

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
            log.log(PROGRESS, f"{self.activity}: {self.done:,.0f} {self.unit}")
        elif (share := self.done / self.total) < 1:
            left = elapsed / share - elapsed
            log.log(PROGRESS, f"{self.activity}: {share:.0%}, about {left:.0f} s left")
