"""Where R's arithmetic differs from DuckDB's: the binding of powers, and NaN in comparisons.

Both work on the items within one pair of brackets, each inner pair being one item. Patterns are
matched against their shape, which has a letter for each.
"""

import re

_LETTERS = {
    "-": "-",
    "^": "^ **",
    "+": "+ * / // %",
    ".": ". ::",
    "c": "< > <= >= = == != <> between is",
    "i": "in",
    "b": ", and or not case when then else end where",
    "?": "any all some distinct",
}
_LETTER_OF = {item: letter for letter, items in _LETTERS.items() for item in items.split()}
_OPERAND = r"-*[wrp](?:p|\.w)*"  # Of words, results of aggregates or windows, and brackets
_POWER = re.compile(rf"[-^]-*({_OPERAND}\^{_OPERAND})")
_SIDE = re.compile(rf"(?<![^bc])(?!-*w(?![^bci])){_OPERAND}(?:[-+^]{_OPERAND})*(?![^bci])")


def as_in_r(items: list[str]) -> list[str]:
    return _nan_as_missing(_powers_first(items))


def _powers_first(items: list[str]) -> list[str]:
    """-x^2 is -(x^2), and 2^3^2 is 2^(3^2)."""
    shape = _shape(items)
    for at in reversed(range(len(items))):
        if power := _POWER.match(shape, at):
            items = _wrapped(items, *power.span(1))
            shape = _shape(items)
    return items


def _nan_as_missing(items: list[str]) -> list[str]:
    """Make NaN, as from Inf - Inf, a missing value, or it would be greater than any number."""
    shape = _shape(items)
    for start, stop in reversed([side.span() for side in _SIDE.finditer(shape)]):
        is_upper_bound = start > 2 and items[start - 3].lower() == "between"
        if is_upper_bound or {*shape[max(start - 1, 0) : stop + 1]} & {*"ci"}:
            items = _wrapped(items, start, stop, "without_nan")
    return items


def _wrapped(items: list[str], start: int, stop: int, function: str = "") -> list[str]:
    return [*items[:start], f"{function}({' '.join(items[start:stop])})", *items[stop:]]


def _shape(items: list[str]) -> str:
    def letter(item: str) -> str:
        if item.startswith("("):
            return "p"
        if item.startswith('"#') or item.endswith(")"):
            return "r"
        return _LETTER_OF.get(item.lower(), "w" if re.match(r"""\.?[\w"']""", item) else "?")

    return "".join(map(letter, items))
