"""Names that can each head a column of a result."""

ID_COLUMN = "id"


def make_unique(names: list[str]) -> list[str]:
    """Give each repeat the first free suffix of .1, .2, ..., as R's `make.unique` does."""
    taken, last_suffix = {ID_COLUMN, *names}, {ID_COLUMN: 0}
    unique = []
    for name in names:
        free = name
        if name in last_suffix:
            while free in taken:
                last_suffix[name] += 1
                free = f"{name}.{last_suffix[name]}"
            taken.add(free)
        last_suffix.setdefault(name, 0)
        unique.append(free)
    return unique
