"""Write each sample's nearest neighbour, and flag outliers and near-duplicates."""

from pathlib import Path

from tilewise.correlate.interpret.outliers import nearest_neighbours
from tilewise.correlate.measures import MEASURES
from tilewise.correlate.store.matrix import Matrix
from tilewise.io.rounded import write_columns
from tilewise.runtime.job import run


def find_neighbours(matrix: Path, method: str, neighbours: Path) -> None:
    source, measure = Matrix(matrix), MEASURES[method]
    found = nearest_neighbours(source.distances(measure), len(source.ids), measure)
    nearest = [source.ids[i] for i in found.nearest]
    write_columns(neighbours, {"id": source.ids, **found._asdict(), "nearest": nearest})


if __name__ == "__main__":
    run(find_neighbours)
