"""From prepared values to groups, with their verdicts and each sample's confidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tilewise.correlate.cluster.numbers import MAX_K, cluster_numbers
from tilewise.correlate.groups.absent import has_false_zeros, zeros_as_missing
from tilewise.correlate.groups.candidates import Candidates
from tilewise.correlate.groups.cleaning import Cleaning
from tilewise.correlate.groups.clusterings import Clusterings, clusterings, principal_components
from tilewise.correlate.groups.consensus import Consensus
from tilewise.correlate.groups.evidence import Evidence, Groups
from tilewise.correlate.groups.placing import Placement, place
from tilewise.correlate.groups.replicates import originals
from tilewise.correlate.groups.verdicts import Judge, choose
from tilewise.correlate.groups.views import View, views
from tilewise.correlate.measures.vectors import Rows
from tilewise.runtime.threads import blas_threads, ordered_map


def find_groups(
    blocks: Sequence[Rows], asked: Sequence[int], seed: int, threads: int, name: str
) -> Groups:
    """Cut the vectors of these blocks into each number of groups that is asked for, and choose one.
    Where only one is asked for, that is the choice. `name` names the data in messages.

    The result does not depend on their order, on how they are dealt into blocks, or on `threads`.
    """
    count = sum(block.width for block in blocks)
    usual = cluster_numbers([], count, name)
    numbers = [k for k in cluster_numbers(asked, count, name) if k <= MAX_K]
    ks = sorted(k for k in numbers or usual if k > 1)
    cuts = {1: np.zeros(count, int)} if 1 in asked else {}
    blocks = [*map(zeros_as_missing, blocks)] if has_false_zeros(blocks) else blocks
    candidates, places = Candidates.of(blocks), np.full((count, 2), np.nan)
    confidence, evidence = np.ones(count), list[Evidence]()
    if not ks or not len(candidates.rows):  # Identical samples are dealt out in turn.
        return Groups(cuts | {k: np.arange(count) % k for k in ks}, 1, confidence, [], places)

    tried = sorted({*ks, *usual})  # A small group may show only in a finer cut than is asked for.
    with blas_threads(1):
        landmarks, values, lengths = candidates.landmarks(blocks)
        cleaning = Cleaning.of(values, candidates.floors)
        values = cleaning.apply(values)
        distinct, copies = np.unique(originals(values, max(tried)), return_inverse=True)
        values = values if len(distinct) == len(copies) else values[:, distinct]
        seen, products, agreed = _agree(values, candidates.floors, tried, seed, threads)
        places[landmarks] = principal_components(products, 2)[copies]
        judged = Judge(values, candidates.floors, seed).judge_all(agreed)
        placed = {k: Placement.of_landmarks(judged[k].consensus, products) for k in ks}
        cleaned = (cleaning.apply(candidates.read(block)) for block in blocks)
        others = place(cleaned, seen, values, placed) if len(landmarks) < count else {}

    chosen = ks[0] if [*asked] == ks[:1] else choose({k: judged[k] for k in ks})
    for k in ks:
        groups = others[k].groups if others else np.empty(count, int)
        if k == chosen:
            confidence[:] = others[k].confidence if others else 0
            confidence[landmarks], confidence[lengths == 0] = placed[k].confidence[copies], 0
        groups[landmarks] = placed[k].groups[copies]
        cuts[k], renumbered = _largest_first(groups, judged[k].evidence)
        evidence += renumbered
    if chosen == 1:
        return Groups(cuts, chosen, confidence, evidence, places)
    order = copies[np.argsort(landmarks)]
    together = judged[chosen].consensus.together[np.ix_(order, order)]
    return Groups(cuts, chosen, confidence, evidence, places, together)


def _agree(
    values: np.ndarray, floors: np.ndarray | None, ks: list[int], seed: int, threads: int
) -> tuple[list[View], np.ndarray, dict[int, Consensus]]:
    """Return the views, the mean of the landmarks' inner products in them, and the consensus at
    each k. Each k has its own random numbers."""

    def cluster(seen: tuple[View, np.ndarray]) -> tuple[View, np.ndarray, Clusterings]:
        view, points = seen
        products = points @ points.T
        return view, products, clusterings(products, ks, seed)

    found, total = [], np.zeros((values.shape[1],) * 2, np.float32)
    for view, products, by_k in ordered_map(cluster, views(values, floors), threads):
        found.append((view, by_k))
        total += products

    def agree(k: int) -> Consensus:
        votes = [(view.weight, clusters) for view, by_k in found for clusters in by_k[k]]
        weights, clusters = zip(*votes, strict=True)
        return Consensus.of(clusters, np.array(weights), k, np.random.default_rng([seed, k]))

    agreed = dict(zip(ks, ordered_map(agree, ks, threads), strict=True))
    return [view for view, _ in found], total / len(found), agreed


def _largest_first(
    groups: np.ndarray, evidence: list[Evidence]
) -> tuple[np.ndarray, list[Evidence]]:
    sizes = np.bincount(groups)
    order = np.argsort(-sizes, kind="stable")
    numbers = np.argsort(order)
    return numbers[groups], [
        replace(
            evidence[old],
            group=new + 1,
            size=int(sizes[old]),
            nearest=int(numbers[evidence[old].nearest - 1]) + 1,
        )
        for new, old in enumerate(order)
    ]
