"""Fail in place of the tiles of a tree that would not fit in memory."""

from tilewise.runtime.errors import InputError
from tilewise.runtime.job import run


def refuse_tree(reason: str) -> None:
    raise InputError(reason)


if __name__ == "__main__":
    run(refuse_tree)
