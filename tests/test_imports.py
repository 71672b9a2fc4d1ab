"""Imports flow one way: down the three layers, from a section to what is shared, in no circle."""

import ast
import re
from graphlib import TopologicalSorter

from helpers import ROOT
from tilewise.runtime.fingerprint import EXEMPT, dependencies

SECTIONS = {"correlate", "align", "tables", "optimize"}
FILES = [*ROOT.glob("src/**/*.py"), *ROOT.glob("scripts/*/*.py")]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts)
    .removeprefix("src.")
    .removesuffix(".__init__"): path
    for path in FILES
}

# Whatever is in neither list is a step, or reads or writes files for one.
WORKFLOW = ["__main__", "cli", "config", "workflow"]
SCIENCE = [
    *(f"library.{name}" for name in ("arguments", "correlations", "networks", "trees")),
    *(f"library.{name}" for name in ("batches", "groups", "samples")),
    "correlate.groups",
    *(f"correlate.{name}" for name in ("prepare", "measures", "cluster", "interpret", "network")),
    *(f"align.{name}" for name in ("matcher", "clean", "partition", "hierarchy", "ontology")),
    *(f"optimize.{name}" for name in ("algorithms", "spaces", "quality", "settings")),
    *(f"tables.{name}" for name in ("moments", "least_squares", "learners")),
    *("correlate.arithmetic", "align.mappings", "align.words", "align.vocabulary"),
]


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in MODULES else node.module for name in names)


IMPORTS = {module: set(imported(path)) for module, path in MODULES.items()}


def within(module, packages):
    return any(f"{module}.".startswith(f"tilewise.{package}.") for package in packages)


def layer(module):
    if within(module, ["runtime"]) or module == "tilewise":
        return 0
    return 1 if within(module, SCIENCE) else 3 if within(module, WORKFLOW) else 2


def section(module):
    return next(iter(SECTIONS.intersection(module.split(".")[1:2])), None)


def users_of(library):
    return {
        m for m, others in IMPORTS.items() if any(f"{o}.".startswith(f"{library}.") for o in others)
    }


# The package itself only names its public functions, and imports each on first use.
OWN = {m: others & MODULES.keys() if m != "tilewise" else set() for m, others in IMPORTS.items()}


def test_each_layer_calls_only_downward():
    assert [(m, other) for m in OWN for other in OWN[m] if layer(other) > layer(m)] == []
    assert all(any(within(module, [name]) for module in MODULES) for name in SCIENCE + WORKFLOW)


def test_the_science_touches_no_file():
    for module in (m for m in MODULES if layer(m) == 1):
        assert not IMPORTS[module] & {"os", "shutil", "tempfile", "pyarrow.parquet"}, module
        assert not re.search(r"\bopen\(|\.(read|write)_(text|bytes)", MODULES[module].read_text())


def test_no_step_imports_another_and_no_report_a_statistical_library():
    assert not users_of("scripts")
    assert not [m for m in users_of("scipy") if within(m, ["correlate.report", "report"])]


def test_a_section_imports_no_other_and_what_they_share_imports_none():
    crossings = {
        (module, section(other))
        for module in OWN
        for other in OWN[module]
        if layer(module) < 3 and not within(module, ["library"])
        if section(other) not in (None, section(module))
    }
    assert crossings == {("scripts.optimize.prepare_panel", "correlate")}


def test_there_is_no_circle():
    assert len(list(TopologicalSorter(OWN).static_order())) == len(MODULES)


def test_one_module_each_touches_the_internals_of_snakemake_and_numba():
    assert users_of("snakemake") == {"tilewise.workflow.internals"}
    assert users_of("numba.core") == {"tilewise.runtime.compiling"}
    pins = (ROOT / "pyproject.toml").read_text()
    assert all(re.search(rf'"{name}>=[\d.]+,<', pins) for name in ("snakemake", "numba"))


def test_rules_files_hold_only_rules():
    for path in ROOT.glob("rules/**/*.smk"):
        assert not re.search(r"\b(def|lambda|import)\b|workflow\.", path.read_text()), path


def test_a_steps_code_is_all_that_it_imports():
    """The pattern that the Snakefile uses finds at least what Python's parser does."""
    for module, path in MODULES.items():
        assert {MODULES[other] for other in OWN[module] - EXEMPT} <= dependencies(path), module
