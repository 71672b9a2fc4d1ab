# Time that Snakemake would lose on every run. It reaches into Snakemake, so the version is pinned.

import atexit
import gc

from snakemake.persistence import PersistenceBase

# Planning makes many objects and little garbage, and the last collection would free nothing of use.
gc.set_threshold(200_000)
atexit.register(gc.freeze)


def serialise_param(self, value, with_pandas=PersistenceBase._serialize_param_pandas):
    """Snakemake imports pandas, in a quarter of a second, to ask if a param is a data frame."""
    if "pandas" in sys.modules:
        return with_pandas(self, value)
    return self._serialize_param_builtin(value)


PersistenceBase._serialize_param_pandas = serialise_param


def lift_rate_limit():
    """The limit on job starts protects a queue. Locally it only holds the run open at the end."""
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None
