"""The numbers of clusters that trees and groups are cut into."""

from collections.abc import Sequence

from tilewise.runtime.errors import InputError

MAX_K = 50  # Only trees are cut finer, and those cuts are not assessed.

_DEFAULT = range(2, 9)


def cluster_numbers(asked: Sequence[int], members: int, place: object) -> list[int]:
    """Return those that are asked for, or by default 2 to 8 as far as the members allow."""
    if max(asked, default=0) > members:
        raise InputError(
            f"{place}: {members:,} members cannot be cut into {max(asked):,} clusters; "
            "lower clusters"
        )
    return [*asked] or [k for k in _DEFAULT if k <= members]
