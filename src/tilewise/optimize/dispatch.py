"""Between a search and its evaluator: keeps the workers fed, and records what they find."""

from collections import deque
from math import ceil

import numpy as np

from tilewise.optimize.engines import Evaluator
from tilewise.optimize.engines.tasks import Outcome, Task
from tilewise.optimize.journal import Journal
from tilewise.optimize.spaces import Space
from tilewise.runtime.progress import Progress
from tilewise.runtime.reads.recording import Recording


class Dispatcher:
    """Slow evaluations go out one by one, and quick ones in tasks that are worth sending."""

    def __init__(
        self,
        evaluator: Evaluator,
        journal: Journal,
        recording: Recording | None,
        space: Space,
        total: int,
        whole_batches: bool,
    ) -> None:
        self.evaluator, self.journal, self.space = evaluator, journal, space
        self.recording, self.whole_batches = recording, whole_batches
        self.progress = Progress("evaluating", max(total - len(journal.known), 1))
        self.points: dict[int, np.ndarray] = {}  # Of the evaluations that have no outcome yet
        self.outcomes: dict[int, Outcome] = {}  # That are not collected yet
        self.waiting: deque[list[int]] = deque()
        self.submitted = self.running = self.most_workers = 0
        self.seconds: list[float] = []  # Of each evaluation that was made, and not recalled
        self.typical = float("inf")

    def submit(self, points: np.ndarray) -> range:
        """Send points out, and return the numbers of their evaluations. A recalled point is
        corrected in place.
        """
        numbers = range(self.submitted, self.submitted + len(points))
        self.submitted = numbers.stop
        for number, point in zip(numbers, points, strict=True):
            if outcome := self.journal.recall(number, point):
                self.outcomes[number] = outcome
            else:
                self.points[number] = point
        if new := [number for number in numbers if number in self.points]:
            self.waiting.append(new)
            self._feed()
        return numbers

    def collect(self, numbers: range) -> list[Outcome]:
        for number in numbers:
            while number not in self.outcomes:
                is_first = not self.seconds
                self._receive()
                self._feed()
                if self.recording and is_first and self.seconds:
                    self.recording.look()  # What changes again after this is the code's own.
                elif self.recording:
                    self.recording.sitting.beat()
        return [self.outcomes.pop(number) for number in numbers]

    def _feed(self) -> None:
        evaluator, tasks = self.evaluator, []
        self.most_workers = max(self.most_workers, evaluator.workers)
        while self.waiting and (idle := evaluator.workers - self.running) > 0:
            numbers = self.waiting.popleft()
            if not self.whole_batches:
                size = min(int(evaluator.task_seconds / self.typical), ceil(len(numbers) / idle))
                numbers, rest = numbers[: size or 1], numbers[size or 1 :]
                self.waiting.extendleft([rest] if rest else [])
            rows = self.space.decode(np.array([self.points[number] for number in numbers]))
            tasks.append(Task(numbers, rows.tolist(), 2 * evaluator.task_seconds))
            self.running += 1
        if tasks:
            evaluator.submit(tasks)

    def _receive(self) -> None:
        for task, outcomes in self.evaluator.finished():
            self.running -= 1
            if outcomes:
                points = [self.points.pop(outcome.number) for outcome in outcomes]
                self.journal.record(np.array(points), outcomes)
                self.outcomes.update((outcome.number, outcome) for outcome in outcomes)
                self.seconds += [outcome.seconds for outcome in outcomes]
                recent = self.seconds[-50:]
                self.typical = max(sum(recent) / len(recent), 1e-7)
                self.progress.advance(len(outcomes))
            if rest := [number for number in task.numbers if number in self.points]:
                self.waiting.appendleft(rest)
