"""A tree as Newick text."""

import re

from tilewise.correlate.cluster.tree import Tree

_PLAIN_NAME = re.compile(r"[A-Za-z0-9.-]+")  # Not the underscore, which Newick reads as a space


def to_newick(tree: Tree, names: list[str]) -> str:
    """Branches are half the difference in height, as in `ape::as.phylo`.

    The path between two leaves is then as long as the height at which they merge.
    """
    texts: list[str] = []
    stack: list[int | str] = [";\n", len(tree.merges)]
    while stack:
        item = stack.pop()
        if isinstance(item, str):
            texts.append(item)
        elif item < 0:
            texts.append(_label(names[-item - 1]))
        else:
            a, b = tree.merges[item - 1]
            to_a, to_b = ((tree.height(item) - tree.height(child)) / 2 for child in (a, b))
            stack += [f":{to_b!r})", b, f":{to_a!r},", a, "("]
    return "".join(texts)


def _label(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"
