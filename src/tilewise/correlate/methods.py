"""The table of methods. The Snakefile reads it, so a measure is imported only when it is used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Method:
    """A method is computed by `compare` in the module of its name, under `measures`."""

    label: str
    on_ranks: bool = False
    is_distance: bool = False  # Otherwise a correlation, whose distance is 1 - r
    by_matrix_product: bool = True


METHODS = {
    "euclidean": Method("Euclidean distance", is_distance=True),
    "pearson": Method("Pearson correlation"),
    "spearman": Method("Spearman correlation", on_ranks=True),
    "kendall": Method("Kendall's tau-b", on_ranks=True, by_matrix_product=False),
}


@dataclass(frozen=True)
class Linkage:
    """One of R's linkages in fastcluster's terms.

    For Ward, median and centroid, fastcluster squares the distances it is given and returns roots.
    So does R's ward.D2, but its other three use them as they are: those get `via_roots`.
    """

    fastcluster_name: str
    via_roots: bool = False


LINKAGES = {
    "ward.D": Linkage("ward", via_roots=True),
    "ward.D2": Linkage("ward"),
    "single": Linkage("single"),
    "complete": Linkage("complete"),
    "average": Linkage("average"),
    "mcquitty": Linkage("weighted"),
    "median": Linkage("median", via_roots=True),
    "centroid": Linkage("centroid", via_roots=True),
}
