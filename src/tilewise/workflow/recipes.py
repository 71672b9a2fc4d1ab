"""A recipe: the files, settings and code that a result is made from, each by name.

Every rule records its recipe as a param, so Snakemake runs it again when that changes. A recipe
includes those of the steps before it, so that holds even if their outputs have failed or are gone.
Ranks and tiles are the exception. They are named after the values that they come from, so their
recipes hold only their own code, and they outlast any change that leaves those values as they were.
"""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from tilewise.config.location import WORKFLOW
from tilewise.runtime import fingerprint
from tilewise.workflow.freshness import Revision, stamp_of

Recipe = dict[str, str]


def of_files(*paths: str | None) -> Recipe:
    return {f"file {path}": stamp_of(path) for path in paths if path}


def of_reads(revision: Revision) -> Recipe:
    """Take what the user's code has read."""
    return {f"reads {revision.folder.parent.name}": f"{revision.folder.name} {revision.cause}"}


def of_settings(settings: Mapping[str, Any], *keys: str) -> Recipe:
    """Take these of the settings, or all."""
    return {f"setting {key}": json.dumps(settings[key]) for key in keys or settings}


def of_derived(name: str, value: Any) -> Recipe:
    """Take a value that follows from the config, but is none of its keys."""
    return {f"derived {name}": json.dumps(value)}


def of_steps(*steps: str) -> Recipe:
    """Take the code of these scripts, each named as `section/step`."""
    scripts = WORKFLOW / "scripts"
    return {f"code {step}": fingerprint.of_code(scripts / f"{step}.py") for step in steps}


def of_module(module: str) -> Recipe:
    """Take the code of a module that a step imports by name."""
    return {f"code {module}": fingerprint.of_module(module)}


def differences(old: Recipe, new: Recipe) -> Iterator[tuple[bool, str]]:
    """Say in a user's words what has changed, and with each whether those words are vague."""
    for key in (key for key in old.keys() | new.keys() if old.get(key) != new.get(key)):
        kind, _, name = key.partition(" ")
        if key not in old or key not in new or kind == "derived":
            is_new_file = kind == "file" and key in new
            yield True, f"{name} is a new input" if is_new_file else "the job changed"
        elif kind == "reads":
            (before, _, _), (now, _, cause) = old[key].partition(" "), new[key].partition(" ")
            yield False, cause if int(now) >= int(before) else "a change to its files was undone"
        else:
            words = {"file": name, "setting": f"`{name}`", "code": "tilewise's code"}
            yield False, f"{words[kind]} changed"
