"""Networks: the strongest correlations among more vectors than a matrix has room for.

A tile (`tile`) is worked through in panels that fit in the cache (`panels`). Of each panel it keeps
the pairs that could still be among the strongest (`sieve`), and a tally of how significant all the
others were (`significance`). The merge (`merge`) picks the exact winners from the tiles' pairs
(`edges`), and gives them p-values, and q-values from the tallies.

It is fast because nothing the size of a tile is ever stored, each product serves both of its
vectors, and products are single precision: only the pairs that pass are computed in double.
"""
