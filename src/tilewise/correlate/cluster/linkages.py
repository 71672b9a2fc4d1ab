"""The table of linkages. The Snakefile reads it, so it needs no numerical library."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Linkage:
    """This is one of R's linkages in fastcluster's terms.

    For Ward, median and centroid, fastcluster squares the distances it is given and returns roots.
    So does R's ward.D2, but its other three use them as they are: those get `via_roots`.
    """

    fastcluster_code: int
    via_roots: bool = False


LINKAGES = {
    "ward.D": Linkage(4, via_roots=True),
    "ward.D2": Linkage(4),
    "single": Linkage(0),
    "complete": Linkage(1),
    "average": Linkage(2),
    "mcquitty": Linkage(3),
    "median": Linkage(6, via_roots=True),
    "centroid": Linkage(5, via_roots=True),
}
