"""Users' names and texts in SQL."""

import re

ROW = '"#row"'  # The helper column that remembers the order of rows


def identifier(name: str) -> str:
    """SQL would take `x` and `X` for one name, so the places of the capitals are spelled out.

    No other name has a `#` with such a tail, so helper columns start with one.
    """
    capitals = sum(1 << i for i, letter in enumerate(name) if letter != letter.lower())
    tail = f"#{capitals:x}#" if capitals or "#" in name or not name else ""
    return '"' + name.replace('"', '""') + tail + '"'


def identifiers(names: list[str] | tuple[str, ...]) -> str:
    return ", ".join(map(identifier, names))


def readable(message: str) -> str:
    return re.sub(r"#[0-9a-f]+#", "", message)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def numbered(query: str) -> str:
    """Every step's query gives its rows in order, so counting them is enough."""
    return f"SELECT *, row_number() OVER () AS {ROW} FROM ({query})"
