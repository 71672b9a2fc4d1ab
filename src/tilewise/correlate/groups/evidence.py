"""What is found: the groups at each k, and the evidence for each."""

from dataclasses import dataclass, field

import numpy as np

FEWEST = 3  # Samples, for a group
UNSURE = 0.7  # A sample whose confidence is below this


@dataclass(frozen=True)
class Evidence:
    """This is the evidence for one group at one k. Groups are counted from 1."""

    k: int
    group: int
    size: int
    verdict: str  # "clear", "weak" or "none"
    agreement: float  # The share of clusterings that put two of its members together
    nearest: int  # The group that it is least apart from
    separation: float  # From that group, in standard deviations within the two
    bimodality: float  # Beyond chance, among the groups that it touches; NaN if it touches none
    eigengap: float  # Of the whole cut


@dataclass(frozen=True)
class Groups:
    cuts: dict[int, np.ndarray]  # For each k, each sample's group, the largest first
    k: int  # The chosen one, which is 1 where there is no evidence of groups
    confidence: np.ndarray  # At the chosen k
    evidence: list[Evidence]
    places: np.ndarray  # Each sample's x and y on a map of the views; NaN if it is no landmark
    # The share of clusterings that put each two landmarks together, at the chosen k, in input order
    together: np.ndarray = field(default_factory=lambda: np.empty((0, 0)))

    @property
    def groups(self) -> np.ndarray:
        return self.cuts[self.k] if self.k > 1 else np.zeros(len(self.confidence), int)

    @property
    def splits(self) -> dict[int, np.ndarray]:
        """Return the cuts into more than one group."""
        return {k: cut for k, cut in self.cuts.items() if k > 1}

    @property
    def chosen(self) -> list[Evidence]:
        return [group for group in self.evidence if group.k == self.k]

    @property
    def verdict(self) -> str:
        """Return "clear" if every group is, "weak" if there is evidence for some, or "none"."""
        verdicts = {group.verdict for group in self.chosen if group.size >= FEWEST}
        return "none" if verdicts <= {"none"} else "clear" if verdicts == {"clear"} else "weak"

    def columns(self) -> dict[str, np.ndarray]:
        """Return the table that users see, but for its ids."""
        cuts = {f"k{k}": cut + 1 for k, cut in self.cuts.items()}
        return {"group": self.groups + 1, "confidence": self.confidence.round(4), **cuts}
