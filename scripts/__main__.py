"""`python scripts SECTION/STEP --option ...` runs a step with this workflow's own package.

A step reads files, calls the library, and writes files. Rules start their steps this way because
Snakemake's `script:` adds a tenth of a second to each.
"""

import gc
import runpy
import sys
from pathlib import Path

scripts = Path(__file__).absolute().parent
sys.path[0] = str(scripts.parent / "src")  # In a clone
if scripts.parent.name == "workflow":  # In a wheel; last, so a conda environment's libraries lead
    sys.path.append(str(scripts.parents[2]))

gc.set_threshold(200_000)  # Importing the libraries makes many objects, and no garbage.
runpy.run_path(str(scripts / f"{sys.argv.pop(1)}.py"), run_name="__main__")
