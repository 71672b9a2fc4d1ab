"""tables_peer.py pandas|polars covariance|sample|lm|summarise INPUT OUTPUT"""

import sys

import numpy as np

tool, job, path, output = sys.argv[1:]

if tool == "pandas":
    import pandas as pd

    table = pd.read_csv(path)
    if job == "covariance":
        result = table.cov()
    elif job == "sample":
        result = table.sample(frac=0.001, random_state=1)
    elif job == "summarise":
        result = table.groupby("key").y.agg(["size", "mean"])
    else:
        from statsmodels.formula.api import ols

        fits = {key: ols("y ~ x1 + x2", rows).fit().params for key, rows in table.groupby("key")}
        result = pd.DataFrame(fits)
    result.to_csv(output)
else:
    import polars as pl

    rows = pl.scan_csv(path)
    if job == "sample":
        rows = rows.with_row_index()
        rows.filter(pl.col("index").hash(1) % 1000 == 0).sink_csv(output)
    elif job == "summarise":
        rows.group_by("key").agg(pl.len(), pl.col("y").mean()).sort("key").sink_csv(output)
    elif job == "covariance":  # From raw sums: the fastest way, though not the most exact
        count = sums = products = 0
        for batch in rows.collect_batches():
            values = batch.to_numpy()
            count, sums = count + len(values), sums + values.sum(axis=0)
            products = products + values.T @ values
        np.savetxt(output, (products - np.outer(sums, sums) / count) / (count - 1))
    else:  # The normal equations, for the estimates alone
        terms = [pl.lit(1.0) + 0 * pl.col("y"), pl.col("x1"), pl.col("x2"), pl.col("y")]
        sums = [
            (a * b).sum().alias(f"{i}{j}")
            for i, a in enumerate(terms[:3])
            for j, b in enumerate(terms)
        ]
        found = rows.group_by("key").agg(sums).collect(engine="streaming")
        equations = found.drop("key").to_numpy().reshape(-1, 3, 4)
        np.savetxt(output, np.linalg.solve(equations[:, :, :3], equations[:, :, 3:])[:, :, 0])
