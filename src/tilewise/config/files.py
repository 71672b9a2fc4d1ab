"""Config files, and the faults that must be caught before YAML becomes values."""

import os
from pathlib import Path

import yaml

from tilewise.runtime.errors import InputError

DEFAULT_FILES = ("config.yaml", "config/config.yaml")


def find_default() -> str:
    """Return the config to use when none is named."""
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
