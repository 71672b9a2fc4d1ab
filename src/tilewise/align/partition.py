"""A large pair becomes pairs of sub-ontologies of similar size.

The anchors are laid on a line in the order of a depth-first walk of the source, which keeps each
branch together. Every other entity, of either side, joins the line at its nearest anchor, and the
line is cut into equal lengths. A part then receives copies of what its own entities need: their
likely matches, however far from any anchor; whatever they link to, so that no relation is cut; and
the anchor partners of those copies, so that a matcher is not tempted to pair them wrongly.
"""

from collections import defaultdict

from tilewise.align.hierarchy import broader, depth_first, inverted
from tilewise.align.matcher.builtin import likely_matches
from tilewise.align.ontology import LINKS, Ontology

_LARGEST_COPIED_GROUP = 20  # Of disjoint classes. The merge repairs against all of them anyway.


def partition(
    source: Ontology, target: Ontology, background: list[Ontology], count: int
) -> list[tuple[set[int], set[int]]]:
    """Return the entities of each part's source and target."""
    anchors, likely = likely_matches(source, target, background)
    partners = anchors, {t: s for s, t in anchors.items()}
    line = _line_up(source, target, anchors, likely)
    matches = defaultdict(list)
    for s, t in likely:
        matches[s].append(t)

    parts = []
    for i in range(count):
        part: tuple[set[int], set[int]] = set(), set()
        for side, entity in line[len(line) * i // count : len(line) * (i + 1) // count]:
            part[side].add(entity)
        part[1].update(t for s in part[0] for t in matches.get(s, ()))
        for members, ontology in zip(part, (source, target), strict=True):
            members |= _boundary(ontology, members)
        for side in 0, 1:
            part[1 - side].update(partners[side][e] for e in part[side] if e in partners[side])
        parts.append(part)
    return parts


def _line_up(
    source: Ontology, target: Ontology, anchors: dict[int, int], likely: list[tuple[int, int]]
) -> list[tuple[int, int]]:
    """List every entity once, as its side (0 or 1) and number."""
    places = [{e: i for i, e in enumerate(depth_first(broader(side)))} for side in (source, target)]
    left = _spread(source, {s: places[0][s] for s in anchors}, places[0])
    seeds = {t: left[s] for s, t in reversed(likely)} | {t: left[s] for s, t in anchors.items()}
    # What is left of the target has nothing to meet, and is dealt evenly along the line.
    right = _spread(
        target, seeds, {t: i * len(source) // len(target) for t, i in places[1].items()}
    )
    keyed = [
        (spots[entity], places[side][entity], side, entity)
        for side, spots in enumerate([left, right])
        for entity in spots
    ]
    return [(side, entity) for _, _, side, entity in sorted(keyed)]


def _spread(ontology: Ontology, seeds: dict[int, int], otherwise: dict[int, int]) -> dict[int, int]:
    """Each entity takes the spot of the nearest seed above it, or else the nearest below it."""
    up, spots = broader(ontology), dict(seeds)
    for links in inverted(up), up:
        queue = list(spots)
        for entity in queue:
            for other in links[entity]:
                if other not in spots:
                    spots[other] = spots[entity]
                    queue.append(other)
    return otherwise | spots


def _boundary(ontology: Ontology, members: set[int]) -> set[int]:
    linked = {other for name in LINKS for e in members for other in getattr(ontology, name)[e]}
    groups = {group: list[int]() for entity in members for group in ontology.disjoint[entity]}
    for entity, memberships in enumerate(ontology.disjoint if groups else ()):
        for group in groups.keys() & memberships:
            groups[group].append(entity)
    return linked.union(
        *(group for group in groups.values() if len(group) <= _LARGEST_COPIED_GROUP)
    )
