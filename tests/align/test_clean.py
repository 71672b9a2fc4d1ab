from itertools import combinations, product

import numpy as np
import pytest

from ontologies import build, random_hierarchy
from tilewise.align.clean.rules import clean
from tilewise.align.mappings import Mapping


def mapping(source, relation, target, confidence=0.9):
    return Mapping(f"s:{source}", f"t:{target}", relation, confidence)


def drops(proposed, source, target):
    return [(r.mapping, r.rule, r.in_favour_of) for r in clean(proposed, source, target)[1]]


CHAINS = build("s", {"c": ["b"], "b": ["a"]}), build("t", {"z": ["y"], "y": ["x"]})


def test_duplicates_and_rivals_with_ties_by_iri():
    first, again, rival = (
        mapping("a", "=", "x"),
        mapping("a", "=", "x", 0.8),
        mapping("a", "=", "y"),
    )
    assert drops([rival, again, first], *CHAINS) == [
        (rival, "selection", first),
        (again, "duplicate", first),
    ]


@pytest.mark.parametrize("order", [1, -1])
def test_the_less_confident_of_a_crisscross_goes_across_two_levels(order):
    ends = [("a", "=", "z"), ("c", "=", "x")][::order]
    strong, weak = mapping(*ends[0], 0.9), mapping(*ends[1], 0.7)
    assert drops([weak, strong], *CHAINS) == [(weak, "crisscross", strong)]


def test_classes_on_a_cycle_are_no_crisscross():
    cycle = build("s", {"a": ["c"], "c": ["a"]})
    assert drops([mapping("a", "=", "z"), mapping("c", "=", "x")], cycle, CHAINS[1]) == []


def test_an_implied_subsumption_goes_and_a_new_one_stays():
    same, implied, new = mapping("b", "=", "z", 0.6), mapping("b", "<", "x"), mapping("c", "<", "y")
    assert drops([implied, same], *CHAINS) == [(implied, "redundant", same)]
    assert drops([new, mapping("a", "=", "x")], *CHAINS) == []


def test_a_mapping_that_breaks_disjointness_goes():
    source = build("s", {"trout": ["fish"], "oak": ["plant"]}, disjoint=[["fish", "plant"]])
    target = build("t", {"char": ["animal"]})
    strong, weak = mapping("fish", "=", "animal"), mapping("oak", "=", "char", 0.6)
    (removal,) = clean([weak, strong], source, target)[1]
    assert (removal.mapping, removal.rule, removal.in_favour_of) == (weak, "disjointness", strong)
    assert "'fish'" in removal.reason and "'plant'" in removal.reason


def closure(size, edges):
    under = np.eye(size, dtype=bool)
    for low, high in edges:
        under[low, high] = True
    for k in range(size):
        under |= under[:, [k]] & under[[k], :]
    return under


def disjoint_groups(rng, hierarchy):
    """A few that leave every class satisfiable."""
    edges = [(int(low[1:]), int(high[1:])) for low, row in hierarchy.items() for high in row]
    under = closure(len(hierarchy), edges)
    drawn = (rng.choice(len(hierarchy), rng.integers(2, 4), replace=False) for _ in range(5))
    return [[f"n{i}" for i in group] for group in drawn if under[:, group].sum(axis=1).max() == 1]


def test_a_class_that_is_unsatisfiable_already_costs_no_mapping():
    source = build("s", {"mule": ["horse", "donkey"]}, disjoint=[["horse", "donkey"]])
    target = build("t", {"mule": ["horse"]})
    assert drops([mapping(name, "=", name) for name in ["mule", "horse"]], source, target) == []


@pytest.mark.parametrize("seed", range(40))
def test_random_problems_end_clean_in_any_order_with_no_needless_drop(seed):
    rng, size = np.random.default_rng(seed), 14
    names = sorted(f"n{i}" for i in range(size))
    hierarchies = [random_hierarchy(rng, size, cycles=True) for _ in "st"]
    groups = [disjoint_groups(rng, hierarchy) for hierarchy in hierarchies]
    source, target = map(build, "st", hierarchies, groups)
    proposed = [
        mapping(
            rng.choice(names), str(rng.choice(list("==<>"))), rng.choice(names), rng.integers(5) / 4
        )
        for _ in range(25)
    ]
    kept, removals = clean(proposed, source, target)
    assert (kept, removals) == clean(proposed[::-1], source, target)
    assert sorted(kept + [removal.mapping for removal in removals]) == sorted(proposed)

    number = {iri: i for i, iri in enumerate(source.iris + target.iris)}
    edges = [
        (size * k + i, size * k + p)
        for k, side in enumerate([source, target])
        for i in range(size)
        for p in side.parents[i]
    ]
    disjoint = [
        (number[f"{side}:{a}"], number[f"{side}:{b}"])
        for side, own in zip("st", groups, strict=True)
        for group in own
        for a, b in combinations(group, 2)
    ]

    def unsatisfiable(mappings):
        up = [(number[m.source], number[m.target]) for m in mappings if m.relation != ">"]
        down = [(number[m.target], number[m.source]) for m in mappings if m.relation != "<"]
        under = closure(2 * size, edges + up + down)
        return {i for a, b in disjoint for i in np.flatnonzero(under[:, a] & under[:, b])}

    assert not unsatisfiable(kept)
    for removal in (removal for removal in removals if removal.rule == "disjointness"):
        assert unsatisfiable([*kept, removal.mapping])

    same = [(number[m.source], number[m.target]) for m in kept if m.relation == "="]
    assert len({end for pair in same for end in pair}) == 2 * len(same)
    under = closure(2 * size, edges)
    strictly = under & ~under.T
    assert not any(strictly[a, c] and strictly[d, b] for (a, b), (c, d) in product(same, same))
