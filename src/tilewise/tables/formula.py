"""An R formula as a response and terms of variables, each a function of a block's rows.

formulaic expands the operators. The variables are evaluated here, since it would learn levels and
centres from the first block that it saw.
"""

import ast
import re
from dataclasses import dataclass
from types import CodeType
from typing import Any

import numpy as np
import pyarrow as pa
from formulaic import Formula
from formulaic.errors import FormulaicError

from tilewise.io.parquet import is_number
from tilewise.runtime.errors import InputError, quoted
from tilewise.tables.columns import to_floats
from tilewise.tables.errors import TypeMismatchError
from tilewise.tables.table import Table, unknown_column

_SAME = "log log2 log10 log1p exp expm1 sqrt abs sin cos tan floor"
_FUNCTIONS: dict[str, Any] = {name: getattr(np, name) for name in _SAME.split()}
_FUNCTIONS |= {"I": np.asarray, "ceiling": np.ceil, "pmin": np.minimum, "pmax": np.maximum}
_CONSTANTS = {"TRUE": "True", "T": "True", "FALSE": "False", "F": "False", "pi": repr(np.pi)}
_NAME = re.compile(r"`([^`]+)`|(?<![\w.])((?:[^\W\d]|\.(?!\d))[\w.]*)(?![\w.]|\s*\(|\s*=(?!=))")
_ALLOWED = (
    *(ast.Expression, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Constant),
    *(ast.operator, ast.unaryop, ast.cmpop, ast.Load),
)


@dataclass(frozen=True)
class Variable:
    label: str
    columns: dict[str, str]  # By their names in the code
    code: CodeType | None  # None for a categorical column
    degree: int = 0  # Of poly()
    basis: str = "raw"  # Or orthogonal, for poly(), or scaled, for scale(): both by group
    is_logical: bool = False  # A factor with the levels FALSE and TRUE, as in R
    compares: bool = False

    def values(self, rows: pa.Table) -> np.ndarray:
        assert self.code
        arrays = {alias: to_floats(rows[name]) for alias, name in self.columns.items()}
        with np.errstate(all="ignore"):
            values = eval(self.code, {"__builtins__": {}} | _FUNCTIONS, arrays)
        if self.compares:  # A comparison hides what is missing.
            values = np.where(np.isnan([*arrays.values()]).any(axis=0), np.nan, values)
        return values


@dataclass(frozen=True)
class Model:
    response: Variable
    has_intercept: bool
    terms: list[tuple[Variable, ...]]

    @property
    def variables(self) -> list[Variable]:
        return [*{v.label: v for term in self.terms for v in term}.values()]

    @property
    def columns(self) -> list[str]:
        used = (name for v in [self.response, *self.variables] for name in v.columns.values())
        return [*dict.fromkeys(used)]


def parse_formula(text: str, table: Table) -> Model:
    if text.count("~") != 1 or "|" in re.sub("`[^`]*`", "", text):
        raise InputError(f"{quoted(text)} is no formula; write it as y ~ x + z")
    if "%in%" in text:
        raise InputError(f"{quoted(text)} has %in%; write a:b for a %in% b")
    aliases = {f"v{i}_": name for i, name in enumerate(table.names)}
    alias_of = {name: alias for alias, name in aliases.items()}

    def aliased(match: re.Match[str]) -> str:
        name = match[1] or match[2]
        if name in alias_of:
            return alias_of[name]
        if name == ".":
            left = {a or b for a, b in _NAME.findall(text.partition("~")[0])} | {*table.groups}
            return f"({' + '.join(a for a, n in aliases.items() if n not in left) or 1})"
        if name not in _CONSTANTS:
            raise unknown_column(name, table.names)
        return _CONSTANTS[name]

    plain = _NAME.sub(aliased, text).replace("^", "**").replace("as.factor", "factor")
    try:
        formula: Any = Formula(plain)
        left, right = (
            [[f.expr for f in term.factors] for term in side] for side in (formula.lhs, formula.rhs)
        )
    except (FormulaicError, SyntaxError, AttributeError, ValueError) as error:
        reason = _label(str(error).splitlines()[0], aliases)
        raise InputError(
            f"{quoted(text)} is no formula ({reason}); write it as y ~ x + z"
        ) from None
    if len(left) != 1 or len(left[0]) != 1:
        raise InputError(f"{quoted(text)} needs one response; put I() around a sum")
    response = _variable(left[0][0], aliases, table)
    if response.code is None or response.degree:
        raise TypeMismatchError(
            f"the response {quoted(response.label)} must be one column of numbers"
        )
    # R names a term's variables in the order in which the formula first has them.
    packed = plain.partition("~")[2].replace(" ", "")

    def place(expression: str) -> int:
        found = re.search(rf"(?<!\w)(?<!\w\(){re.escape(expression.replace(' ', ''))}", packed)
        return found.start() if found else len(packed)

    made = {e: _variable(e, aliases, table) for term in right for e in term if e != "1"}
    terms = [
        tuple(made[e] for e in sorted(term, key=place))
        for term in right
        if term not in (["1"], left[0])
    ]
    for term in terms:
        if len(term) > 1 and any(variable.basis != "raw" for variable in term):
            raise InputError(
                "poly() and scale() cannot be in an interaction; use raw = TRUE, or mutate first"
            )
    if not (terms or ["1"] in right):
        raise InputError(f"{quoted(text)} has no term; add one")
    return Model(response, ["1"] in right, terms)


