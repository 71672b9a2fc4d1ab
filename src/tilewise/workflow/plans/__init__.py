"""The plan of each section. The rules in `rules/SECTION/` name its methods."""
