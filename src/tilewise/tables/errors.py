"""Faults that the steps' callers treat in ways of their own."""

from tilewise.errors import InputError


class TypeMismatchError(InputError):
    """A fault that other types of column would mend."""


class QueryError(InputError):
    """A fault in running the steps that made a query, not in the step that asked for its rows."""


class UnknownColumnsError(Exception):
    """Ends a dry run at a step whose columns only the user's function knows."""


class UnknownNameError(InputError):
    """Holds just the name; whoever knows the table words it."""
