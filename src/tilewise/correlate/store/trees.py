"""`merges.tsv`, which holds a tree as R's `hclust` gives it."""

from pathlib import Path

from tilewise.correlate.cluster.tree import Tree
from tilewise.io.tsv import read_tsv, write_tsv


def write_merges(path: Path, tree: Tree) -> None:
    rows = ((*merge, height) for merge, height in zip(tree.merges, tree.heights, strict=True))
    write_tsv(path, ["a", "b", "height"], rows)


def read_merges(path: Path) -> Tree:
    columns = read_tsv(path)
    merges = zip(map(int, columns["a"]), map(int, columns["b"]), strict=True)
    return Tree(list(merges), list(map(float, columns["height"])))
