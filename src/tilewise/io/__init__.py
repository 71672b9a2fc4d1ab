"""Reading users' tables, and writing blocks and results.

`table` finds a file's dialect and header in its first lines. What lies below the header is cut into
`parts` for jobs, whose `lines` threads take a few at a time, and `rows` parses those with the
compiled scanner in `scan`. Parsing needs nothing but the bytes and the `Table`.
"""
