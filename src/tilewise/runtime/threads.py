"""Threads within one job, for work that releases the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

# The environment of a process whose own threads or workers are the parallelism. Those of BLAS would
# compete with them, and make sums depend on the number of cores.
ONE_BLAS_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}

_BLAS_TURN = threading.RLock()

Item = TypeVar("Item")
Result = TypeVar("Result")


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Map a function on threads, only a little ahead of the consumer so as to bound memory. With
    one thread that is the caller's own, since a worker beside it would be a second."""
    if threads == 1:
        yield from map(function, items)
        return
    pending: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(threads) as pool:
        for item in items:
            pending.append(pool.submit(function, item))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def sharing_cores(threads: int) -> Iterator[Callable[..., Iterator[Any]]]:
    """Give a `map` for a function that multiplies matrices. On several threads each has a BLAS of
    one thread, and on a single one the cores are left to BLAS."""
    if threads == 1:
        yield map
        return
    with blas_threads(1):
        yield partial(ordered_map, threads=threads)


@contextmanager
def blas_threads(count: int) -> Iterator[None]:
    """Hold numpy's BLAS to so many threads. The limit is the whole process's, so callers on other
    threads wait their turn."""
    with _BLAS_TURN, _thread_pools().limit(limits=count, user_api="blas"):
        yield


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def slices(count: int, size: int) -> list[slice]:
    """Return consecutive slices of at most `size` that cover `count` items."""
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
