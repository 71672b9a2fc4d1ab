"""A user's own function, named in the config as `file.py:function`.

Only `load` runs the file. The rest reads it as text, so that the Snakefile can check a config and
know what a result depends on without the user's imports.
"""

import ast
import importlib.util
import os
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from tilewise.runtime.errors import InputError, nearest, quoted, some
from tilewise.runtime.paths import workflow_input

_SCOPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda
_READER = re.compile(r"(read|load|scan)\w*|genfromtxt|fromfile")


def check(reference: str, place: str) -> None:
    """Check that the file exists and defines the function. `place` is where the config names it."""
    file, _, name = reference.rpartition(":")
    if not (file.strip().endswith(".py") and name.strip().isidentifier()):
        raise InputError(f"{place}: {quoted(reference)} is no function; write it as file.py:name")
    workflow_input(file.strip(), place)
    path, name = _parts(reference)
    names = [*_top_level_names(_syntax(path))]
    if name not in names and "*" not in names:
        functions = [node.name for node in _syntax(path).body if isinstance(node, ast.FunctionDef)]
        remedy = f"use one of: {some(functions)}" if functions else f"add `def {name}(...):`"
        if match := nearest(name, names):
            remedy = f"did you mean {match!r}?"
        raise InputError(f"{place}: {path} defines no {name!r}; {remedy}")


def files(reference: str) -> list[str]:
    """List the function's file, and the modules in its folder that it imports, directly or not."""
    found = [_parts(reference)[0]]
    for path in found:
        for module in _imported(path, found[0].parent):
            found += [] if module in found else [module]
    return [*map(str, found)]


def watched_files(reference: str) -> list[str]:
    """List the function's code, and the files that it plainly reads and does nothing else with."""
    code = files(reference)
    return [*code, *(path for file in code for path in _files_read(Path(file)))]


def load(reference: str) -> Callable[..., Any]:
    """Run the file, once in a process, with its folder importable."""
    path, name = _parts(reference)
    try:
        module = _module(Path(os.path.abspath(path)))
    except (Exception, SystemExit) as error:
        raise InputError(f"{explain(error, reference)}; the file must import as it is") from error
    if not callable(function := getattr(module, name, None)):
        raise InputError(f"{path}: once imported, it has no function {name!r}; define it")
    return function


def explain(error: BaseException, reference: str) -> str:
    """Put an exception in one line, placed at the deepest line of the user's own files."""
    path = _parts(reference)[0]
    own = {os.path.abspath(file): file for file in files(reference)}
    lines = [(at.f_code.co_filename, line) for at, line in traceback.walk_tb(error.__traceback__)]
    said = str(error)
    if isinstance(error, SyntaxError) and error.filename in own:
        lines, said = [(error.filename, error.lineno or 1)], error.msg
    places = [f"{own[file]}, line {line}" for file, line in lines if file in own]
    said = " ".join(said.split())
    said = said if len(said) <= 300 else said[:300] + "..."
    return f"{places[-1] if places else path}: {type(error).__name__}{said and ': '}{said}"


def _parts(reference: str) -> tuple[Path, str]:
    file, _, name = reference.rpartition(":")
    return Path(os.path.expanduser(file.strip())), name.strip()


def _syntax(path: Path) -> ast.Module:
    try:
        return ast.parse(path.read_bytes(), str(path))
    except SyntaxError as error:
        raise InputError(f"{path}, line {error.lineno or 1}: {error.msg}; correct it") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; make it readable") from None


def _top_level_names(node: ast.AST) -> Iterator[str]:
    """Yield a module's names, also those bound under an `if` or `try` or by an import."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.alias):
            yield child.asname or child.name
        elif isinstance(child, ast.Name) and isinstance(child.ctx, ast.Store):
            yield child.id
        elif not isinstance(child, _SCOPES):
            yield from _top_level_names(child)
        elif not isinstance(child, ast.Lambda):
            yield child.name


def _imported(path: Path, top: Path) -> Iterator[Path]:
    """Yield the files under `top` that the imports of `path` would run."""
    try:
        nodes = ast.walk(_syntax(path))
    except InputError:  # It is reported if it is ever imported.
        return
    for node in nodes:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        start, parent = top, ""
        if isinstance(node, ast.ImportFrom):
            parent = node.module or ""
            if node.level:
                start = Path(os.path.normpath(path.joinpath(*[os.pardir] * node.level)))
        for alias in node.names:
            folder = start
            for part in filter(None, f"{parent}.{alias.name}".split(".")):
                candidates = folder / f"{part}.py", folder / part / "__init__.py"
                yield from filter(Path.is_file, candidates)
                folder /= part


def _files_read(path: Path) -> list[str]:
    """List the paths given to calls such as `open` and `read_csv`, directly or by a constant.

    A path with any other use is left out, since a file that a function writes, such as a log,
    would make every run out of date.
    """
    try:
        nodes = list(ast.walk(_syntax(path)))
    except InputError:
        return []
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}

    def is_only_read(node: ast.AST, seen: frozenset[str] = frozenset()) -> bool:
        match parents[node]:
            case ast.Assign(targets=[ast.Name(id=name)]) if name not in seen:
                uses = [use for use in nodes if isinstance(use, ast.Name) and use.id == name]
                loads = [use for use in uses if isinstance(use.ctx, ast.Load)]
                return bool(loads) and all(is_only_read(use, seen | {name}) for use in loads)
            case ast.Attribute(attr=method):
                return method in ("read_text", "read_bytes")
            case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) as call:
                if name == "Path":
                    return len(call.args) == 1 and is_only_read(call, seen)
                modes = [*call.args[1:2], *(k.value for k in call.keywords if k.arg == "mode")]
                reads = all(getattr(mode, "value", "") in ("r", "rb", "rt") for mode in modes)
                return reads if name == "open" else bool(_READER.fullmatch(name))
        return False

    texts = [n for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str)]
    found = {str(n.value) for n in texts if os.path.isfile(str(n.value))}
    return sorted(found - {n.value for n in texts if n.value in found and not is_only_read(n)})


@cache
def _module(path: Path) -> object:
    # Python trusts bytecode by size and whole seconds, which a quick edit can leave as they were.
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(path.parent))
    # Under its own name where that is free, so that its neighbours and pickle find the same module.
    name = path.stem
    while name in sys.modules and getattr(sys.modules[name], "__file__", None) != str(path):
        name += "_"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            exec(compile(path.read_bytes(), path, "exec"), vars(sys.modules[name]))
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
