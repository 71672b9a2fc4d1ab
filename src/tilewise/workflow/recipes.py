"""A recipe: the files, settings and code that a result is made from, each by name.

Every rule records its recipe as a param, so Snakemake runs it again when that changes. A recipe
includes those of the steps before it, so that holds even if their outputs have failed or are gone.
Ranks and tiles are the exception. They are named after the values that they come from, so their
recipes hold only their own code, and they outlast any change that leaves those values as they were.
"""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from tilewise.config.location import WORKFLOW
from tilewise.runtime import fingerprint

Recipe = dict[str, str]


def of_files(*paths: str | None) -> Recipe:
    return {f"file {path}": _stamp(path) for path in paths if path}


def of_settings(settings: Mapping[str, Any], *keys: str) -> Recipe:
    """Take these of the settings, or all."""
    return {f"setting {key}": json.dumps(settings[key]) for key in keys or settings}


def of_steps(*steps: str) -> Recipe:
    """Take the code of these scripts, each named as `section/step`."""
    scripts = WORKFLOW / "scripts"
    return {f"code {step}": fingerprint.of_code(scripts / f"{step}.py") for step in steps}


def of_module(module: str) -> Recipe:
    """Take the code of a module that a step imports by name."""
    return {f"code {module}": fingerprint.of_module(module)}


@cache
def _stamp(path: str) -> str:
    """Return a file's stamp as the run found it, lest a later change pass for what was read."""
    return fingerprint.of_file(path)
