"""Walks over a hierarchy. They take cycles and any depth."""

from collections.abc import Iterable, Sequence

from tilewise.align.ontology import Ontology

Links = Sequence[Sequence[int]]


def broader(ontology: Ontology) -> Links:
    """List each entity's parents and wholes."""
    return [a + b for a, b in zip(ontology.parents, ontology.wholes, strict=True)]


def inverted(links: Links) -> list[list[int]]:
    inverse: list[list[int]] = [[] for _ in links]
    for entity, linked in enumerate(links):
        for other in linked:
            inverse[other].append(entity)
    return inverse


def reachable(links: Links, starts: Iterable[int], limit: int | None = None) -> dict[int, int]:
    """Return the entities within `limit` links of the starts, the nearest first, with their
    distances.
    """
    distances = dict.fromkeys(starts, 0)
    queue = list(distances)
    for entity in queue:
        if distances[entity] == limit:
            break
        for other in links[entity]:
            if other not in distances:
                distances[other] = distances[entity] + 1
                queue.append(other)
    return distances


def depth_first(up: Links) -> list[int]:
    """List every entity once, so that those under one ancestor tend to lie together."""
    down, seen = inverted(up), dict[int, None]()
    stack = sorted(range(len(up)), key=lambda entity: (not up[entity], -entity))  # Roots on top
    while stack:
        if (entity := stack.pop()) not in seen:
            seen[entity] = None
            stack += down[entity]
    return list(seen)


def top_down(up: Links) -> list[int]:
    """List every entity after its ancestors, but for those on a cycle with it."""
    order: list[int] = []
    seen = [False] * len(up)
    stack = [(entity, False) for entity in range(len(up))]
    while stack:
        entity, expanded = stack.pop()
        if expanded:
            order.append(entity)
        elif not seen[entity]:
            seen[entity] = True
            stack += [(entity, True), *((parent, False) for parent in up[entity])]
    return order


def depth(up: Links) -> int:
    levels = [0] * len(up)
    for entity in top_down(up):
        levels[entity] = 1 + max(map(levels.__getitem__, up[entity]), default=0)
    return max(levels, default=0)
