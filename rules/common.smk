# What every analysis shares: the checked config, and how a job is started.

import json
import os
import pickle
import shutil
import sys
from collections import namedtuple
from functools import cache
from pathlib import Path

from snakemake.settings.types import DeploymentMethod

ROOT = Path(workflow.current_basedir).parent
sys.path.insert(0, str(ROOT / "src"))

from tilewise import fingerprint
from tilewise.config import check_yaml, find_default, resolve
from tilewise.errors import EXPLAINED, PREFIX, InputError, counted, some


def or_exit(function, *arguments):
    try:
        return function(*arguments)
    except InputError as error:
        sys.exit(f"{PREFIX}{error}")


def frozen(name, compute):
    """What the run found at its start. Each job on a cluster parses the workflow again, by which
    time the config may have been edited, so it takes the value from a file of the run's."""
    variable = f"TILEWISE_{name}_{workflow.modifier.namespace or ''}"
    if not workflow.is_main_process and variable in os.environ:
        return pickle.loads(Path(".snakemake/tilewise", os.environ[variable]).read_bytes())
    value = compute()
    content = pickle.dumps(value)
    os.environ[variable] = fingerprint.of_text(content.hex())
    path = Path(".snakemake/tilewise", os.environ[variable])
    if not (path.exists() and path.read_bytes() == content):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return value


# A default config is read only when none is given, so that its jobs never join a user's.
if not config and not workflow.configfiles:

    configfile: or_exit(find_default)


SOURCE = ", ".join(or_exit(check_yaml, str(path)) for path in workflow.configfiles) or "the config"
JOBS = frozen("JOBS", lambda: or_exit(resolve, config, ROOT / "config/config.schema.yaml", SOURCE))


wildcard_constraints:
    section="correlate|align|tables|optimize",
    name="[^/]+",


def named(choices, name, noun):
    """Look up a name that comes from a target on the command line."""
    if name not in choices:
        sys.exit(f"{PREFIX}{SOURCE} has no {noun} {name!r} there; use one of: {some([*choices])}")
    return choices[name]


# Snakemake notices a changed setting by its records in .snakemake, and trusts any result that it
# has no record of. This file is as old as the records, so as an input it reruns such results.
RECORDS = Path(".snakemake/metadata/tilewise")
if not RECORDS.exists():
    for folder in "incomplete", "metadata":  # The second alone would pass for an old layout.
        Path(".snakemake", folder).mkdir(parents=True, exist_ok=True)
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


@cache
def stamp(path):
    """As the run found it: a file that changes meanwhile must not pass for the one that was read."""
    return f"{path} {fingerprint.of_file(path)}"


def stamps(paths):
    return " ".join(stamp(path) for path in paths if path)


def shown(path, section):
    """An output that `--report` includes."""
    return report(str(path), category=section, subcategory="{name}")


# Each section enters two functions of a job's name, for the results that it makes by default and
# for the files that it reads. In return its jobs get their targets and their provenance.
Section = namedtuple("Section", ["results", "files"])
SECTIONS = {}


def all_results():
    return [
        [
            SECTIONS[section].results(name),
            expand(rules.write_provenance.output, section=section, name=name),
        ]
        for section, jobs in JOBS.items()
        for name in jobs
    ]


def any_job(wildcards):
    return named(JOBS.get(wildcards.section, {}), wildcards.name, "job")


def job_files(wildcards):
    any_job(wildcards)
    return [*dict.fromkeys(filter(None, SECTIONS[wildcards.section].files(wildcards.name)))]


def job_origin(wildcards):
    parts = (
        stamps(job_files(wildcards)),
        any_job(wildcards),
        fingerprint.of_source(wildcards.section),
    )
    return fingerprint.of_text(json.dumps(parts))
