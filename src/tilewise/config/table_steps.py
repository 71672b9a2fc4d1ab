"""The steps of a `tables` job, each of which has a schema of its own."""

from collections.abc import Mapping
from typing import Any

from tilewise.config.schema import load_schema, resolve_part
from tilewise.runtime import user_code
from tilewise.runtime.errors import InputError
from tilewise.tables.plan import Source, TableJob, functions_of


def make_plan(name: str, job: Mapping[str, Any], source: str) -> TableJob:
    """Check a job's steps, and fill in their defaults. `source` names the config in messages."""
    kinds, steps = load_schema()["$defs"]["steps"], []
    for number, given in enumerate(job["steps"], 1):
        place = f"{source}, at tables.{name}, step {number}"
        given = {given: None} if isinstance(given, str) else given
        if len(given) != 1:
            raise InputError(
                f"{place}: found {len(given)} keys, {', '.join(given)}; start each step with a "
                "dash, indent its settings, and put quotes around an expression with commas"
            )
        ((kind, settings),) = given.items()
        resolve_part(kind, {"enum": [*kinds]}, place)
        schema, place = kinds[kind], f"{place} ({kind})"
        if "shortFor" in schema and not isinstance(settings, dict | None):
            settings = {schema["shortFor"]: settings}
        elif "mappingFor" in schema:
            if isinstance(settings, dict) and None in settings.values():
                raise InputError(
                    f"{place}: {next(k for k, v in settings.items() if v is None)!r} has no value; "
                    "YAML splits {...} at commas, so give each column a line of its own"
                )
            settings = {schema["mappingFor"]: settings}
        steps.append({"step": kind, "number": number} | resolve_part(settings or {}, schema, place))
        for function in functions_of(steps[-1]):
            user_code.check(function, place)
    return TableJob(name, Source.of(job["input"], job), steps)
