from threading import get_ident

from tilewise.runtime.threads import ordered_map


def test_one_thread_is_the_callers_own_and_more_keep_the_order():
    assert set(ordered_map(lambda _: get_ident(), range(9), 1)) == {get_ident()}
    assert list(ordered_map(abs, range(0, -50, -1), 3)) == list(range(50))
