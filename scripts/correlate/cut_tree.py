"""Write each leaf's place in the dendrogram, and its cluster in each cut."""

from pathlib import Path

from tilewise.correlate.cluster.numbers import cluster_numbers
from tilewise.correlate.store.trees import read_merges
from tilewise.io.tsv import read_tsv, write_tsv
from tilewise.runtime.job import run


def cut_tree(name: str, merges: Path, leaves: Path, cuts: list[int], clusters: Path) -> None:
    tree = read_merges(merges)
    cuts = cluster_numbers(cuts, tree.leaves, f"correlate.{name}")
    order = [position + 1 for position in tree.positions()]
    rows = zip(read_tsv(leaves)["id"], order, *map(tree.cut, cuts), strict=True)
    write_tsv(clusters, ["id", "order", *(f"k{k}" for k in cuts)], rows)


if __name__ == "__main__":
    run(cut_tree)
