"""Make one alignment of the mappings proposed for a pair's parts.

Mappings are taken in a total order, the most confident first, and one is dropped only if it clashes
with those already kept. So the order of the jobs cannot matter, and every drop has a reason.
"""
