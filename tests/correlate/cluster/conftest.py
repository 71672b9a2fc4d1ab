import pytest

from helpers import read_table
from scripts.correlate.choose_k import choose_k


@pytest.fixture
def assess(pipeline):
    """Gives the folder of a tree whose cuts have been assessed."""

    def run(source, method="pearson", linkage="ward.D2", seed=1, **settings):
        steps = pipeline(source, **settings)
        folder = steps.tree(method, linkage)
        inputs = steps.matrix_file(method), folder / "clusters.tsv", steps.groups_file()
        choose_k(*inputs, method, linkage, 100, seed, folder)
        return folder

    return run


@pytest.fixture
def suggestion(assess):
    def run(*arguments, **settings):
        table = read_table(assess(*arguments, **settings) / "choice.tsv")
        return table[table.suggested == "yes"].set_index("k").support.to_dict()

    return run
