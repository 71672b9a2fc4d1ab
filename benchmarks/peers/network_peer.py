"""CSV to edges with other tools: network_peer.py numpy|numpy32|corals K INPUT OUTPUT

`numpy` is np.corrcoef with argpartition, and `numpy32` the same in single precision. corALS finds
the strongest pairs of the whole matrix, approximately, and is asked for as many edges. None of them
computes p-values or q-values.
"""

import os
import sys

tool, k, source, output = sys.argv[1], int(sys.argv[2]), *sys.argv[3:]
cores = len(os.sched_getaffinity(0))
if tool == "corals":
    from corals.threads import set_threads_for_external_libraries

    set_threads_for_external_libraries(n_threads=1)

import numpy as np  # noqa: E402
import polars as pl  # noqa: E402

table = pl.read_csv(source)
ids, values = table[:, 0], table[:, 1:].to_numpy()

if tool == "corals":
    from corals.correlation.topk.default import cor_topk

    found, (sources, targets) = cor_topk(values.T, k=k * len(values), n_jobs=cores)
else:
    matrix = np.corrcoef(values, dtype=np.float32 if tool == "numpy32" else np.float64)
    np.fill_diagonal(matrix, 0)
    bands = np.array_split(matrix, len(matrix) // 16 + 1)  # Faster than the whole at once
    targets = np.concatenate([np.argpartition(np.abs(band), -k)[:, -k:].ravel() for band in bands])
    sources = np.repeat(np.arange(len(matrix)), k)
    found = matrix[sources, targets]

pl.DataFrame({"source": ids[sources], "target": ids[targets], "value": found}).write_parquet(output)
