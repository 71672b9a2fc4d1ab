"""The ways in which another file may name the same features."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

_VERSION = re.compile(r"^(ens[a-z]*\d+|[nx][mrp]_\d+)\.\d+$")
_SEVERAL = re.compile(r" ?(///|;).*")  # As of a probe or a protein group, whose first is taken
_TWO_NAMES = re.compile(r"(.*?)(?:\|| \((?=\d+\)$))(.*?)\)?")  # TP53|7157, or TP53 (7157)


def spellings(ids: Sequence[str], symbols: Sequence[str]) -> Iterator[tuple[str, list[str]]]:
    """Yield each way, with every feature's key in lower case. A feature may have an empty one."""
    yield "id", (keys := [name.casefold() for name in ids])
    if (bare := [_VERSION.sub(r"\1", key) if "." in key else key for key in keys]) != keys:
        yield "id, without its version", bare
    if symbols:
        yield "symbol", [_SEVERAL.sub("", symbol.casefold()) for symbol in symbols]
    if 2 * sum("|" in key or key.endswith(")") for key in keys[::10]) > len(keys[::10]):
        halves = [*map(_TWO_NAMES.fullmatch, keys)]
        for i, part in (1, "first"), (2, "second"):
            names = (_VERSION.sub(r"\1", half[i]) if half else "" for half in halves)
            yield f"the {part} part of the id", [name.strip("?") for name in names]


Named = tuple[Sequence[str], Sequence[str]]  # Some features' ids, and their symbols or none


def find_features(own: Named, other: Named) -> np.ndarray:
    """Return where each of `own` is among the `other` features, or -1, in whichever two spellings
    agree most. Of several with one name, the first is taken."""
    theirs = [
        dict(zip(keys[::-1], range(len(keys))[::-1], strict=True)) | {"": -1}
        for _, keys in spellings(*other)
    ]
    found = (
        [places.get(key, -1) for key in keys] for _, keys in spellings(*own) for places in theirs
    )
    return np.array(max(found, key=lambda places: len(places) - places.count(-1)))
