import signal
import sys

import lean  # noqa: F401

from tilewise.align.match import match_part
from tilewise.job import run

# Unwind when cancelled, so that an external matcher is ended too.
signal.signal(signal.SIGTERM, lambda *_: sys.exit(128 + signal.SIGTERM))
run(match_part)
