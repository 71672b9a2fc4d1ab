"""Faults that the steps' callers treat in ways of their own."""

from tilewise.runtime.errors import InputError


class TypeMismatchError(InputError):
    """Other types of column would mend this fault."""


class QueryError(InputError):
    """The fault is in running the steps that made a query, not in the step that asked for its
    rows."""


class UnknownColumnsError(Exception):
    """It ends a dry run at a step whose columns only the user's function knows."""


class UnknownNameError(InputError):
    """It holds just the name; whoever knows the table words it."""
