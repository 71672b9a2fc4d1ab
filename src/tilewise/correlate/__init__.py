"""From an expression matrix to patient groups, or to a network. The folders follow the data:

    read -> prepare -> measures -> cluster -> interpret -> report
                                -> network ------------->

`store` holds what one job leaves on disk for the next. What is compared, samples or features, is
called a *vector*, and the entries along it are its *positions*.
"""
