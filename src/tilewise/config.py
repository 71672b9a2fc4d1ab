"""Check a config against its schema, and fill in the defaults."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator, ValidationError

from tilewise.errors import InputError, nearest

DEFAULT_FILES = ("config.yaml", "config/config.yaml")

Schema = Mapping[str, Any]

_TYPES = {
    "object": "a set of `key: value` lines, indented",
    "array": "a list, such as [a, b]",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "string": "one piece of text",
}


def find_default() -> str:
    """The config to use when none is named."""
    for path in DEFAULT_FILES:
        if os.path.isfile(path):
            return check_yaml(path)
    raise InputError(
        "there is no config.yaml here; write one with `tilewise init`, or give --configfile"
    )


def check_yaml(path: str) -> str:
    """Refuse what Snakemake's reader would report without its place, or silently drop."""
    try:
        top = yaml.compose(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; name an existing config file") from None
    except yaml.YAMLError as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        raise InputError(
            f"{path}{f', line {mark.line + 1}' if mark else ''}: not valid YAML ({problem}); "
            "indent with spaces, and put quotes around text with *, { or :"
        ) from None
    if not isinstance(top, yaml.MappingNode):
        raise InputError(f"{path}: there are no jobs in it; `tilewise init` writes an example")
    nodes: list[yaml.Node] = [top]
    for node in nodes:
        if isinstance(node, yaml.SequenceNode):
            nodes += [item for item in node.value if item not in nodes]
        elif node.tag.endswith(":int") and ":" in node.value:
            raise InputError(
                f"{path}, line {node.start_mark.line + 1}: YAML takes {node.value} for a number "
                "in base 60; put quotes around it"
            )
        seen = set()
        for key, value in node.value if isinstance(node, yaml.MappingNode) else []:
            if (name := str(key.value)) in seen:
                line = key.start_mark.line + 1
                raise InputError(
                    f"{path}, line {line}: {name!r} is given twice; remove or rename one"
                )
            seen.add(name)
            nodes += [value] if value not in nodes else []
    return path


def resolve(config: Mapping[str, Any], schema_file: Path, source: str) -> dict[str, Any]:
    """The checked config with every default in place. `source` names it in messages."""
    schema = yaml.load(schema_file.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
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
    """Like `resolve`, for a part of a config that has a schema of its own."""
    resolved = _completed(value, schema)
    errors = Draft202012Validator(schema).iter_errors(resolved)
    if error := min(errors, key=lambda e: e.validator != "additionalProperties", default=None):
        keys = "".join(f", {key}" for key in error.absolute_path if isinstance(key, str))
        raise InputError(f"{place}{keys}: {_explain(error)}")
    return _with_files(resolved, schema, place, [])


def _child(schema: Schema, key: str) -> Schema:
    return schema.get("properties", {}).get(key) or schema.get("additionalProperties") or {}


def _completed(value: Any, schema: Schema) -> Any:
    """With defaults, and with what YAML leaves loose made exact: `2024` as a name is text, `"3"` is
    a whole number, and a single item stands for a list of one."""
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
            return f"unknown key {unknown!r}; {_suggest(unknown, list(schema['properties']))}"
        case "required":
            return f"the key {next(key for key in rule if key not in value)!r} is missing; add it"
        case "enum" if rule == ["auto"]:
            return f"{value!r} is not allowed; use auto or a whole number"
        case "enum":
            return f"{value!r} is not allowed; {_suggest(str(value), rule)}"
        case "type":
            expected = _TYPES[rule if isinstance(rule, str) else rule[0]]
            return f"expected {expected}, but found {value!r}"
        case "not":
            return str(schema["description"])
        case "pattern":
            return f"{value!r} is not allowed; use {schema['description']}"
        case _:
            return error.message


def _suggest(word: str, choices: list[str]) -> str:
    match = nearest(word, choices)
    return f"did you mean {match!r}?" if match else f"use one of {', '.join(map(repr, choices))}"


def _with_files(value: Any, schema: Schema, source: str, keys: list[str]) -> Any:
    if isinstance(value, dict):
        return {k: _with_files(v, _child(schema, k), source, [*keys, k]) for k, v in value.items()}
    if isinstance(value, list):
        return [_with_files(item, schema.get("items", {}), source, keys) for item in value]
    if value is not None and schema.get("format") == "file":
        return existing_file(value, f"{source}, at {'.'.join(keys)}")
    return value


def existing_file(name: str, place: str) -> str:
    """The path, with `~` expanded."""
    path = Path(os.path.expanduser(name))
    if not path.is_file():
        match = nearest(path.name, os.listdir(path.parent) if path.parent.is_dir() else [])
        remedy = f"paths are relative to {Path.cwd()}"
        if path.is_dir():
            remedy = "that is a folder, so name the files in it"
        elif match and (path.parent / match).is_file():
            remedy = f"did you mean {str(path.parent / match)!r}?"
        raise InputError(f"{place}: there is no file {name!r}; {remedy}")
    if "{" in str(path) or "}" in str(path):  # Snakemake would take them for a wildcard.
        raise InputError(f"{place}: a path cannot hold braces; rename or link {name!r}")
    return str(path)
