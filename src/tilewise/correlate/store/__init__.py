"""What one job leaves on disk for the next, in the order in which it is made:

study -> joined -> cohort, in a layout -> tiles -> matrix -> trees
                                       -> edges
"""
