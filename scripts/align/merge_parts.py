"""Make one alignment of the parts' mappings, and write it in both standard formats."""

import json
from pathlib import Path
from uuid import NAMESPACE_URL, uuid5

from tilewise.align.alignment_format import write_alignment
from tilewise.align.batch import Pair
from tilewise.align.clean.rules import clean
from tilewise.align.sssom import write_sssom
from tilewise.align.store import open_ontology, read_mappings
from tilewise.io.tsv import escape_formula, write_tsv
from tilewise.runtime.job import run

_REMOVED_COLUMNS = [
    *("source", "source_label", "relation", "target", "target_label", "confidence"),
    *("rule", "reason", "kept_source", "kept_relation", "kept_target", "kept_confidence"),
]


def merge_parts(
    pair: Pair,
    source: Path,
    target: Path,
    parts: list[Path],
    rdf: Path,
    sssom: Path,
    removed: Path,
    outcome: Path,
) -> None:
    """Clean and write the mappings in the files `parts`. `outcome` is for the summary."""
    sides = open_ontology(source), open_ontology(target)
    kept, removals = clean((mapping for file in parts for mapping in read_mappings(file)), *sides)
    left, right = (side.labels() for side in sides)

    iris = [
        side.iri or f"urn:tilewise:{role}"
        for side, role in zip(sides, ["source", "target"], strict=True)
    ]
    write_alignment(rdf, kept, *iris)
    write_sssom(sssom, kept, (left, right), str(uuid5(NAMESPACE_URL, json.dumps(kept))))
    rows = (
        (
            *(
                m.source,
                escape_formula(left[m.source]),
                m.relation,
                m.target,
                escape_formula(right[m.target]),
            ),
            *(m.confidence, removal.rule, removal.reason),
            *((k.source, k.relation, k.target, k.confidence) if k else [""] * 4),
        )
        for removal in removals
        for m, k in [(removal.mapping, removal.in_favour_of)]
    )
    write_tsv(removed, _REMOVED_COLUMNS, rows)
    facts = {
        "pair": pair.name,
        "source": pair.source,
        "target": pair.target,
        "reference": pair.reference,
        "source_entities": len(left),
        "target_entities": len(right),
        "parts": len(parts),
        "removed": len(removals),
        "skipped_imports": sorted({iri for side in sides for iri in side.skipped_imports}),
        "mappings": len(kept),
        "rows": [(*m, left[m.source], right[m.target]) for m in kept],
    }
    outcome.write_text(json.dumps(facts))


if __name__ == "__main__":
    run(merge_parts)
