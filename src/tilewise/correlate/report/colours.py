"""The colour of each group or cluster, which is the same in every figure and on the page."""

# Okabe and Ito's, which readers with any common colour blindness can tell apart, then some of Tol's
COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#222222"),
    *("#882255", "#999999", "#332288", "#bbcc33"),
)
_LIGHT = {"#e69f00", "#56b4e9", "#f0e442", "#bbcc33"}


def colour(group: int) -> str:
    """Groups are counted from 0. Beyond twelve the colours repeat, so figures also give numbers."""
    return COLOURS[group % len(COLOURS)]


def ink_on(group: int) -> str:
    return "black" if colour(group) in _LIGHT else "white"
