"""Imports flow one way: from a section to what the sections share, and never in a circle."""

import ast
from graphlib import TopologicalSorter

from helpers import ROOT

SOURCE = ROOT / "src"
SECTIONS = {"correlate", "align", "tables", "optimize"}
# The gene-panel problem reads the blocks of a `correlate` job.
ALLOWED = {("tilewise.optimize.problems.panel", "correlate")}

MODULES = {
    ".".join(path.relative_to(SOURCE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in SOURCE.rglob("*.py")
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


IMPORTS = {module: set(imported(path)) for module, path in MODULES.items()}


def section(module):
    return next(iter(SECTIONS.intersection(module.split(".")[1:2])), None)


def test_no_module_imports_a_section_other_than_its_own():
    crossings = {
        (module, section(other))
        for module, others in IMPORTS.items()
        for other in others & MODULES.keys()
        if section(other) not in (None, section(module))
    }
    assert crossings == ALLOWED


def test_there_is_no_circle():
    own = {module: others & MODULES.keys() for module, others in IMPORTS.items()}
    assert len(list(TopologicalSorter(own).static_order())) == len(MODULES)


def test_only_the_command_knows_of_snakemake():
    users = {m for m, others in IMPORTS.items() if any(o.startswith("snakemake") for o in others)}
    assert users == {"tilewise.cli"}
