"""From trees to a page that says how many groups there are, how sure that is, and what marks them.

`values`, `neighbours`, `choice` and `markers` are steps that each leave a table, and never see the
annotations. `page` joins their tables with the annotations, and needs neither blocks nor matrix.
"""
