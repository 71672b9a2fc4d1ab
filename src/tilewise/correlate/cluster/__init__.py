"""Trees as R builds them, their cuts, and the evidence for each cut.

Clusters are counted from 0 in arrays, and from 1 wherever a user sees them.
"""
