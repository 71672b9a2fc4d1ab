"""Write the tables of config/README.md from the schema: `make docs`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tilewise.config.schema import load_schema

CONFIG = Path(__file__).parents[1] / "config"
START, END = "<!-- From the schema, by `make docs` -->\n", "<!-- End -->\n"

Schema = dict[str, Any]

_KINDS = {
    "integer": "whole number",
    "number": "number",
    "boolean": "true or false",
    "object": "keys",
    "array": "list",
}


def shown(value: object) -> str:
    if isinstance(value, list):
        return f"`[{', '.join(map(str, value))}]`" if value else ""
    if value is None or value == {}:
        return ""
    text = value if isinstance(value, str) and value[0].isalpha() else None
    return f"`{text or json.dumps(value)}`".replace("|", "\\|")


def takes(key: Schema) -> str:
    if choices := key.get("enum"):
        return ", ".join(filter(None, map(shown, choices)))
    if key.get("type") == "array":
        return f"list: {takes(key['items'])}"
    kinds = key.get("type", [])
    kinds = [kind for kind in ([kinds] if isinstance(kinds, str) else kinds) if kind != "null"]
    is_auto = key.get("then") == {"enum": ["auto"]}
    words = {**_KINDS, "string": "`auto`" if is_auto else key.get("format", "text")}
    most = f" up to {key['maximum']:,}" if key.get("maximum", 1e9) < 1e9 else ""
    return " or ".join(words[kind] + most * (kind in ("integer", "number")) for kind in kinds)


def rows(keys: Schema, prefix: str = "") -> Iterator[str]:
    for name, key in keys.get("properties", {}).items():
        default = "required" if name in keys.get("required", []) else shown(key.get("default"))
        meaning = key["description"][0].upper() + key["description"][1:].rstrip(".") + "."
        yield f"| `{prefix}{name}` | {takes(key)} | {default} | {meaning} |"
        yield from rows(key, f"{prefix}{name}.")


def step_rows(steps: Schema) -> Iterator[str]:
    """Steps with the same settings share a row."""
    names: dict[str, list[str]] = {}
    for name, step in steps.items():
        settings = [
            f"`{key}`" + (f" ({default})" if (default := shown(about.get("default"))) else "")
            for key, about in step["properties"].items()
        ]
        text = "your own names" if "mappingFor" in step else ", ".join(settings)
        names.setdefault(f"{text} | {shown(step.get('shortFor'))}", []).append(f"`{name}`")
    return (f"| {', '.join(alike)} | {cells} |" for cells, alike in names.items())


def reference(schema: Schema) -> str:
    lines = []
    for name, section in schema["properties"].items():
        lines += ["", f"## {name}", "", section["description"], ""]
        lines += ["| Key | Takes | Default | Meaning |", "|---|---|---|---|"]
        lines += rows(section["additionalProperties"])
        if name == "tables":
            lines += ["", "| Step | Settings (default) | A bare value sets |", "|---|---|---|"]
            lines += step_rows(schema["$defs"]["steps"])
    return "\n".join([*lines, "", ""])


def page() -> str:
    before, _, rest = (CONFIG / "README.md").read_text().partition(START)
    return before + START + reference(load_schema()) + END + rest.partition(END)[2]


if __name__ == "__main__":
    (CONFIG / "README.md").write_text(page())
