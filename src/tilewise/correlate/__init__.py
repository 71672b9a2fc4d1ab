"""From an expression matrix to patient groups.

    split -> [ranks] -> tile, once per pair of blocks -> matrix -> tree -> clusters, heatmap

What is compared, samples or features, is called a *vector*, and the entries along it *positions*.
A block holds whole vectors side by side. `layout` decides the blocks and their pairs, and
`measures` has the mathematics; the other modules are one step each.
"""
