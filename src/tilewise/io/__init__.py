"""Reading users' tables, and writing blocks and results.

Every table, whatever it is for, is read in the same two stages. First `outline` decides from its
first lines (`head`) how it is written: the `separators`, the `titles` and `header`, and the `marks`
in its `spelling` of numbers and missing values. Then its `cells` are cut and converted by the
compiled pass in `scan`, and handed on as `rows` of numbers or as typed `columns`. That needs
nothing but the bytes and the outline, so threads take a few `lines` at a time, and jobs take
`parts`. A small sheet is read whole by the first stage, as `records`, and `parquet` brings its own
types.
"""
