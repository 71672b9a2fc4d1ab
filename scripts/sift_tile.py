import os

import lean  # noqa: F401

# The tile's own threads each multiply a panel, so the library must not start more.
for library in "OMP", "OPENBLAS", "MKL":
    os.environ[f"{library}_NUM_THREADS"] = "1"

from tilewise.correlate.network.tile import sift_tile  # noqa: E402
from tilewise.job import run  # noqa: E402

run(sift_tile)
