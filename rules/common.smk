# What every analysis shares: the checked config, and how a job is started.

import json
import os
import sys
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

ROOT = Path(workflow.current_basedir).parent
sys.path.insert(0, str(ROOT / "src"))

from tilewise import fingerprint
from tilewise.config import check_yaml, find_default, resolve
from tilewise.errors import EXPLAINED, PREFIX, InputError, some
from tilewise.machine import memory_limit


def or_exit(function, *arguments):
    try:
        return function(*arguments)
    except InputError as error:
        sys.exit(f"{PREFIX}{error}")


# A default config is read only when none is given, so that its jobs never join a user's.
if not config and not workflow.configfiles:

    configfile: or_exit(find_default)


SOURCE = ", ".join(or_exit(check_yaml, str(path)) for path in workflow.configfiles) or "the config"
JOBS = or_exit(resolve, config, ROOT / "config/config.schema.yaml", SOURCE)


wildcard_constraints:
    name="[^/]+",


def named(choices, name, noun):
    """Look up a name that comes from a target on the command line."""
    if name not in choices:
        sys.exit(f"{PREFIX}{SOURCE} has no {noun} {name!r} there; use one of: {some([*choices])}")
    return choices[name]


# Snakemake notices a changed setting by its records in .snakemake, and trusts any result that it
# has no record of. This file is as old as the records, so as an input it reruns such results.
RECORDS = Path(".snakemake/tilewise-records")
if not RECORDS.exists():
    RECORDS.parent.mkdir(exist_ok=True)
    RECORDS.touch()


def launcher(wildcards, input):
    """The command that runs a script by name.

    Snakemake does not record a param that takes `input`, so moving the install reruns nothing.
    """
    in_conda = DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method
    return ["python" if in_conda else sys.executable, str(ROOT / "scripts")]


def as_arguments(paths):
    """So that no path is taken for an option."""
    return [os.path.join(os.curdir, path) for path in paths]


def memory_for_data():
    """The most that one job can have, less its libraries. A cluster's is known only if given."""
    given = workflow.global_resources.get("mem_mb").value
    limits = [given * 1e6] if given else []
    limits += [memory_limit()] if workflow.local_exec else []
    return min(limits, default=float("inf")) - 2e8


def megabytes(data_bytes, attempt):
    """A memory request: the libraries and the data, and as much again on each retry."""
    return attempt * (400 + int(data_bytes / 1e6))
