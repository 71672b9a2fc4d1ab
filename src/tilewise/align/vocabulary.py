"""The IRIs that both reading and writing need."""

from tilewise.align import ontology

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
OBO = "http://purl.obolibrary.org/obo/"
OBO_IN_OWL = "http://www.geneontology.org/formats/oboInOwl#"

PART_OF = OBO + "BFO_0000050"
SYNONYMS = {
    ontology.EXACT: OBO_IN_OWL + "hasExactSynonym",
    ontology.RELATED: OBO_IN_OWL + "hasRelatedSynonym",
    ontology.NARROW: OBO_IN_OWL + "hasNarrowSynonym",
    ontology.BROAD: OBO_IN_OWL + "hasBroadSynonym",
}


def expand_obo_id(identifier: str) -> str:
    """Turn an id such as `GO:0005634` into an IRI."""
    prefix, colon, local = identifier.partition(":")
    if local.startswith("//") or prefix == "urn":
        return identifier
    return f"{OBO}{prefix}_{local}" if colon else OBO + identifier
