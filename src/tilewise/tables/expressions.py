"""A user's SQL expression, made to mean what it would in dplyr.

Outside `summarise`, an aggregate such as `avg(x)` is its value in the row's group, and `lag(x)`
follows the order of the rows. Each such call becomes a window, in a helper column of its own so
that they can nest. All else is left for DuckDB to parse.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import pyarrow as pa

from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.arithmetic import as_in_r
from tilewise.tables.sql import ROW, identifier, identifiers, numbered
from tilewise.tables.table import Table, unknown_column

Tree = list["str | Tree"]  # Tokens; a list for each pair of brackets

MAX_DEPTH = 50

_TOKEN = re.compile(
    r"""\s+|--[^\n]*|/\*.*?\*/|([eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`"""
    r"|(?:\d[\d_]*\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|\w[\w.]*+(?!\s*\()|\w+"  # Sepal.Length is one.
    r"|<->|->>?|[+*/<>=~!@%^&|:]+?(?=/\*|[^+*/<>=~!@%^&|:]|$)|.)",
    re.DOTALL,
)
_FROM_R = {"sd": "stddev_samp", "var": "var_samp", "cor": "corr", "cov": "covar_samp", "n": "count"}
_RUNNING = {"cumsum": "sum", "cummin": "min", "cummax": "max", "cummean": "avg"}
_RANKS = {"row_number", "rank", "min_rank", "dense_rank", "percent_rank", "cume_dist"}
_WINDOWS = {*_RANKS, "ntile", "lag", "lead"}
_FRAMED = {"first_value", "last_value", "nth_value"}
_ORDERED = {"first", "last", "any_value", "arbitrary", "list", "array_agg", "string_agg", "listagg"}
# Without such a column, SQL would take the name for a fact about the session.
_SESSION = re.compile(r"(session_|current_)?user|current_(role|schema|catalog)|localtime(stamp)?")
_WHOLE_GROUP = "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"


def parse(text: str) -> Tree:
    stack: list[Tree] = [[]]
    for token in filter(None, _TOKEN.findall(text)):
        if token in (";", "$") or token.lower() == "select":
            raise InputError(f"{quoted(text)} holds {token!r}; give one expression, not a query")
        if token in ("'", '"'):
            raise InputError(f"{quoted(text)} has a quote that is not closed; close it")
        if token == "(":
            stack.append([])
        elif token == ")" and len(stack) > 1:
            inner = stack.pop()
            stack[-1].append(inner)
        elif token == ")":
            raise InputError(f"{quoted(text)} has a ) too many; remove it")
        else:
            stack[-1].append(token)
        if len(stack) > MAX_DEPTH:
            raise InputError(f"{quoted(text)} nests over {MAX_DEPTH} brackets; split it up")
    if len(stack) > 1:
        raise InputError(
            f"{quoted(text)} has a ( that is not closed; if YAML split it at a comma, "
            "put quotes around it"
        )
    return stack[0]


@dataclass
class Translator:
    """It translates one step's expressions over one table."""

    table: Table
    aggregates: set[str]
    summaries: dict[str, Tree] = field(default_factory=dict)  # The earlier ones, in `summarise`
    windows: list[str] = field(default_factory=list)
    needs_order: bool = False
    is_large: bool = False  # Too large to hold a column in memory

    def translate(self, text: str, *, summing: bool = False) -> str:
        if text in self.table.names and text not in self.summaries:
            return identifier(text)
        return f"({self._sql(self.expanded(parse(text)), summing)})"

    def over(self, query: str, *, is_numbered: bool = False) -> str:
        """Return the query with the helper columns. If there are any, its rows have lost their
        order.
        """
        if not is_numbered and (self.windows or self.needs_order):
            query = numbered(query)
        for i, window in enumerate(self.windows):
            query = f'SELECT *, {window} AS "#{i}" FROM ({query})'
        return query

    @property
    def order(self) -> str:
        return f"ORDER BY {ROW}" if self.windows else ""

    def expanded(self, tree: Tree, in_aggregate: bool = False) -> Tree:
        """Write out the earlier summaries. Inside an aggregate, a column of that name wins."""
        result: Tree = []
        for before, item, after in _with_neighbours(tree):
            if isinstance(item, list):
                is_call = isinstance(before, str) and self._is_aggregate(before.lower())
                result.append(self.expanded(item, in_aggregate or is_call or _is(before, "filter")))
            elif (name := _name(item)) in self.summaries and not isinstance(after, list):
                is_column = in_aggregate and name in self.table.names
                result.append(item if is_column else self.summaries[name])
            else:
                result.append(item)
        return result

    def _is_aggregate(self, word: str) -> bool:
        return word in self.aggregates or word in _FROM_R

    def _sql(self, tree: Tree, summing: bool) -> str:
        rest, out = [*tree], [""]
        while rest:
            item = rest.pop(0)
            if isinstance(item, list):
                out.append(f"({self._sql(item, summing)})")
            elif rest and isinstance(rest[0], list):
                if (word := item.lower()) == "log":
                    raise InputError(
                        "log means one thing in R and another in SQL; write ln(x), log10(x), "
                        "log2(x), or ln(x) / ln(base)"
                    )
                is_special = self._is_aggregate(word) or word in (*_RUNNING, *_WINDOWS, *_FRAMED)
                out.append(self._call(word, rest, summing) if is_special else item)
            elif out[-1] == "::" or out[-1].lower() == "as":  # A type
                out.append(item)
            else:
                out.append(self._column(item, rest))
        return " ".join(["", *as_in_r(out[1:])])

    def _column(self, token: str, rest: Tree) -> str:
        name, names = _name(token), self.table.names
        if name is None:
            return token
        alike = [name] if name in names else [n for n in names if n.lower() == name.lower()]
        head, dot, member = token.partition(".")
        if not alike and dot and head in names and pa.types.is_struct(self.table.kind(head)):
            return f"{identifier(head)}.{member}"
        if not alike and ("." in name or _SESSION.fullmatch(name.lower())):
            raise unknown_column(name, names)
        if len(alike) != 1:
            return token if token == name else identifier(name)
        is_plain = token.isidentifier() and identifier(alike[0]) == f'"{name.lower()}"'
        is_keyword = rest[:1] and (_is(rest[0], "from") or str(rest[0]).startswith("'"))
        return token if is_plain or (is_keyword and token == name) else identifier(alike[0])

    def _call(self, word: str, rest: Tree, summing: bool) -> str:
        """Take a call's arguments, and the clauses that follow them, from `rest`."""
        inner, word = [*rest.pop(0)], "rank" if word == "min_rank" else word
        if word in _RANKS and inner and not (rest and _is(rest[0], "over")):
            return self._rank(word, inner)
        arguments = self._sql(inner, False) or ("*" if word == "n" else "")
        clauses = ""
        while clause := _take_clause(rest, "filter") or _take_clause(rest, "within", "group"):
            clauses += f" {clause[0]} ({self._sql(clause[1], False)})"
        given = _take_clause(rest, "over")
        name = _FROM_R.get(word) or _RUNNING.get(word, word)
        if summing and self.is_large and not (given or clauses):
            quantile = re.fullmatch(r"(.*) , ([01]?\.?\d+)", arguments, re.DOTALL)
            if word == "median" or (word == "quantile_cont" and quantile):
                return self._quantile(*(quantile.groups() if quantile else (arguments, "0.5")))
        if summing and not given and self._is_aggregate(word):
            if word in _ORDERED and "order by" not in arguments.lower():
                arguments, self.needs_order = f"{arguments} ORDER BY {ROW}", True
            return f"{name}({arguments}){clauses}"
        window = self._window(word, given[1] if given else [])
        self.windows.append(f"{name}({arguments}){clauses} OVER ({window})")
        return f'"#{len(self.windows) - 1}"'

    def _rank(self, word: str, values: Tree) -> str:
        """Rank as dplyr does: a missing value has no rank, and is not counted."""
        direction: Tree = [values.pop()] if _is(values[-1], "asc", "desc") else []
        if len(values) == 2 and _is(values[0], "desc"):
            direction = [values.pop(0)]
        is_missing: Tree = [values, "is", "null"]
        window = self._window(
            word, ["partition", "by", is_missing, "order", "by", values, *direction]
        )
        test = self._sql(is_missing, False)
        self.windows.append(f"CASE WHEN NOT ({test}) THEN {word}() OVER ({window}) END")
        return f'"#{len(self.windows) - 1}"'

    def _quantile(self, values: str, share: str) -> str:
        """Take a quantile from ranks, which DuckDB can find on disk. Its own quantiles hold every
        value.
        """
        at = len(self.windows)
        self.windows += [
            f"row_number() OVER ({self._window('', [])} ORDER BY {values} NULLS LAST)",
            f"count({values}) OVER ({self._window('', [])})",
        ]
        distance = f'abs("#{at}" - 1 - ("#{at + 1}" - 1) * {share}::DOUBLE)'
        return f"sum(({values}) * (1 - {distance})) FILTER ({distance} < 1)"

    def _window(self, word: str, given: Tree) -> str:
        """Keep the user's window within the group, and in the order of the rows where that
        matters."""
        starts = (i for i, t in enumerate(given) if _is(t, "rows", "range", "groups"))
        frame_at = next(starts, len(given))
        order_at = next((i for i, t in enumerate(given) if _is(t, "order")), frame_at)
        keys = [identifiers(self.table.groups), self._sql(given[2:order_at], False)]
        order = self._sql(given[order_at + 2 : frame_at], False)
        frame = " ".join(map(str, given[frame_at:]))
        if word in _RUNNING:
            frame = frame or "ROWS UNBOUNDED PRECEDING"
        elif word in _ORDERED | _FRAMED and not order:
            frame = frame or _WHOLE_GROUP
        breaks_ties = word in ("row_number", "ntile", "lag", "lead") or frame[:4].lower() == "rows"
        if breaks_ties or (not order and word in _WINDOWS):
            order = f"{order}, {ROW}" if order else ROW
        partition = ", ".join(filter(None, keys))
        return f"{partition and 'PARTITION BY'} {partition} {order and 'ORDER BY'} {order} {frame}"


def _name(token: str) -> str | None:
    if token[0] in '"`' and len(token) > 1:
        return token[1:-1].replace('""', '"')
    return token if token.replace(".", "_").isidentifier() and token[0] != "." else None


def _is(item: object, *words: str) -> bool:
    return isinstance(item, str) and item.lower() in words


def _with_neighbours(tree: Tree) -> Iterator[tuple[object, "str | Tree", object]]:
    return zip([None, *tree], tree, [*tree[1:], None], strict=False)


def _take_clause(rest: Tree, *words: str) -> tuple[str, Tree] | None:
    if len(rest) <= len(words) or not all(map(_is, rest, words)):
        return None
    if not isinstance(inner := rest[len(words)], list):
        return None
    del rest[: len(words) + 1]
    return " ".join(words), inner
