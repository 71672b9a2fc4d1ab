"""From a batch of ontologies to one cleaned alignment for each pair.

    load, once per ontology -> partition -> match, once per part -> merge -> summary

`read` turns any syntax into an `ontology.Ontology`. `matcher` is the built-in matcher, and
`external` runs any other. Matchers only propose: `clean` selects and repairs the merged mappings.
"""
