"""From a user's files to samples, features and annotations.

`inputs` opens a `source` of any kind: a table (`expression`), a folder of `sample_files`, or
`anndata`. A table's columns get their `roles` from their values (`likeness`), from the `families`
of their names, and from what is known of programs and names, which is all data in `formats`.
"""
