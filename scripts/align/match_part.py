"""Put one part, or one whole pair, through a matcher."""

import signal
import sys
from pathlib import Path

from tilewise.align.batch import MatcherSettings
from tilewise.align.store import open_ontology, write_mappings
from tilewise.runtime.job import run
from tilewise.runtime.reads.recording import Watch, recorded


def match_part(
    source: Path,
    target: Path,
    background: list[Path],
    settings: MatcherSettings,
    watch: Watch,
    mappings: Path,
) -> None:
    """Write the mappings that the matcher proposes. The merge selects among them."""
    sides = open_ontology(source), open_ontology(target)
    if settings.matcher == "builtin":  # Each imports only its own matcher.
        from tilewise.align.matcher.builtin import propose

        found = propose(*sides, [open_ontology(path) for path in background], settings.subsumptions)
    else:
        from tilewise.align.external import run_matcher

        with recorded(watch):
            found = run_matcher(*sides, settings, mappings.parent) if all(sides) else []
    write_mappings(mappings, found)


if __name__ == "__main__":
    # Unwind when cancelled, so that an external matcher is ended too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
    run(match_part)
