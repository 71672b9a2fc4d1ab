"""The evidence for a cut, and the rule that turns it into a suggestion."""

from dataclasses import dataclass, replace

FEWEST = 6  # Members, for a cut to be assessed
UNLIKELY = 0.02  # Below the usual 0.05, as a page leads with the best of several trees
STABLE, FAIRLY_STABLE = 0.85, 0.6
DISTINCT, FAIRLY_DISTINCT = 0.35, 0.75
UNSURE = 0.8  # A member whose confidence is below this
SUPPORT = ("none", "weak", "strong")


@dataclass(frozen=True)
class Evidence:
    k: int
    groups: int  # The clusters that are more than a few stray members
    silhouette: float
    explained: float  # The share of variation that lies between clusters
    reference_mean: float
    reference_low: float
    reference_high: float
    p_value: float
    stability: float  # Of the least stable group
    blending: float
    pac: float

    @property
    def gain(self) -> float:
        return self.explained - self.reference_mean

    @property
    def support(self) -> str:
        if self.doubt:
            return "none"
        is_clear = self.stability >= STABLE and self.blending <= DISTINCT
        return "strong" if is_clear else "weak"

    @property
    def only_overlaps(self) -> bool:
        """Tell whether it has all that support takes, but for gaps between the clusters."""
        return bool(self.doubt) and not replace(self, blending=0).doubt

    @property
    def doubt(self) -> str:
        """Say why the cut has no support, if it has none."""
        holds = {
            "it only splits off a few strays": self.groups > 1,
            "data without groups split as well": self.p_value <= UNLIKELY,
            "the clusters change on resampling": self.stability >= FAIRLY_STABLE,
            "the clusters run into each other": self.blending <= FAIRLY_DISTINCT,
        }
        return next((doubt for doubt, is_met in holds.items() if not is_met), "")


def suggest(cuts: list[Evidence]) -> Evidence:
    """Choose, of the best supported cuts, the one that most exceeds the null model. If none has
    support, the nearest to it stands in, or else the coarsest, to have something to show.
    """
    best = max(cuts, key=lambda cut: (SUPPORT.index(cut.support), cut.gain))
    if best.support == "none":
        orderly = [cut for cut in cuts if cut.groups > 1 and cut.p_value <= UNLIKELY]
        return max(orderly, key=lambda cut: (cut.only_overlaps, cut.stability), default=cuts[0])
    # A finer cut that only splits off strays adds nothing.
    return next(cut for cut in cuts if (cut.support, cut.groups) == (best.support, best.groups))
