"""The built-in matcher: one configuration for every field, and no network.

Entities with equal names (`equal`), or joined by a cross-reference or a `background` ontology, are
the first candidates, and the surest of those are the *anchors*. Entities without an anchor look up
`similar` names in an index of words, helped by a `thesaurus` learnt from the two ontologies. The
anchors then judge every candidate by its place in the hierarchies (`structure`): the less alike two
names are, the more their surroundings have to agree. No step looks at all pairs.
"""
