"""Step 3: one part, or one whole pair, goes through a matcher."""

from pathlib import Path

from tilewise.align.batch import MatcherSettings
from tilewise.align.mappings import write_mappings
from tilewise.align.ontology import Ontology


def match_part(
    source: Path, target: Path, background: list[Path], settings: MatcherSettings, mappings: Path
) -> None:
    """Write the mappings that the matcher proposes. The merge selects among them."""
    sides = Ontology.read(source), Ontology.read(target)
    if settings.matcher == "builtin":  # Each imports only its own matcher.
        from tilewise.align.matcher.builtin import propose

        found = propose(*sides, [Ontology.read(path) for path in background], settings.subsumptions)
    else:
        from tilewise.align.external import run_matcher

        found = run_matcher(*sides, settings, mappings.parent) if all(sides) else []
    write_mappings(mappings, found)
