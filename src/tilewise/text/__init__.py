"""Read a table of numbers from a text file.

`table` finds the dialect and the header in the first lines. The rest, its `body`, is cut into parts
for jobs and `chunks` for threads, and `strips` parses those with the compiled scanner in `scan`.
Parsing a chunk needs nothing but its bytes and the `Table`.
"""
