"""Where a search looks. To the algorithms a point is a row of floats, whatever it stands for."""

from typing import Any

import numpy as np
from pymoo.core.crossover import Crossover
from pymoo.core.mutation import Mutation
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM

from tilewise.optimize.settings import Variable

Columns = dict[str, Any]
DISTRIBUTION_INDEX = 20

_DTYPES = {"real": np.float64, "integer": np.int64, "binary": np.int8}


class Box:
    """It has real, integer and binary variables. A whole number owns the unit interval around
    it."""

    def __init__(self, variables: dict[str, Variable]) -> None:
        self.variables = variables
        types, lows, highs = map(np.array, zip(*variables.values(), strict=True))
        self.whole, self.least, self.most = types != "real", lows, highs
        self.low, self.high = lows - self.whole / 2, highs + self.whole / 2

    def sample(self, count: int, random: np.random.Generator) -> np.ndarray:
        return self.decode(random.uniform(self.low, self.high, (count, len(self.low))))

    def operators(self) -> dict[str, Any]:
        return {"crossover": SBX(prob=0.9, eta=DISTRIBUTION_INDEX), "mutation": _Steps(self)}

    def decode(self, points: np.ndarray) -> np.ndarray:
        """Return the values that are evaluated. Adding 0 turns -0 into 0, whose bytes differ."""
        return np.clip(np.where(self.whole, np.rint(points), points), self.least, self.most) + 0.0

    def columns(self, points: np.ndarray) -> Columns:
        pairs = zip(self.variables.items(), self.decode(points).T, strict=True)
        return {name: values.astype(_DTYPES[variable.type]) for (name, variable), values in pairs}

    def points(self, columns: Columns) -> np.ndarray:
        """Return the points of an earlier version of the problem, unless its variables differ."""
        if set(columns) != set(self.variables):
            return np.empty((0, len(self.low)))
        return self.decode(np.array([columns[name] for name in self.variables], float).T)


class _Steps(PM):
    """This is polynomial mutation, in which a whole number moves by at least 1. A bit therefore
    flips.
    """

    def __init__(self, box: Box) -> None:
        super().__init__(prob=1.0, eta=DISTRIBUTION_INDEX)
        self.box = box

    def _do(self, problem: Any, points: np.ndarray, *args: Any, **kwargs: Any) -> np.ndarray:
        box = self.box
        before = box.decode(points)
        moved = super()._do(problem, before, *args, **kwargs)
        if not box.whole.any():
            return moved
        after, step = box.decode(moved), np.sign(moved - before)
        step[(before + step < box.least) | (before + step > box.most)] *= -1
        return np.where(box.whole & (after == before), before + step, after)


class Subsets:
    """A point is a set of features: it lists their numbers in order, and is filled up with -1.

    Its length is that of the largest set, so 50,000 features cost no more than 50.
    """

    def __init__(self, names: list[str], largest: int) -> None:
        self.names, self.largest = names, min(largest, len(names))
        self.low, self.high = np.full(self.largest, -1.0), np.full(self.largest, len(names) - 1.0)

    def sample(self, count: int, random: np.random.Generator) -> np.ndarray:
        sizes = random.integers(1, self.largest + 1, count)
        return self.rows([random.choice(len(self.names), n, replace=False).tolist() for n in sizes])

    def operators(self) -> dict[str, Any]:
        return {"crossover": _Deal(self), "mutation": _AddDropOrSwap(self)}

    def decode(self, points: np.ndarray) -> np.ndarray:
        return points

    def columns(self, points: np.ndarray) -> Columns:
        return {"panel": [";".join(self.names[i] for i in found) for found in self.sets(points)]}

    def points(self, columns: Columns) -> np.ndarray:
        """Go by the features' names, since a new version of a cohort may have others."""
        numbers = {name: i for i, name in enumerate(self.names)}
        panels = [str(panel).split(";") for panel in columns.get("panel", [])]
        sets = [[numbers[name] for name in panel if name in numbers] for panel in panels]
        return self.rows([members for members in sets if members])

    def sets(self, points: np.ndarray) -> list[list[int]]:
        return [[i for i in row if i >= 0] for row in points.astype(int).tolist()]

    def rows(self, sets: list[list[int]]) -> np.ndarray:
        points = np.full((len(sets), self.largest), -1.0)
        for row, members in zip(points, sets, strict=True):
            distinct = sorted(set(members[: self.largest]))
            row[: len(distinct)] = distinct
        return points


class _Deal(Crossover):
    """Both children get what the parents share. The rest is dealt out, to the parents' sizes."""

    def __init__(self, space: Subsets) -> None:
        super().__init__(n_parents=2, n_offsprings=2, prob=0.9)
        self.space = space

    def _do(self, problem: Any, parents: np.ndarray, random_state: Any, **_: Any) -> np.ndarray:
        firsts, seconds = [], []
        for one, other in zip(*map(self.space.sets, parents), strict=True):
            shared, rest = [*{*one} & {*other}], sorted({*one} ^ {*other})
            random_state.shuffle(rest)
            firsts.append(shared + rest[: len(one) - len(shared)])
            seconds.append(shared + rest[len(one) - len(shared) :])
        return np.stack([self.space.rows(firsts), self.space.rows(seconds)])


class _AddDropOrSwap(Mutation):
    def __init__(self, space: Subsets) -> None:
        super().__init__(prob=1.0)
        self.space = space

    def _do(self, problem: Any, points: np.ndarray, random_state: Any, **_: Any) -> np.ndarray:
        sets = self.space.sets(points)
        draws = random_state.random((len(sets), 3)).tolist()
        for members, (move, old, new) in zip(sets, draws, strict=True):
            if move > 0.25 or len(members) == self.space.largest:
                del members[int(old * len(members))]
            if move < 0.75 or not members:
                members.append(int(new * len(self.space.names)))
        return self.space.rows(sets)


Space = Box | Subsets
