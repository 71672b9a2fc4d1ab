"""Check a config against its schema, and fill in the defaults."""

import os
import re
from collections.abc import Mapping
from dataclasses import fields
from functools import cache
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from tilewise.config.location import WORKFLOW
from tilewise.correlate.measures import CORRELATIONS, MEASURES
from tilewise.correlate.read.settings import ReadSettings
from tilewise.runtime.errors import InputError, suggestion
from tilewise.runtime.paths import existing_file, existing_files, workflow_input

Schema = Mapping[str, Any]

_TYPES = {
    "object": "a set of `key: value` lines, indented",
    "array": "a list, such as [a, b]",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "one piece of text",
}


@cache
def load_schema() -> Schema:
    """Read the schema, and fill in the methods and the settings for reading another cohort."""
    text = (WORKFLOW / "config/config.schema.yaml").read_bytes()
    schema = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    job = schema["properties"]["correlate"]["additionalProperties"]
    job["properties"]["methods"]["items"]["enum"] = [*MEASURES]
    refused = job["then"]["properties"]["methods"]["items"]
    refused["not"] = {"enum": [name for name in MEASURES if name not in CORRELATIONS]}
    refused["description"] += f"; use one of {', '.join(CORRELATIONS)}"
    reading = {field.name: job["properties"][field.name] for field in fields(ReadSettings)}
    job["properties"]["assign"]["additionalProperties"]["properties"] |= reading
    return schema


def resolve(config: Mapping[str, Any], source: str) -> dict[str, Any]:
    """Return the checked config with every default in place. `source` names it in messages."""
    schema = load_schema()
    resolved: dict[str, Any] = _completed(config, schema)
    errors = Draft202012Validator(schema).iter_errors(resolved)
    # A misspelt key also shows as a missing one, and is the more useful of the two.
    if error := min(errors, key=lambda e: e.validator != "additionalProperties", default=None):
        place = ".".join(key for key in error.absolute_path if isinstance(key, str))
        raise InputError(f"{source}{place and f', at {place}'}: {_explain(error)}")
    if not any(resolved.values()):
        raise InputError(f"{source}: there are no jobs in it; `tilewise init` writes an example")
    return _with_files(resolved, schema, source, [])


def resolve_part(value: Any, schema: Schema, place: str) -> Any:
    """Do as `resolve` does, for a part of a config that has a schema of its own."""
    resolved = _completed(value, schema)
    errors = Draft202012Validator(schema).iter_errors(resolved)
    if error := min(errors, key=lambda e: e.validator != "additionalProperties", default=None):
        keys = "".join(f", {key}" for key in error.absolute_path if isinstance(key, str))
        raise InputError(f"{place}{keys}: {_explain(error)}")
    return _with_files(resolved, schema, place, [])


def _child(schema: Schema, key: str) -> Schema:
    return schema.get("properties", {}).get(key) or schema.get("additionalProperties") or {}


def _completed(value: Any, schema: Schema) -> Any:
    """Add the defaults, and make exact what YAML leaves loose: `2024` as a name is text, `"3"` is
    a whole number, a single item stands for a list of one, and bare text for a main key."""
    if "shortFor" in schema and isinstance(value, str):
        value = {schema["shortFor"]: value}
    if isinstance(value, Mapping):
        known = schema.get("properties", {})
        defaults = {key: about["default"] for key, about in known.items() if "default" in about}
        for key, about in known.items():
            for other, default in about.get("defaultWith", {}).items():
                defaults |= {key: default} if value.get(other) is not None else {}
        given = {
            str(key): item for key, item in value.items() if item is not None or key not in defaults
        }
        return {
            key: _completed(item, _child(schema, key)) for key, item in (defaults | given).items()
        }
    if schema.get("type") == "array":
        return [
            _completed(item, schema["items"])
            for item in (value if isinstance(value, list) else [value])
        ]
    if schema.get("type") in ("string", ["string", "null"]) and type(value) is int:
        return str(value)
    if "integer" in schema.get("type", "") and re.fullmatch(r"\d+(\.0)?", str(value)):
        return int(float(value))
    return value


def _explain(error: ValidationError) -> str:
    schema: Any = error.schema
    value: Any = error.instance
    rule: Any = error.validator_value
    match error.validator:
        case "additionalProperties":
            unknown = next(key for key in value if key not in schema["properties"])
            return f"unknown key {unknown!r}; {suggestion(unknown, list(schema['properties']))}"
        case "required":
            return f"the key {next(key for key in rule if key not in value)!r} is missing; add it"
        case "enum" if rule == ["auto"]:
            return f"{value!r} is not allowed; use auto or a whole number"
        case "enum":
            return f"{value!r} is not allowed; {suggestion(str(value), rule)}"
        case "type":
            expected = _TYPES[rule if isinstance(rule, str) else rule[0]]
            return f"expected {expected}, but found {value!r}"
        case "not":
            return str(schema["description"])
        case "pattern":
            return f"{value!r} is not allowed; use {schema['description']}"
        case _:
            return error.message


def _with_files(value: Any, schema: Schema, source: str, keys: list[str]) -> Any:
    if isinstance(value, dict):
        return {k: _with_files(v, _child(schema, k), source, [*keys, k]) for k, v in value.items()}
    if isinstance(value, list):
        return [_with_files(item, schema.get("items", {}), source, keys) for item in value]
    if value is not None and schema.get("format") == "file":
        return workflow_input(value, f"{source}, at {'.'.join(keys)}")
    if value is not None and schema.get("format") == "files":
        return existing_files(value, f"{source}, at {'.'.join(keys)}")
    if schema.get("format") == "path":
        is_folder = os.path.isdir(folder := os.path.expanduser(value))
        return folder if is_folder else existing_file(value, f"{source}, at {'.'.join(keys)}")
    return value
