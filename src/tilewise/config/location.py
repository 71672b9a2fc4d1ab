"""Where the workflow's own files are: the Snakefile, rules, scripts, schema and profiles."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; in a clone they are at the top.
_IS_WHEEL = (_PACKAGE / "workflow/Snakefile").exists()
WORKFLOW = _PACKAGE / "workflow" if _IS_WHEEL else _PACKAGE.parents[1]
