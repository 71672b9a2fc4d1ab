"""From an expression matrix to patient groups.

    [parse] -> split -> [ranks] -> tile, for each pair of blocks -> matrix -> tree -> clusters

What is compared, samples or features, is called a *vector*, and the entries along it *positions*.
A block holds whole vectors side by side. `layout` decides the blocks and their pairs, and
`measures` has the mathematics; the other modules are one step each.
"""
