"""Kendall's score for short vectors, from one bit for each pair of positions.

A vector is packed into two planes: whether the pair *falls*, and whether it *differs* at all (it
does not if tied or missing). The discordant pairs of two vectors differ in both and fall in one, so
population counts settle 512 pairs in a few instructions. Without ties and gaps, one plane is
enough. The work grows with the square of the length, which is why long vectors are walked instead.
"""

from functools import partial

import numpy as np
from numba import int64, uint64

from tilewise.correlate.measures.keys import Keys, Sorted, sort_keys
from tilewise.correlate.measures.ties import common_runs
from tilewise.runtime.compiling import hot_loop, inlined, kernel
from tilewise.runtime.intrinsics import count_ones
from tilewise.runtime.threads import ordered_map, slices

MAX_LENGTH = 1024  # Where a vector takes 139 kB

_SHARED_VECTORS, _PANEL_VECTORS = 512, 128
_GROUP = 4  # Left vectors that share each load from the panel
_STRETCH = 256  # Words of a group that stay in the first-level cache
_PADDING = 32  # Words; a multiple of this leaves the vectorised loops no remainder.
_ONE = np.uint64(1)


def compare(x: Keys, y: Keys, threads: int) -> tuple[np.ndarray, np.ndarray]:
    plain = not (x.tied_pairs or y.tied_pairs) and x.share_present == y.share_present == 1
    length = x.vectors.shape[1]
    scores = np.zeros((len(x.vectors), len(y.vectors)))

    def run(xs: np.ndarray, rows: slice, columns: slice) -> None:
        panel = _pack(sort_keys(y.vectors[columns], y.highest))
        found = _scores(xs, panel, plain, length * (length - 1) // 2)
        scores[rows, columns] = found[: rows.stop - rows.start, : columns.stop - columns.start]

    for rows in slices(len(x.vectors), _SHARED_VECTORS):
        xs = _pack(sort_keys(x.vectors[rows], x.highest))
        panels = slices(len(y.vectors), _PANEL_VECTORS)
        wanted = [columns for columns in panels if x is not y or columns.stop > rows.start]
        list(ordered_map(partial(run, xs, rows), wanted, threads))
    in_x, in_y = common_runs(x.vectors, y.vectors)
    with np.errstate(invalid="ignore"):
        scores /= np.sqrt(in_x.untied_pairs * in_y.untied_pairs)
    return scores, np.minimum(in_x.count, in_y.count)


@kernel
def _pack(vectors: Sorted) -> np.ndarray:
    """Each position has the words that cover the positions before it. Going up through the values,
    those are copies of the set of positions that were passed. Spare vectors fill the last group."""
    keys, order, ends = vectors
    length = keys.shape[1]
    starts = np.zeros(length + 1, np.int64)
    starts[1:] = np.cumsum(np.arange(length) // 64 + 1)
    words = -(-starts[-1] // _PADDING) * _PADDING
    planes = np.zeros((-(-len(keys) // _GROUP) * _GROUP, 2, words), np.uint64)
    lower, higher = np.empty(length // 64 + 1, np.uint64), np.empty(length // 64 + 1, np.uint64)
    for v in range(len(keys)):
        lower[:], higher[:] = 0, 0
        _flip(higher, order[v, ends[v, 0] :])
        for key in range(1, ends.shape[1]):
            _pack_run(order[v, ends[v, key - 1] : ends[v, key]], starts, lower, higher, planes[v])
    return planes


@inlined
def _pack_run(
    run: np.ndarray, starts: np.ndarray, lower: np.ndarray, higher: np.ndarray, planes: np.ndarray
) -> None:
    _flip(higher, run)
    for position in run:
        last = position // 64
        for word in range(last + 1):
            before = (_ONE << uint64(position % 64)) - _ONE if word == last else ~uint64(0)
            planes[0, starts[position] + word] = higher[word] & before
            planes[1, starts[position] + word] = (higher[word] | lower[word]) & before
    _flip(lower, run)


@inlined
def _flip(bits: np.ndarray, positions: np.ndarray) -> None:
    for position in positions:
        bits[position // 64] ^= _ONE << uint64(position % 64)


@kernel
def _scores(xs: np.ndarray, panel: np.ndarray, plain: bool, pairs: int) -> np.ndarray:
    """Count the concordant less the discordant pairs."""
    scores = np.full((len(xs), len(panel)), pairs if plain else 0, np.int64)
    for start in range(0, xs.shape[2], _STRETCH):
        words = uint64(start), uint64(min(start + _STRETCH, xs.shape[2]))
        for i in range(0, len(xs), _GROUP):
            if plain:
                _score_plain(xs[i : i + _GROUP], panel, words, scores[i : i + _GROUP])
            else:
                _score_masked(xs[i : i + _GROUP], panel, words, scores[i : i + _GROUP])
    return scores


@hot_loop
def _score_plain(
    group: np.ndarray, panel: np.ndarray, words: tuple[int, int], scores: np.ndarray
) -> None:
    for j in range(len(panel)):
        a = b = c = d = 0
        for w in range(*words):
            falls = panel[j, 0, w]
            a += int64(count_ones(group[0, 0, w] ^ falls))
            b += int64(count_ones(group[1, 0, w] ^ falls))
            c += int64(count_ones(group[2, 0, w] ^ falls))
            d += int64(count_ones(group[3, 0, w] ^ falls))
        for i, discordant in enumerate((a, b, c, d)):
            scores[i, j] -= 2 * discordant


@hot_loop
def _score_masked(
    group: np.ndarray, panel: np.ndarray, words: tuple[int, int], scores: np.ndarray
) -> None:
    for j in range(len(panel)):
        a = b = c = d = 0
        for w in range(*words):
            falls, differs = panel[j, 0, w], panel[j, 1, w]
            a += _score_word(group[0, 0, w] ^ falls, group[0, 1, w] & differs)
            b += _score_word(group[1, 0, w] ^ falls, group[1, 1, w] & differs)
            c += _score_word(group[2, 0, w] ^ falls, group[2, 1, w] & differs)
            d += _score_word(group[3, 0, w] ^ falls, group[3, 1, w] & differs)
        for i, score in enumerate((a, b, c, d)):
            scores[i, j] += score


@inlined
def _score_word(opposed: np.uint64, counted: np.uint64) -> int:
    return int(int64(count_ones(counted & ~opposed)) - int64(count_ones(counted & opposed)))
