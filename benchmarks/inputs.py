"""Seeded expression matrices: four groups of samples, and features of unlike levels."""

import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xopen import xopen

FORMS = {
    "plain": "15-digit values",
    "counts": "counts",
    "rows": "samples in rows",
    "missing": "1% missing",
    "sparse": "30% missing",
    "gzip": "gzip",
    "quoted": "every value quoted",
    "semicolons": "semicolons, decimal commas",
}


@dataclass(frozen=True)
class Input:
    samples: int
    features: int
    form: str = "plain"

    def __str__(self) -> str:
        form = "" if self.form == "plain" else f", {FORMS[self.form]}"
        return f"{self.samples:,} x {self.features:,}{form}"

    def values(self) -> np.ndarray:
        """Features by samples."""
        rng = np.random.default_rng(1)
        groups = rng.normal(0, 0.5, (self.features, 4))
        values = rng.normal(0, 1, (self.features, self.samples))
        values += rng.normal(7, 2, (self.features, 1))
        values += groups[:, rng.integers(4, size=self.samples)]
        if self.form == "counts":  # As from RNA sequencing: a third zeros, and a long tail
            return rng.poisson(np.exp(1.5 * values - 9)).astype(float)
        if share := {"missing": 0.01, "sparse": 0.3}.get(self.form):
            values[rng.random(values.shape) < share] = np.nan
        return values.round(14)

    def file(self, folder: Path) -> Path:
        """The CSV, written if it is not there yet."""
        path = folder / f"{self.samples}x{self.features}-{self.form}.csv"
        if self.form == "gzip":
            path = path.with_suffix(".csv.gz")
            if not path.exists():
                plain = replace(self, form="plain").file(folder)
                with xopen(path.with_suffix(".part"), "wb", format="gz") as packed:
                    packed.write(plain.read_bytes())
                path.with_suffix(".part").rename(path)
        elif not path.exists():
            values = self.values().T if self.form == "rows" else self.values()
            row, column = "sg" if self.form == "rows" else "gs"
            separator, mark = ";," if self.form == "semicolons" else ",."
            quote = '"' if self.form == "quoted" else ""
            with path.with_suffix(".part").open("w") as file:
                names = (f"{column}{i}" for i in range(values.shape[1]))
                print("id", *names, sep=separator, file=file)
                for i, numbers in enumerate(values):
                    cells = pa.array(numbers, from_pandas=True).cast(pa.string()).fill_null("NA")
                    whole = pa.ListArray.from_arrays([0, len(cells)], cells)
                    line = pc.binary_join(whole, quote + separator + quote)[0].as_py()
                    line = quote + line.replace(".", mark) + quote
                    print(f"{row}{i}", line, sep=separator, file=file)
            path.with_suffix(".part").rename(path)
        return path


def prepared(source: Input, folder: Path) -> Path:
    """The input's file, in the page cache, with no writing left over from the run before."""
    with ProcessPoolExecutor(1) as pool:
        path = pool.submit(source.file, folder).result()
    os.sync()
    with path.open("rb") as file:
        while file.read(1 << 24):
            pass
    return path
