"""What a result was made from, so that it is made again when that changes.

A config names a job's inputs, but not what the user's own code reads. So while that code runs, an
`observer` hears of each file that Python opens, lists or looks for, in its `children` too. What
another program or a compiled library opens cannot be heard, and it is taken to read all within its
`reach`. A step's `recording` ends in a `record`, against which the next run checks the files. The
code's own output is told from other changes by the `sittings` in which it ran.
"""
