"""Config files, and the faults that must be caught before YAML becomes values."""

import os
from math import inf
from pathlib import Path
from typing import Any

import yaml

from tilewise.runtime.errors import InputError, clipped

DEFAULT_FILES = ("config.yaml", "config/config.yaml")

_MAX_DEPTH, _MOST_REPEATED = 50, 100_000
_CONVERTED = {
    "timestamp": "a date",
    "int": "a number",
    "float": "a number",
    "bool": "true or false",
}


def find_default() -> str:
    """Return the config to use when none is named."""
    for path in DEFAULT_FILES:
        if os.path.isfile(path):
            return check_yaml(path)
    raise InputError(
        "there is no config.yaml here; write one with `tilewise init`, or give --configfile"
    )


def check_yaml(path: str) -> str:
    """Refuse what Snakemake's reader would report without its place, silently drop, or hang on."""
    try:
        text = Path(path).read_text("utf-8")
        _check_size(path, text)
        top = yaml.compose(text)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; name an existing config file") from None
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise InputError(
            f"{path}: it is not plain text in UTF-8; save it in that encoding"
        ) from None
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"{_place(path, error.problem_mark)}: not valid YAML ({error.problem}); "
            "indent with spaces, and put quotes around text with *, { or :"
        ) from None
    if not isinstance(top, yaml.MappingNode):
        raise InputError(f"{path}: there are no jobs in it; `tilewise init` writes an example")
    _check_node(path, top)
    try:
        yaml.constructor.SafeConstructor().construct_document(top)
    except yaml.MarkedYAMLError as error:
        raise InputError(
            f"{_place(path, error.problem_mark)}: YAML can make no value of it ({error.problem}); "
            "put quotes around text that starts with a sign"
        ) from None
    return path


def _check_size(path: str, text: str) -> None:
    """An alias repeats all that it stands for, so a few lines can stand for billions of values.
    This goes by the parser's events, which takes neither recursion nor any expansion."""
    anchored: dict[str | None, tuple[float, float]] = {}  # Each one's size and depth
    unfinished: list[tuple[str | None, float, float]] = [(None, 0, 0)]
    repeated = 0.0
    for event in yaml.parse(text):
        anchor, size, depth = None, 0.0, 0.0
        if isinstance(event, yaml.CollectionStartEvent):
            anchored[event.anchor] = inf, 0  # Until it ends, an alias of it would hold itself.
            unfinished.append((event.anchor, 1, 0))
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, size, depth = unfinished.pop()
            anchored[anchor] = size, (depth := depth + 1)
        elif isinstance(event, yaml.ScalarEvent):
            anchored[event.anchor] = (size := 1 + len(event.value) // 100), 0
        elif isinstance(event, yaml.AliasEvent):
            size, depth = anchored.get(event.anchor, (0, 0))
            repeated += size
        anchor, held, deepest = unfinished[-1]
        unfinished[-1] = anchor, held + size, max(deepest, depth)
        if repeated > _MOST_REPEATED:
            raise InputError(
                f"{_place(path, event.start_mark)}: its aliases stand for over {_MOST_REPEATED:,} "
                "values; do not put aliases within what other aliases repeat"
            )
        if len(unfinished) - 1 + depth > _MAX_DEPTH:
            raise InputError(
                f"{_place(path, event.start_mark)}: it nests more than {_MAX_DEPTH} deep, and no "
                "setting does; check its brackets and indentation"
            )


def _check_node(path: str, node: yaml.Node) -> None:
    if isinstance(node, yaml.ScalarNode):
        _check_scalar(_place(path, node.start_mark), node)
    for item in node.value if isinstance(node, yaml.SequenceNode) else []:
        _check_node(path, item)
    seen = set()
    for key, value in node.value if isinstance(node, yaml.MappingNode) else []:
        if (name := str(key.value)) in seen:
            raise InputError(
                f"{_place(path, key.start_mark)}: {name!r} is given twice; remove or rename one"
            )
        seen.add(name)
        _check_node(path, key)
        _check_node(path, value)


def _check_scalar(place: str, node: yaml.ScalarNode) -> None:
    kind, value = node.tag.rpartition(":")[2], clipped(node.value, 60)
    if kind == "int" and ":" in node.value:
        raise InputError(
            f"{place}: YAML takes {value} for a number in base 60; put quotes around it"
        )
    if kind in _CONVERTED:
        try:
            yaml.constructor.SafeConstructor().construct_object(node)
        except (ValueError, LookupError, AttributeError):  # As each of its constructors fails
            raise InputError(
                f"{place}: YAML takes {value} for {_CONVERTED[kind]}, which it cannot be; "
                "correct it, or put quotes around it"
            ) from None


def _place(path: str, mark: Any) -> str:
    return f"{path}, line {mark.line + 1}" if mark else path
