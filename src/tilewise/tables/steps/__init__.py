"""The steps. Each is a function of a table, the run and its settings, and a line here.

It gives a table, or a `Statistic` if it is among `plan.SPREADING`. Its settings are in the schema.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

# By name, so that a job imports only the libraries of its own steps
STEPS = {
    "filter": "verbs.filter_rows",
    "mutate": "verbs.mutate",
    "transmute": "verbs.transmute",
    "summarise": "verbs.summarise",
    "summarize": "verbs.summarise",
    "arrange": "verbs.arrange",
    "distinct": "verbs.distinct",
    "slice": "verbs.slice_rows",
    "select": "naming.select",
    "rename": "naming.rename",
    "group_by": "naming.group_by",
    "ungroup": "naming.ungroup",
    "regroup": "naming.regroup",
    "inner_join": "joins.inner_join",
    "left_join": "joins.left_join",
    "right_join": "joins.right_join",
    "full_join": "joins.full_join",
    "semi_join": "joins.semi_join",
    "anti_join": "joins.anti_join",
    "covariance": "covariance.covariance",
    "correlation": "covariance.correlation",
    "pca": "covariance.pca",
    "sample": "sample.sample",
    "lm": "lm.lm",
    "within_group": "python.within_group",
    "map_reduce": "python.map_reduce",
    "learn": "learn.learn",
    "complete": "complete.complete",
}


def function_of(kind: str) -> Callable[..., Any]:
    module, name = STEPS[kind].split(".")
    return getattr(import_module(f"{__name__}.{module}"), name)
