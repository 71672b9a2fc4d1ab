"""The loop of ask, evaluate and tell, by generations or asynchronously."""

import logging
import time
from collections import deque
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tilewise.optimize.algorithms import Optimiser
from tilewise.optimize.dispatch import Dispatcher
from tilewise.optimize.engines.tasks import Outcome
from tilewise.optimize.settings import Problem, SearchSettings
from tilewise.runtime.errors import InputError

log = logging.getLogger(__name__)

SNAPSHOTS = 50
# Asynchronously, this share of what is in flight is told and asked for at a time. Smaller steps
# keep the workers no busier, and each costs the algorithm a selection.
STEPS_IN_FLIGHT = 16
FEWEST_IN_OUTAGE = 100


@dataclass
class History:
    """The evaluations are in the order in which they were asked for."""

    points: list[np.ndarray] = field(default_factory=list)
    values: list[np.ndarray] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # Empty for a success
    fronts: dict[int, list[list[float]]] = field(default_factory=dict)  # By evaluations so far
    own_seconds: float = 0.0  # The algorithm's


class Search:
    def __init__(
        self, optimiser: Optimiser, dispatcher: Dispatcher, problem: Problem, plan: SearchSettings
    ):
        self.optimiser, self.dispatcher = optimiser, dispatcher
        self.problem, self.plan = problem, plan
        self.in_flight: deque[tuple[Any, np.ndarray, range]] = deque()
        self.history, self.has_warned = History(), False

    def run(self) -> History:
        """By generations, a whole population is in flight, and is one step."""
        plan, history = self.plan, self.history
        window = plan.in_flight or plan.population
        step = min(max(window // STEPS_IN_FLIGHT, 1), plan.population) if plan.in_flight else window
        due = 0
        self._submit(self.optimiser.ask_first())
        if plan.in_flight:
            self._top_up(min(window, plan.evaluations), step)
        while self.in_flight:
            self._tell_oldest()
            told = len(history.failures)
            self._top_up(min(told + window, plan.evaluations), step)
            if told >= due or not self.in_flight:
                history.fronts[told] = self.optimiser.front()[1].tolist()
                due = told + plan.evaluations // SNAPSHOTS
        if told < plan.evaluations:
            log.info(f"stopped after {told:,} evaluations, as the algorithm finds no new points")
        return history

    def _top_up(self, limit: int, step: int) -> None:
        while (count := min(step, limit - self.dispatcher.submitted)) > 0:
            started = time.perf_counter()
            batch = self.optimiser.ask(count)
            self.history.own_seconds += time.perf_counter() - started
            if len(batch):
                self._submit(batch)
            if len(batch) < count:
                return

    def _submit(self, batch: Any) -> None:
        points = batch.get("X")
        self.in_flight.append((batch, points, self.dispatcher.submit(points)))
        for one, point in zip(batch, points, strict=True):
            one.X = point

    def _tell_oldest(self) -> None:
        batch, points, numbers = self.in_flight.popleft()
        outcomes = self.dispatcher.collect(numbers)
        if failed := [outcome for outcome in outcomes if outcome.failure]:
            self._report(failed[0], are_all=numbers.start == 0 and len(failed) == len(outcomes))
        unknown = [np.nan] * (len(self.problem.objectives) + len(self.problem.constraints))
        values = np.array([outcome.values or unknown for outcome in outcomes])
        started = time.perf_counter()
        self.optimiser.tell(batch, values)
        self.history.own_seconds += time.perf_counter() - started
        self.history.points.append(points)
        self.history.values.append(values)
        self.history.failures += [outcome.failure for outcome in outcomes]
        self._stop_in_an_outage()

    def _stop_in_an_outage(self) -> None:
        """So many failures in a row have an outside cause, and would use up the budget."""
        failures, limit = self.history.failures, max(3 * self.plan.population, FEWEST_IN_OUTAGE)
        if len(failures) >= limit and all(failures[-limit:]):
            first = max((i + 1 for i, failure in enumerate(failures) if not failure), default=0)
            self.dispatcher.journal.withdraw(first)
            raise InputError(
                f"every evaluation from number {first + 1:,} on failed, the first thus: "
                f"{failures[first]}; once that is mended, run again to resume from there"
            )

    def _report(self, first: Outcome, are_all: bool) -> None:
        if are_all:
            self.dispatcher.journal.clear()  # The cause may lie outside the files that we watch.
            raise InputError(
                f"every evaluation of the first population failed, the first thus: {first.failure}"
            )
        if not self.has_warned:
            self.has_warned = True
            log.warning(
                f"evaluation {first.number + 1:,} failed, and the run goes on; "
                f"evaluations.parquet will list every failure: {first.failure}"
            )
