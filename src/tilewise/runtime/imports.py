"""The modules that a user's Python file imports from its own folder, found without running it."""

import ast
import os
from collections.abc import Iterator
from pathlib import Path


def local_modules(path: Path) -> list[Path]:
    """List the file, and the modules that it imports, directly or not."""
    found = [path]
    for file in found:
        for module in _imported(file, path.parent):
            found += [] if module in found else [module]
    return found


def _imported(path: Path, top: Path) -> Iterator[Path]:
    """Yield the files under `top` that the imports of `path` would run."""
    try:
        nodes = ast.walk(ast.parse(path.read_bytes()))
    except (OSError, SyntaxError, ValueError):  # It is reported if it is ever imported.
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
