"""Multi-objective search, with the evaluations spread over many workers.

An algorithm is asked for points and told their values, always in the order in which it gave them
(`search`). So a run depends on its seed alone, and not on where or how fast points are evaluated
(`engines`). For the same reason a record of the evaluations is a checkpoint: a killed run starts
over, and takes its answers from that record until it has caught up (`journal`).
"""
