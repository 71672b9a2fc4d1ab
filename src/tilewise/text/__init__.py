"""Read a table of numbers from a text file.

`table` finds the dialect and the header in the first lines. `chunks` cuts the rest into runs of
whole lines, and `strips` parses those on threads, with the compiled scanner in `scan`. Parsing a
chunk needs nothing but its bytes and the `Table`.
"""
