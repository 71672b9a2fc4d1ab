"""What the clusters mean: their annotations and markers, and the samples that look wrong."""
