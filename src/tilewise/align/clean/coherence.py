"""Disjointness repair: no mapping may put a class under two disjoint classes.

The two hierarchies and the mappings kept so far form one graph. Each class carries a *signature*:
for every group of disjoint classes, which member it lies under. A new mapping hands signatures down
the graph, across earlier mappings too. If a class would get two members of one group, the mapping
is refused and nothing changes. A class that is unsatisfiable in its own ontology is ignored.
"""

from tilewise.align.hierarchy import inverted, reachable, top_down
from tilewise.align.mappings import BROADER, NARROWER, Mapping, by_confidence
from tilewise.align.ontology import Ontology

Signature = dict[int, int]  # Group to member. Never changed in place, so that classes share them.


class Coherence:
    def __init__(self, source: Ontology, target: Ontology) -> None:
        self.offset = len(source)  # Of the target's entities in the graph
        self.labels = [names[0] for names in source.names + target.names]
        self.up = [list(row) for row in source.parents]
        self.up += [[self.offset + parent for parent in row] for row in target.parents]
        self.down = inverted(self.up)
        self.mappings: dict[tuple[int, int], Mapping] = {}
        self.signatures: list[Signature] = [{}] * len(self.up)
        self.hopeless: set[int] = set()

        groups = source.disjoint + [[~group for group in row] for row in target.disjoint]
        for entity in top_down(self.up) if any(groups) else ():
            if groups[entity]:
                while clash := self._hand_down([(entity, dict.fromkeys(groups[entity], entity))]):
                    self.hopeless.update(reachable(self.down, [clash[0]]))
        for entity in self.hopeless:
            self.signatures[entity] = {}

    def add(self, mapping: Mapping, s: int, t: int) -> tuple[str, Mapping | None] | None:
        """Keep the mapping; or say why not, and name the least confident other one involved."""
        t += self.offset
        edges = [(s, t)] * (mapping.relation != BROADER) + [(t, s)] * (mapping.relation != NARROWER)
        for low, high in edges:
            self.up[low].append(high)
            self.down[high].append(low)
            self.mappings[low, high] = mapping
        clash = self._hand_down([(low, self.signatures[high]) for low, high in edges])
        if not clash:
            return None

        entity, *disjoint = clash
        involved = {other for end in disjoint for other in self._route(entity, end)} - {mapping}
        for low, high in edges:
            self.up[low].pop()
            self.down[high].pop()
            del self.mappings[low, high]
        below, first, second = (repr(self.labels[node]) for node in clash)
        reason = f"it would put {below} under both {first} and {second}, which are disjoint"
        return reason, max(involved, key=by_confidence, default=None)

    def _hand_down(self, gifts: list[tuple[int, Signature]]) -> tuple[int, int, int] | None:
        """Extend signatures downwards; or give a class, and two disjoint ones it would be under."""
        changed: dict[int, Signature] = {}
        while gifts:
            entity, gift = gifts.pop()
            held = changed.get(entity, self.signatures[entity])
            if entity in self.hopeless or gift.items() <= held.items():
                continue
            for group in gift.keys() & held.keys():
                if gift[group] != held[group]:
                    return entity, held[group], gift[group]
            changed[entity] = gift if held.items() <= gift.items() else held | gift
            gifts += [(child, changed[entity]) for child in self.down[entity]]
        for entity, signature in changed.items():
            self.signatures[entity] = signature
        return None

    def _route(self, low: int, high: int) -> list[Mapping]:
        """List the mappings on a shortest way up."""
        distances, route = reachable(self.up, [low]), []
        while high != low:
            below = next(n for n in self.down[high] if distances.get(n) == distances[high] - 1)
            route += [self.mappings[below, high]] if (below, high) in self.mappings else []
            high = below
        return route
