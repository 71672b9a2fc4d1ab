"""How alike two names are: the weight of the words that they share, against what the rest cost.

Rare words weigh more. A word without a partner costs most if it is a number or the head of the
name, and little if the ontologies often leave it out, if the other entity's ancestors imply it, or
if it sets the entity apart from nothing.
"""

from collections import Counter, defaultdict
from functools import cache
from math import log

from tilewise.align.hierarchy import broader, reachable
from tilewise.align.matcher.names import Name, is_mark
from tilewise.align.matcher.thesaurus import Alike
from tilewise.align.ontology import CLASS, Ontology

# The cost of a word without a partner, in units of its weight
_MARK, _HEAD, _MODIFIER = 4.0, 2.0, 1.25
# What is left of that cost
_OPTIONAL, _IMPLIED, _IDLE = 0.4, 0.15, 0.1
_UNLIKE_HEADS = 2.5  # A suffix changes a noun more: an "educator" is no "education".
_LONE_WORDS = 0.65  # With no other word to vouch for it, "Austria" is too like "Australia".


class Vocabulary:
    """It knows how one ontology uses its words."""

    def __init__(self, ontology: Ontology, names: list[Name]) -> None:
        self.ontology, self.up = ontology, broader(ontology)
        self.names: dict[int, list[Name]] = defaultdict(list)
        self.by_head: dict[str, set[int]] = defaultdict(set)
        for name in names:
            self.names[name.entity].append(name)
            if name.weight == 1 and ontology.kinds[name.entity] == CLASS:
                self.by_head[name.words[-1]].add(name.entity)
        self.labels = [own[0] for own in self.names.values()]
        self.bearers = Counter(
            word for own in self.names.values() for word in {w for name in own for w in name.words}
        )
        self.implied = cache(self._implied)
        self.tops_its_kind = cache(self._tops_its_kind)

    def _implied(self, entity: int) -> set[str]:
        ontology = self.ontology
        around = [
            *reachable(self.up, [entity], 2),
            *ontology.domains[entity],
            *ontology.ranges[entity],
        ]
        return {
            word for other in around for name in self.names.get(other, ()) for word in name.words
        }

    def _tops_its_kind(self, entity: int, head: str) -> bool:
        kind = self.by_head.get(head, set())
        return entity in kind and all(
            entity in reachable(self.ontology.parents, [e], 6) for e in kind
        )

    def is_idle(self, word: str, name: Name) -> bool:
        """Where there are banks and every account is a "bank account", "bank" adds nothing."""
        head = name.words[-1]
        return word != head and word in self.by_head and self.tops_its_kind(name.entity, head)


class Likeness:
    def __init__(
        self, left: Vocabulary, right: Vocabulary, alike: Alike, omissions: Counter[str]
    ) -> None:
        self.left, self.right, self.alike = left, right, alike
        bearers, total = left.bearers + right.bearers, len(left.ontology) + len(right.ontology)
        self.weights = {word: log(1 + total / count) for word, count in bearers.items()}
        # A word is fully optional if a quarter of its bearers also have a name without it.
        self.optional = {word: min(4 * n / (bearers[word] + 4), 1) for word, n in omissions.items()}

    def __call__(self, a: Name, b: Name) -> float:
        rest, shared, lost, ours = list(b.words), 0.0, 0.0, 0.0
        for word in sorted(a.words, key=b.words.__contains__, reverse=True):  # Equal words first
            alike = self.alike[word]
            partners = [other for other in rest if other in alike]
            if not partners:
                ours += self._cost(word, a, self.left, self.right.implied(b.entity))
                continue
            partner = max(partners, key=alike.__getitem__)
            rest.remove(partner)
            weight = self.weights[word] + self.weights[partner]
            are_heads = word == a.words[-1] and partner == b.words[-1]
            shared += weight * alike[partner]
            lost += weight * (1 - alike[partner]) * (_UNLIKE_HEADS if are_heads else 1)
        theirs = sum(self._cost(word, b, self.right, self.left.implied(a.entity)) for word in rest)
        # Words left over on both sides tend to contradict each other, as "left" and "right" do.
        likeness = shared / (shared + lost + ours + theirs + min(ours, theirs))
        return likeness * (_LONE_WORDS if len(a.words) == len(b.words) == 1 else 1)

    def _cost(self, word: str, name: Name, own: Vocabulary, implied: set[str]) -> float:
        if is_mark(word):
            return _MARK * self.weights[word]
        cost = _HEAD if word == name.words[-1] else _MODIFIER
        cost *= 1 - (1 - _OPTIONAL) * self.optional.get(word, 0)
        cost *= (_IMPLIED if word in implied else 1) * (_IDLE if own.is_idle(word, name) else 1)
        return cost * self.weights[word]
