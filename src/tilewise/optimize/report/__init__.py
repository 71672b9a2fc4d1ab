"""The page of a search, and the measures and figures on it."""
