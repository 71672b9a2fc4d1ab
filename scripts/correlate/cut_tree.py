"""Write each leaf's place in the dendrogram, and its cluster in each cut."""

from pathlib import Path

from tilewise.correlate.store.trees import read_merges
from tilewise.io.tsv import read_tsv, write_tsv
from tilewise.runtime.errors import InputError
from tilewise.runtime.job import run

_DEFAULT_CUTS = range(2, 9)


def cut_tree(merges: Path, leaves: Path, cuts: list[int], clusters: Path) -> None:
    tree = read_merges(merges)
    cuts = cuts or [k for k in _DEFAULT_CUTS if k <= tree.leaves]
    if max(cuts) > tree.leaves:
        raise InputError(
            f"{merges}: a tree of {tree.leaves:,} leaves cannot be cut into {max(cuts):,} "
            "clusters; lower clusters in the config"
        )
    order = [position + 1 for position in tree.positions()]
    rows = zip(read_tsv(leaves)["id"], order, *map(tree.cut, cuts), strict=True)
    write_tsv(clusters, ["id", "order", *(f"k{k}" for k in cuts)], rows)


if __name__ == "__main__":
    run(cut_tree)