def _label(expression: str, aliases: dict[str, str]) -> str:
    text = expression.replace(" ** ", "^").replace(" / ", "/").replace("raw=True", "raw = TRUE")
    return re.sub(r"\bv\d+_", lambda match: aliases[match[0]], text)


def _variable(expression: str, aliases: dict[str, str], table: Table) -> Variable:
    label, node = _label(expression, aliases), ast.parse(expression, mode="eval").body
    columns = {alias: aliases[alias] for alias in re.findall(r"\bv\d+_", expression)}
    called, degree, basis = "", 0, "raw"
    if isinstance(node, ast.Call) and node.args:
        called, (first, *others) = ast.unparse(node.func), node.args
        options = {str(k.arg): ast.unparse(k.value) for k in node.keywords}
        if called == "poly":
            given = ast.unparse(others[0]) if others else options.get("degree", "1")
            if not (given.isdecimal() and 0 < int(given) <= 20):
                raise InputError(f"{quoted(label)} needs a degree from 1 to 20, as in poly(x, 2)")
            node, degree = first, int(given)
            basis = "raw" if options.get("raw") == "True" else "orthogonal"
        elif called in ("scale", "factor", "C") and not (others or options):
            node, basis = first, "scaled" if called == "scale" else "raw"
    kinds = [table.kind(name) for name in columns.values()]
    if isinstance(node, ast.Name) and (
        called in ("factor", "C") or (kinds == [pa.string()] and not called)
    ):
        return Variable(label, columns, None)
    tree = ast.Expression(node)
    for part in ast.walk(tree):
        is_known = not isinstance(part, ast.Call) or (
            ast.unparse(part.func) in _FUNCTIONS
            and len(part.args) == getattr(_FUNCTIONS[ast.unparse(part.func)], "nin", 1)
        )
        if not (is_known and isinstance(part, _ALLOWED) and columns) or called in ("factor", "C"):
            raise InputError(f"{quoted(label)} cannot be computed here; make it a column by mutate")
    for name, kind in zip(columns.values(), kinds, strict=True):
        if not (is_number(kind) or kind in (pa.bool_(), pa.date32())):
            raise TypeMismatchError(
                f"{quoted(name)} holds {kind} values; use factor(), or make it a number by mutate"
            )
    inner = node.args[0] if called == "I" and isinstance(node, ast.Call) else node
    is_flag = isinstance(inner, ast.Name) and kinds == [pa.bool_()]
    is_logical = called in ("", "I") and (is_flag or _is_test(inner))
    parts = [*ast.walk(tree)]
    for part in parts:  # numpy would take the sum of two tests for "or".
        if isinstance(part, ast.BinOp) and not _is_test(part) and _is_test(part.left):
            part.left = ast.BinOp(part.left, ast.Mult(), ast.Constant(1.0))
    code = compile(ast.fix_missing_locations(tree), "formula", "eval")
    return Variable(label, columns, code, degree, basis, is_logical, any(map(_is_test, parts)))


def _is_test(node: ast.AST) -> bool:
    return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.BitAnd)
