"""Networks: the strongest correlations among more vectors than a matrix has room for.

A `tile` is worked through in `panels`, which are so few vectors that they fit in the cache. Of each
pair of panels it keeps the pairs that reach their `thresholds`, and a `histogram` of how
significant all the others were. The `merge` picks the exact winners from the tiles' pairs, and
gives them p-values, and q-values from the histograms (`significance`).

It is fast because nothing the size of a tile is ever stored, each product serves both of its
vectors, and products are single precision: only the pairs that pass are computed in double.
"""
