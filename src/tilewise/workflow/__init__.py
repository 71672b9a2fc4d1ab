"""What the rules call: the files that each job reads, what it is made from, and what it needs.

The Snakefile imports this package, so nothing in it needs a numerical library.
"""
