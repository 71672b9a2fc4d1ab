from itertools import combinations_with_replacement

import pytest

from tilewise.correlate.measures.tiling import balanced_rows, count_blocks, equal_spans
from tilewise.correlate.store.layout import Layout


@pytest.mark.parametrize("blocks", range(1, 20))
def test_each_pair_once_in_balanced_rows(blocks):
    rows = balanced_rows(blocks)
    pairs = sorted(tuple(sorted(pair)) for row in rows for pair in row)
    assert pairs == list(combinations_with_replacement(range(blocks), 2))
    assert {len(row) for row in rows} <= {(blocks + 1) // 2, (blocks + 2) // 2}


def test_the_first_half_takes_the_last_offset():
    assert balanced_rows(4)[1:3] == [[(1, 1), (1, 2), (1, 3)], [(2, 2), (2, 3)]]


@pytest.mark.parametrize("blocks", range(1, 9))
def test_a_tile_knows_its_row(blocks):
    layout = Layout(1, ["block"] * blocks, [1] * blocks, [], False)
    for i, row in enumerate(balanced_rows(blocks)):
        assert {layout.row_of(*sorted(pair)) for pair in row} == {i}


def test_blocks_are_equal_and_in_order():
    spans = equal_spans(38, 7)
    assert [i for span in spans for i in range(38)[span]] == list(range(38))
    assert {span.stop - span.start for span in spans} == {5, 6}


def test_auto_gives_small_inputs_one_block_and_a_number_is_capped():
    assert count_blocks("auto", 38, 3051) == count_blocks("auto", 547, 17_814) == 1
    assert count_blocks(7, 4, 100) == 4


@pytest.mark.parametrize("shape", [(2158, 54_675), (8508, 54_675), (54_675, 500), (900, 850_000)])
def test_auto_bounds_memory_and_kendall_time(shape):
    spans = equal_spans(shape[0], count_blocks("auto", *shape))
    layout = Layout(shape[1], [], [span.stop - span.start for span in spans], [], False)
    assert layout.block_bytes < 550e6 and layout.tile_bytes < 35e6
    assert 3 < 2e-9 * layout.width**2 * layout.length < 300
