"""Decorators for numba code: compiled for this processor on first use, then loaded from a cache.

Numba's own cache has three gaps, which are closed here. It lives beside the source, which may be
read-only: ours is in the user's cache folder. It misses changes to the helpers that a kernel
calls: our folder is named after a hash of all their source. And two processes that compile at
once can file one's code under the other's signature: we compile under a lock, which also means
that jobs that start together compile once. Numba keys each entry by processor model and features,
so unlike nodes can share the folder.

This is the one module that uses numba's internals, for which its version is pinned.
"""

import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from tilewise.runtime import fingerprint
from tilewise.runtime.locks import lock

_OPTIONS = {"nogil": True, "error_model": "numpy"}
# Helpers cannot allocate, and in return they count no references, which would slow inner loops.
_HELPER_OPTIONS = {**_OPTIONS, "no_cpython_wrapper": True, "_nrt": False}


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a helper into each kernel that calls it."""
    return numba.njit(function, forceinline=True, **_HELPER_OPTIONS)


def hot_loop(function: Callable[..., Any]) -> Any:
    """Compile a helper apart, so that it has the registers to itself."""
    return numba.njit(function, **_HELPER_OPTIONS)


def summing_loop(function: Callable[..., Any]) -> Any:
    """Compile a hot loop whose floating-point sums may be reordered, and so vectorised.

    The licence passes to whatever it calls, so it must call no helper that needs exact rounding.
    """
    return numba.njit(function, fastmath={"reassoc"}, **_HELPER_OPTIONS)


def shared_with_python(function: Callable[..., Any], *helpers: Callable[..., Any]) -> Any:
    """Let kernels call a plain function and its helpers, whose module does without numba."""
    for helper in helpers:
        register_jitable(**_HELPER_OPTIONS)(helper)
    return hot_loop(function)


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls. It releases the GIL, so threads run it in parallel."""
    dispatcher = numba.njit(function, **_OPTIONS)
    folder = _cache_folder(function.__module__)
    if folder is None:
        return dispatcher

    users_setting, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
    dispatcher._cache = _KernelCache(function)
    numba.config.CACHE_DIR = users_setting
    load_or_compile = dispatcher.compile

    def under_lock(signature: Any) -> Any:
        with open(folder / f"{function.__name__}.lock", "a+") as file:
            lock(file)
            return load_or_compile(signature)

    dispatcher.compile = under_lock
    return dispatcher


class _KernelCache(FunctionCache):  # type: ignore[misc]
    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first load the whole of its compiler, which takes a quarter of a small run.
        Compiled code needs only its runtime."""
        rtsys.initialize(context)
        return self._load_overload(signature, context)


def element_pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any) -> Any:
    """Emit the address of `array[index]`, for an intrinsic. `kind` is the array's numba type."""
    return builder.gep(context.make_array(kind)(context, builder, array).data, [index])


@cache
def _cache_folder(module: str) -> Path | None:
    """Return the folder of a module's kernels. If the user's cache cannot be written or locked, it
    is among this machine's temporary files, and failing that there is none."""
    for parent in _users_cache, _private_folder:
        with suppress(OSError):
            (folder := parent() / fingerprint.of_module(module)).mkdir(parents=True, exist_ok=True)
            with open(folder / "lock", "a+") as file:
                if lock(file, shared=True):
                    return folder
    return None


def _users_cache() -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return Path(numba.config.CACHE_DIR or home, "tilewise")


def _private_folder() -> Path:
    """Code is loaded from it, so no other user may have made it or be able to write there."""
    (folder := Path(tempfile.gettempdir(), f"tilewise-{os.getuid()}")).mkdir(0o700, exist_ok=True)
    if (status := folder.lstat()).st_uid != os.getuid() or status.st_mode & 0o077:
        raise PermissionError(folder)
    return folder
