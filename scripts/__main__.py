"""`python scripts NAME --option ...` runs the adapter NAME with this workflow's own package.

Rules start their jobs this way because Snakemake's `script:` adds a tenth of a second to each.
"""

import gc
import runpy
import sys
from pathlib import Path

root = Path(__file__).absolute().parents[1]
sys.path.insert(0, str(root / "src"))  # In a clone
if root.name == "workflow":  # In a wheel; last, so that a conda environment's libraries come first
    sys.path.append(str(root.parents[1]))

gc.set_threshold(200_000)  # Importing the libraries makes many objects, and no garbage.
runpy.run_module(sys.argv.pop(1), run_name="__main__")
