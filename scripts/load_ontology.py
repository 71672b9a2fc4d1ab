import lean  # noqa: F401

from tilewise.align.read.load import load_ontology
from tilewise.job import run

run(load_ontology)
