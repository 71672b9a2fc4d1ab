"""Ontology files of any syntax. Each reader adds to a `draft.Draft`, and `load` picks one."""
