"""Tables larger than memory: a file becomes parquet blocks, and a list of steps runs over them.

A step takes a table and gives a table. The verbs only add to one SQL query, which DuckDB runs once
rows are needed. A statistic is a map over blocks and an exact merge, so its parts can be jobs.
"""
