"""Ontology files of any syntax. Each reader adds to a `builder.Builder`, and `load` picks one."""
