"""Imported first by the adapters of jobs that put their own threads on blocks.

The libraries' threads would compete with those, and make sums depend on the number of cores.
"""

import os

os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")
