"""Write the files beside this one. It needs the package anndata."""

from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

values = np.array([[0, 2, 5], [1, 0, 0], [0, 0, 0], [7, 3, 0.5]], np.float32).T
about = {
    "type": pd.Categorical(["B", None, "T"]),
    "age": pd.array([50, 61, None]),
    "score": [0.5, np.nan, 2],
}
obs = pd.DataFrame(about, ["c1", "c2", "é3"])
var = pd.DataFrame({"gene_symbols": ["TP53", "MYC", "A2M", "MAX"]}, ["E1", "E2", "E3", "E4"])
for name, form in {"dense": np.array, "csr": sparse.csr_matrix, "csc": sparse.csc_matrix}.items():
    data = anndata.AnnData(form(values), obs, var, layers={"twice": form(2 * values)})
    data.write_h5ad(Path(__file__).with_name(f"{name}.h5ad"))
