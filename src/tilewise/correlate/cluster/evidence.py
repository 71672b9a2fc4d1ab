"""The evidence for a cut of a tree. Whether there are groups at all is judged once, for the whole
job, so a cut has support as far as it matches those."""

from dataclasses import dataclass

STABLE, FAIRLY_STABLE = 0.85, 0.6
UNSURE = 0.8  # A member whose confidence is below this
SAME, SIMILAR = 0.8, 0.5  # By the adjusted Rand index


@dataclass(frozen=True)
class CutEvidence:
    k: int
    silhouette: float
    stability: float  # Of the least stable cluster that is more than a few strays
    pac: float
    agreement: float  # With the groups
    support: str


def support(agreement: float, verdict: str) -> str:
    """Return a cut's support, given its agreement with the groups and the verdict on those."""
    if verdict == "none" or agreement < SIMILAR:
        return "none"
    return "strong" if verdict == "clear" and agreement >= SAME else "weak"


def closest(cuts: list[CutEvidence]) -> CutEvidence:
    """Return the cut that best matches the groups. Of equals, it is the coarsest."""
    return max(cuts, key=lambda cut: round(cut.agreement, 4))
