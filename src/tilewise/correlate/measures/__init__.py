"""The four measures. Each module has `compare(left, right, threads, single)`, which takes two
blocks and gives two arrays: the measure of every pair (NaN if undefined), and the number of
positions that the pair has in common. For a block against itself, only the upper triangle and
diagonal count. `single` allows products in single precision.

Euclidean, Pearson and Spearman are fast because they are one matrix product, streamed over the
blocks (`sums`). They stay exact because each knows for which pairs that is not enough, and does
those again one by one (`direct`, `rerank`). Kendall has no such shortcut, and counts (`counters`,
`signs`).
"""
