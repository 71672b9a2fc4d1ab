"""Subsumptions from the form of names: a "conical flask" is a kind of "flask"."""

from collections.abc import Iterator

from tilewise.align.matcher.names import Name, is_mark
from tilewise.align.ontology import CLASS


def narrower_names(narrow: list[Name], broad: list[Name]) -> Iterator[tuple[Name, Name]]:
    """Pair each label with the longest label of the other side that it ends in."""
    index = {
        name.words: name for name in reversed(broad) if name.weight == 1 and name.family == CLASS
    }
    for name in narrow:
        if name.weight == 1 and name.family == CLASS and not is_mark(name.words[-1]):
            endings = (name.words[start:] for start in range(1, len(name.words)))
            if head := next(filter(None, map(index.get, endings)), None):
                yield name, head
