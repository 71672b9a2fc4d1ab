"""Where a quoted cell ends, and whether its quote is only a character of its text.

A quote may open a cell that spans lines. But people also type one for inches or for ditto, and two
of those would swallow every row between them. So a quote is stray if the lines that it would join
are each a whole row by themselves.

These functions take bytes or an array of them, and keep to what numba can compile, so that the
first lines of a file and the scanner follow one rule. The text ends with a newline.
"""

from typing import Any, NamedTuple

STRAY, UNDECIDED = 0, -1

_QUOTE, _TAB, _SPACE, _RETURN, _ZERO, _NINE = b'"\t \r09'
_PLUS, _POINT = b"+."  # The comma and the minus lie between these.
_MOST_LINES, _ENOUGH_SEPARATORS, _MOST_FLAGS = 8, 2, 62


class Quoting(NamedTuple):
    is_last: bool  # No more text follows.
    is_usual: bool  # Other cells of the file are quoted, so a stray quote is unlikely.


def end_of_quoted(
    text: Any, quote: int, size: int, separator: int, newline: int, quoting: Quoting
) -> int:
    """Return the place after the closing quote, or STRAY, or UNDECIDED if the text ends first."""
    if separator == _TAB and text[quote + 1] == _TAB and not quoting.is_usual:
        return STRAY
    at, spans_lines = quote + 1, False
    while at < size and (text[at] != _QUOTE or text[at + 1] == _QUOTE):
        if text[at] == newline and not spans_lines:
            spans_lines, rows = True, joins_rows(text, quote, size, separator, newline, quoting)
            if rows:
                return STRAY if rows > 0 else UNDECIDED
        at += 2 if text[at] == _QUOTE else 1
    if at >= size:
        return UNDECIDED
    end = at = at + 1
    while text[at] != separator and text[at] != newline:
        if text[at] != _SPACE and text[at] != _TAB and text[at] != _RETURN:
            return STRAY
        at += 1
    return end


def joins_rows(
    text: Any, quote: int, size: int, separator: int, newline: int, quoting: Quoting
) -> int:
    """Return 1 if the lines from a quote to the next are rows, 0 if not, or else UNDECIDED.

    They must have the same number of fields. Text holds no tabs, but it does hold commas, so for
    those the first and the last line must also have a number in the same field, or several
    separators must have lined up. Where quotes are usual, it takes both.
    """
    start = quote
    while start > 0 and text[start - 1] != newline:
        start -= 1
    fields, first, at = measure_line(text, start, separator, newline)
    last, swallowed, lines = first, 0, 1
    is_padded = quote > start and text[quote - 1] == _SPACE
    for i in range(quote + 1, size):
        if i == at and text[i] != newline and text[i] != _RETURN:
            count, last, at = measure_line(text, i, separator, newline)
            if count != fields:
                return 0
            lines += 1
        elif i == at:
            at += 1
        if text[i] == _QUOTE and text[i + 1] == _QUOTE:
            return 0  # Whoever doubles quotes also closes them.
        if text[i] == _QUOTE or lines > _MOST_LINES:
            break
        if text[i] == separator and separator != _TAB and text[i + 1] == _SPACE and not is_padded:
            return 0  # As in prose
        swallowed += text[i] == separator
    else:
        if not quoting.is_last:
            return UNDECIDED
        if swallowed or text[quote + 1] == newline:  # Nothing closes it, and every line is whole.
            return 1
    if separator == _TAB or (first & last and not quoting.is_usual):
        return min(swallowed, 1)
    is_alike = first & last or not (quoting.is_usual or (first and last))
    return 1 if is_alike and swallowed >= _ENOUGH_SEPARATORS else 0


def measure_line(text: Any, at: int, separator: int, newline: int) -> tuple[int, int, int]:
    """Return a line's fields, a bit for each that is a number, and where the next line starts."""
    fields, numbers, has_digit, has_other = 0, 0, False, False
    while True:
        byte, at = text[at], at + 1
        if byte == separator or byte == newline:  # noqa: SIM109 (numba needs one type in a tuple)
            if has_digit and not has_other:
                numbers |= 1 << min(fields, _MOST_FLAGS)
            fields, has_digit, has_other = fields + 1, False, False
            if byte == newline:
                return fields, numbers, at
        elif _ZERO <= byte <= _NINE:
            has_digit = True
        elif not (_PLUS <= byte <= _POINT or byte == _RETURN):
            has_other = True
