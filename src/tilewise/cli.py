"""The `tilewise` command: Snakemake with the bundled workflow, and `tilewise init`."""

import argparse
import gc
import os
import re
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

from tilewise import __version__
from tilewise.errors import PREFIX, InputError

_PACKAGE = Path(__file__).parent
# A wheel carries the workflow inside the package; in a clone it is at the top.
WORKFLOW = _PACKAGE / "workflow" if (_PACKAGE / "workflow").is_dir() else _PACKAGE.parents[1]

_PLUGINS = {  # For each profile, the extra that brings its executor, and that module
    "slurm": ("slurm", "snakemake_executor_plugin_slurm"),
    "generic": ("cluster", "snakemake_executor_plugin_cluster_generic"),
}
_SETS_CORES = re.compile(r"-[a-z]*[cj]|--(cores|jobs|profile|executor)")

USAGE = """\
usage: tilewise init                  write a starter config.yaml and its example data
       tilewise [SNAKEMAKE ARGUMENTS]  run the jobs in config.yaml, on all cores

Common arguments:
  --configfile FILE   use another config
  --cores N           use N cores
  --profile slurm     submit the jobs to SLURM; or generic, for PBS, SGE and LSF
  --dry-run           show what would run
  --keep-going        finish the other jobs when one fails
  FILE                make only this result, such as results/correlate/NAME/pearson/matrix.parquet

`snakemake --help` lists them all.\
"""


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["init"]:
        if arguments[1:]:
            sys.exit(USAGE)
        init(Path.cwd())
    elif arguments in (["-h"], ["--help"]):
        print(USAGE)
    elif arguments == ["--version"]:
        print(f"tilewise {__version__}")
    else:
        gc.set_threshold(200_000)  # Importing Snakemake makes many objects, and no garbage.
        from snakemake.cli import main as snakemake  # Slow to import

        _check_config_files(arguments)
        snakemake(snakemake_arguments(arguments))


def _check_config_files(arguments: list[str]) -> None:
    """Snakemake reads them before the workflow can."""
    from tilewise.config import check_yaml

    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", default=[])
    try:
        for path in parser.parse_known_args(arguments)[0].configfile:
            check_yaml(path)
    except InputError as error:
        sys.exit(f"{PREFIX}{error}")


def snakemake_arguments(arguments: list[str]) -> list[str]:
    arguments = [
        word
        for argument in arguments
        for word in (argument.split("=", 1) if argument.startswith("--profile=") else [argument])
    ]
    cores_are_set = "SNAKEMAKE_PROFILE" in os.environ or any(map(_SETS_CORES.match, arguments))
    return [
        *([] if cores_are_set else ["--cores", "all"]),
        *("--snakefile", str(WORKFLOW / "Snakefile")),
        *map(_bundled_profile, ["", *arguments], arguments),
    ]


def _bundled_profile(previous: str, argument: str) -> str:
    """`--profile NAME` means a bundled profile, unless there is a folder of that name here."""
    bundled = WORKFLOW / "profiles" / argument
    is_bundled = previous == "--profile" and bundled.is_dir() and not Path(argument).exists()
    if not is_bundled:
        return argument
    extra, plugin = _PLUGINS.get(argument, ("", ""))
    if plugin and not find_spec(plugin):
        sys.exit(f"{PREFIX}--profile {argument} needs a plugin; install tilewise with [{extra}]")
    return str(bundled)


def init(folder: Path) -> None:
    """Write the example config, and its data under example/. Nothing is overwritten."""
    config, data = folder / "config.yaml", folder / "example"
    for path in config, data:
        if path.exists():
            sys.exit(f"{PREFIX}{path} exists already; move it away, or run init in another folder")
    shutil.copytree(WORKFLOW / "config/example", data, copy_function=shutil.copyfile)
    data.chmod(0o755)  # Not the mode of a read-only install
    example = (WORKFLOW / "config/config.yaml").read_text(encoding="utf-8")
    config.write_text(example.replace("config/example/", "example/"), encoding="utf-8")
    print("Wrote config.yaml and example/. Run `tilewise`, then put your own jobs in their place.")
