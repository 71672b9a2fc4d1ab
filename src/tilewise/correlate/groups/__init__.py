"""Which groups are there among the samples?

No one recipe finds the groups of every cohort: some show in a hundred features and some in
thousands, some in how far features rise and some in all their variation. So the samples are seen in
several *views*, each view is clustered in several ways, and the groups are their consensus. A
consensus exists in any data, so separate evidence gives each group its verdict.

    absent -> candidates -> cleaning -> replicates -> views -> clusterings -> consensus
           -> gaps and bimodality -> verdicts -> placing

`find` takes them in that order. Groups are counted from 0 in arrays, and from 1 wherever a user
sees them.
"""
