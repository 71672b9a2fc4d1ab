"""A user's own function, named in the config as `file.py:function`.

Only `load` runs the file. The rest reads it as text, so that the Snakefile can check a config
without the user's imports.
"""

import ast
import importlib.util
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from tilewise.runtime.errors import InputError, nearest, quoted, some
from tilewise.runtime.imports import local_modules
from tilewise.runtime.paths import workflow_input
from tilewise.runtime.reads.observer import observed

_SCOPES = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda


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


def file_of(reference: str) -> str:
    return str(_parts(reference)[0])


def files(reference: str) -> list[str]:
    """List the function's file, and the modules in its folder that it imports, directly or not."""
    return [*map(str, local_modules(_parts(reference)[0]))]


def load(reference: str) -> Callable[..., Any]:
    """Run the file, once in a process, with its folder importable."""
    path, name = _parts(reference)
    try:
        with observed():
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
