"""An `.h5ad` file, as AnnData 0.7 and later write it: its observations are the samples."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from tilewise.correlate.read import ids
from tilewise.correlate.read.embedded import with_unique_names
from tilewise.correlate.read.formats import SYMBOLS, plain
from tilewise.correlate.read.source import Source, Values
from tilewise.io.files import blaming
from tilewise.io.limits import explain_size, too_large
from tilewise.runtime.errors import InputError, quoted, some
from tilewise.runtime.threads import slices

_VALUES_AT_A_TIME, _MOST_NAMES = 1 << 21, 20_000_000


class AnnData(Source):
    """Its rows are those that the file keeps together, which are the features in a CSC matrix."""

    def __init__(self, path: Path, layer: str | None) -> None:
        self.key = f"layers/{layer}" if layer else "X"
        with blaming(path), h5py.File(path) as file:
            _check_parts(path, file, self.key)
            matrix = file[self.key]
            super().__init__(path, "columns" if _encoding(matrix) == "csc_matrix" else "rows")
            (samples, about), (features, labels) = (_frame(file[key]) for key in ("obs", "var"))
            shape = tuple(matrix.attrs["shape"] if isinstance(matrix, h5py.Group) else matrix.shape)
            self.layers = [*file.get("layers", ())]
        if shape != (len(samples), len(features)) or not all(shape):
            raise InputError(
                f"{path}: {self.key} is {' x '.join(map(str, shape))}, for {len(samples):,} "
                f"observations and {len(features):,} variables; write it again with AnnData"
            )
        self.row_ids, self.column_ids = (samples, features)[
            :: 1 if self.samples_in == "rows" else -1
        ]
        ids.check_samples(samples, self.place_of_sample)
        self.annotations = with_unique_names(about.items())
        symbols = (v for k, v in labels.items() if SYMBOLS.fullmatch(plain(k).replace(" ", "")))
        self.symbols = next((cells for cells in symbols if cells != features), [])

    def place_of_sample(self, i: int) -> str:
        return f"{self.path}, observation {i + 1}"

    def _read(self, threads: int, part: int, parts: int) -> Iterator[Values]:
        width = len(self.column_ids)
        with blaming(self.path), h5py.File(self.path) as file:
            matrix = file[self.key]
            for rows in slices(len(self.row_ids), _VALUES_AT_A_TIME // width):
                is_sparse = isinstance(matrix, h5py.Group)
                values = _dense(matrix, rows, width) if is_sparse else matrix[rows].astype(float)
                place = partial(self._place, rows.start)
                if found := too_large(values):
                    at = place(*divmod(found[0], width))
                    raise InputError(f"{at}: {found[1]} {explain_size(values.flat[found[0]])}")
                yield Values(values, place)

    def _place(self, start: int, row: int, column: int) -> str:
        names = self.row_ids[start + row], self.column_ids[column]
        return f"{self.path}, at {' and '.join(map(quoted, names))}"

    def _samples_place(self) -> str:
        return "obs"

    def _details(self) -> list[str]:
        layers = some([*map(quoted, self.layers)])
        return [f"values in {self.key}" + (layers and f"; sheet chooses among the layers {layers}")]


def _check_parts(path: Path, file: Any, key: str) -> None:
    if not all(isinstance(file.get(name), h5py.Group) for name in ("obs", "var")):
        raise InputError(
            f"{path}: it is not as AnnData 0.7 or later writes it; save it with write_h5ad"
        )
    if key not in file:
        layers = some([*map(quoted, file.get("layers", ()))])
        remedy = f"set sheet to one of its layers, {layers}" if layers else "save it with values"
        raise InputError(f"{path}: it has no {key}; {remedy}")

    def is_elsewhere(name: str, link: Any) -> str | None:
        if isinstance(link, h5py.ExternalLink):
            return name
        item = file.get(name)
        return (
            name if isinstance(item, h5py.Dataset) and (item.is_virtual or item.external) else None
        )

    if name := file.visititems_links(is_elsewhere):  # A change to that file would go unseen.
        raise InputError(f"{path}: {quoted(name)} is kept in another file; save it with write_h5ad")


def _encoding(item: Any) -> str:
    return str(item.attrs.get("encoding-type", ""))


def _frame(group: Any) -> tuple[list[str], dict[str, list[str]]]:
    """Return a data frame's index, and its columns as text."""
    index = _texts(group[group.attrs["_index"]])
    names = [name for name in group.attrs.get("column-order", ()) if name in group]
    columns = {str(name): _texts(group[name]) for name in names}
    return index, {name: cells for name, cells in columns.items() if len(cells) == len(index)}


def _texts(item: Any) -> list[str]:
    if isinstance(item, h5py.Group) and "mask" in item:
        pairs = zip(_texts(item["values"]), item["mask"][()].tolist(), strict=True)
        return ["" if is_missing else text for text, is_missing in pairs]
    if isinstance(item, h5py.Group) or "categories" in item.attrs:
        is_group = isinstance(item, h5py.Group)
        levels = _texts(item["categories"] if is_group else item.file[item.attrs["categories"]])
        return [levels[i] if i >= 0 else "" for i in _array(item["codes"] if is_group else item)]
    if h5py.check_string_dtype(item.dtype):
        return [text.decode(errors="replace") for text in _array(item)]
    return ["" if value != value else str(value).removesuffix(".0") for value in _array(item)]


def _array(dataset: Any) -> np.ndarray:
    if dataset.size > _MOST_NAMES:
        raise InputError(f"{dataset.file.filename}: over {_MOST_NAMES:,} names; give a subset")
    return dataset[()]


def _dense(matrix: Any, rows: slice, width: int) -> np.ndarray:
    edges = matrix["indptr"][rows.start : rows.stop + 1].astype(np.int64)
    stored, count = slice(edges[0], edges[-1]), rows.stop - rows.start
    cells = np.repeat(np.arange(count) * width, np.diff(edges)) + matrix["indices"][stored].astype(
        int
    )
    values = np.bincount(cells, matrix["data"][stored], count * width)
    return values.astype(float, copy=False).reshape(count, width)
