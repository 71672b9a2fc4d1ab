"""Groups, correlations, trees, networks and alignments, on data frames or as a workflow.

    import tilewise

    x = tilewise.read_matrix("expression.csv")
    study = tilewise.find_groups(x)
    tree = tilewise.hclust(tilewise.distances(study.prepared, method="spearman"), "ward.D2")

Each name is imported on first use, so that a job or a program pays only for what it calls.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tilewise.library.batches import combat
    from tilewise.library.correlations import cor, distances
    from tilewise.library.groups import GroupedStudy, find_groups, prepare
    from tilewise.library.markers import assign, enrich, find_markers
    from tilewise.library.networks import top_edges
    from tilewise.library.ontologies import match_ontologies
    from tilewise.library.reading import read_matrix
    from tilewise.library.survival import cox, kaplan_meier, log_rank
    from tilewise.library.trees import LabelledTree, hclust
    from tilewise.runtime.errors import InputError
    from tilewise.workflow.launch import run

__version__ = "0.2.0"

_MODULES = {
    "GroupedStudy": "library.groups",
    "InputError": "runtime.errors",
    "LabelledTree": "library.trees",
    "assign": "library.markers",
    "combat": "library.batches",
    "cor": "library.correlations",
    "cox": "library.survival",
    "distances": "library.correlations",
    "enrich": "library.markers",
    "find_groups": "library.groups",
    "find_markers": "library.markers",
    "hclust": "library.trees",
    "kaplan_meier": "library.survival",
    "log_rank": "library.survival",
    "match_ontologies": "library.ontologies",
    "prepare": "library.groups",
    "read_matrix": "library.reading",
    "run": "workflow.launch",
    "top_edges": "library.networks",
}
__all__ = [
    "GroupedStudy",
    "InputError",
    "LabelledTree",
    "assign",
    "combat",
    "cor",
    "cox",
    "distances",
    "enrich",
    "find_groups",
    "find_markers",
    "hclust",
    "kaplan_meier",
    "log_rank",
    "match_ontologies",
    "prepare",
    "read_matrix",
    "run",
    "top_edges",
]

if not TYPE_CHECKING:  # Or a type checker would accept any name.

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'tilewise' has no attribute {name!r}")
        return getattr(import_module(f"tilewise.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
