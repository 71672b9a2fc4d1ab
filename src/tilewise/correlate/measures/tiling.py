"""How vectors are dealt into blocks, and blocks into pairs."""

from itertools import pairwise
from math import ceil

MAX_BLOCKS = 256  # 32,896 tiles; Snakemake takes long to plan many more.

# One layout serves every method, so that a new method reuses the blocks. It is sized for the
# dearest, Kendall: at about 2 ns per position per pair, the largest tile takes under five minutes.
_BLOCK_VALUES = 1 << 26
_TILE_WORK = 1 << 37  # Pairs times positions
_BLOCK_VECTORS = 2048  # Bounds the tile itself, where vectors are short.
# A network's tile is never stored, so it may be large, but both its blocks are in memory.
_NETWORK_BLOCK_VECTORS, _NETWORK_BLOCK_VALUES = 1 << 15, 1 << 24

Pair = tuple[int, int]


def balanced_rows(blocks: int) -> list[list[Pair]]:
    """List each pair of blocks once, in rows whose lengths differ by one at most.

    Row i pairs block i with itself and the next blocks, round the circle, halfway. When the number
    is even, two rows would reach the pair of opposite blocks, and the first takes it.
    """
    return [
        [
            (i, (i + offset) % blocks)
            for offset in range(blocks // 2 + 1)
            if 2 * offset < blocks or 2 * i < blocks
        ]
        for i in range(blocks)
    ]


def block_pairs(blocks: int) -> list[Pair]:
    """List the tiles. The earlier block is on the left, so a tile outlasts the addition of more."""
    return [(min(pair), max(pair)) for row in balanced_rows(blocks) for pair in row]


def count_blocks(setting: int | str, vectors: int, length: int, is_network: bool = False) -> int:
    """Return as many blocks as the setting asks for or, for `auto`, as suit the shape."""
    if isinstance(setting, int):
        return min(setting, vectors)
    length = max(length, 1)
    widest = min(_BLOCK_VALUES // length, int((_TILE_WORK / length) ** 0.5), _BLOCK_VECTORS)
    if is_network:
        widest = min(_NETWORK_BLOCK_VALUES // length, _NETWORK_BLOCK_VECTORS)
    blocks = ceil(0.97 * vectors / max(widest, 1))  # The length may be an estimate.
    # With an odd number, every balanced row has as many tiles.
    return min(blocks if blocks == 2 else blocks | 1, MAX_BLOCKS - 1, vectors)


def equal_spans(vectors: int, blocks: int) -> list[slice]:
    """Deal the vectors into so many spans, whose lengths differ by one at most."""
    return [slice(*span) for span in pairwise(vectors * i // blocks for i in range(blocks + 1))]
