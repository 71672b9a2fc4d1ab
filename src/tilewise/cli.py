"""The `tilewise` command: Snakemake with the bundled workflow, and `tilewise init`."""

import gc
import json
import os
import re
import shutil
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from tilewise import __version__
from tilewise.config.location import WORKFLOW
from tilewise.runtime.errors import PREFIX, InputError
from tilewise.workflow.folders import RESULTS_VARIABLE

if TYPE_CHECKING:
    from tilewise.workflow.internals import Command, Snakemake

_PLUGINS = {  # For each profile, the extra that brings its executor, and that module
    "slurm": ("slurm", "snakemake_executor_plugin_slurm"),
    "generic": ("cluster", "snakemake_executor_plugin_cluster_generic"),
}
_SETS_CORES = re.compile(r"-[a-z]*[cj]|--(cores|jobs|profile|executor)")

USAGE = """\
usage: tilewise [OPTION ...] [FILE ...]   run the jobs in config.yaml, or make only these files
       tilewise init                      write a starter config.yaml and its example data

Results go to results/SECTION/NAME, and report.html there is the page to read first. A FILE is one
of them, such as results/correlate/NAME/pearson/matrix.parquet.

options:
  --configfile FILE   use another config
  --cores N           use N cores, in place of all
  --profile slurm     submit the jobs to SLURM; or generic, for PBS, SGE and LSF
  --keep-going        finish the other jobs when one fails
  --dry-run           show what would run, and why
  --verbose           show Snakemake's output, which is always in .snakemake/log
  --quiet             show only errors
  --version           show the version
  --help              show this text

Any other option is passed to Snakemake, and `snakemake --help` lists them all.\
"""


def main() -> None:
    arguments = sys.argv[1:]
    try:
        if {"-h", "--help"}.intersection(arguments):
            print(USAGE)
        elif {"-v", "--version"}.intersection(arguments):
            print(f"tilewise {__version__}")
        elif arguments == ["init"]:
            init(Path.cwd())
        elif arguments[:1] == ["init"]:
            raise InputError("init takes no arguments; run it in the folder that you want to use")
        else:
            sys.exit(0 if run_workflow(arguments) else 1)
    except InputError as error:
        sys.exit(f"{PREFIX}{error}")
    except KeyboardInterrupt:
        from tilewise.workflow.terminal import INTERRUPTED

        sys.exit(INTERRUPTED)
    except BrokenPipeError:  # As with `| head`. Python would fail again on flushing at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)


def run_workflow(arguments: list[str]) -> bool:
    """Run Snakemake in this process, and tell whether it succeeded."""
    gc.set_threshold(200_000)  # Importing and planning make many objects, and little garbage.
    from tilewise.config.files import check_yaml  # These are slow to import.
    from tilewise.runtime.logs import QUIET_VARIABLE
    from tilewise.workflow.internals import Command
    from tilewise.workflow.terminal import Terminal

    _use_writable_cache()
    results_list = os.environ.pop(RESULTS_VARIABLE, None)
    command = Command(snakemake_arguments([word for word in arguments if word != "--verbose"]))
    for path in command.config_files:  # Snakemake reads them before the workflow can.
        check_yaml(path)
    if command.is_dry_run:
        sys.stderr.write(command.remarks.getvalue())
        return _run_dry(command)
    if verbose := "--verbose" in arguments or command.asks_for_output:
        sys.stderr.write(command.remarks.getvalue())
    else:
        os.environ[QUIET_VARIABLE] = "1"
    terminal, succeeded = (
        Terminal(verbose=verbose, quiet=not verbose and command.take_quiet()),
        None,
    )
    try:
        succeeded = command.run(terminal.attach)
    finally:
        terminal.close(succeeded)
    if results_list:
        Path(results_list).write_text(json.dumps([*map(str, terminal.results())]))
    gc.freeze()  # The last collection would free nothing of use.
    return succeeded


def _run_dry(command: "Command") -> bool:
    from tilewise.workflow.causes import why_again

    parsed: list[Snakemake] = []
    if succeeded := command.run(parsed.append):
        sys.stdout.writelines(f"{line}\n" for line in why_again(parsed[0]))
    return succeeded


def _use_writable_cache() -> None:
    """Snakemake, matplotlib and the kernels keep files in the home folder, if they can."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    with suppress(OSError):
        cache.mkdir(parents=True, exist_ok=True)
    if not os.access(cache, os.W_OK):
        own = Path(".snakemake/tilewise/cache").absolute()
        os.environ["XDG_CACHE_HOME"] = str(own)
        os.environ.setdefault("MPLCONFIGDIR", str(own / "matplotlib"))


def snakemake_arguments(arguments: list[str]) -> list[str]:
    arguments = [
        word
        for argument in arguments
        for word in (argument.split("=", 1) if argument.startswith("--profile=") else [argument])
    ]
    # Snakemake's --quiet and --configfile take lists, and would swallow a file that follows them.
    for i, word in reversed([*enumerate(arguments)]):
        following = arguments[i + 1 : i + 3]
        if word in ("-q", "--quiet") and following and following[0].startswith("results"):
            arguments[i] = "--quiet=all"
        elif word == "--configfile" and following[1:] and following[1].startswith("results"):
            arguments[i : i + 2] = [f"{word}={following[0]}"]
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
        raise InputError(f"--profile {argument} needs a plugin; install tilewise with [{extra}]")
    return str(bundled)


def init(folder: Path) -> None:
    """Write the example config, and its data under example/. Nothing is overwritten."""
    config, data = folder / "config.yaml", folder / "example"
    for path in config, data:
        if path.exists():
            raise InputError(f"{path} exists already; move it away, or run init in another folder")
    shutil.copytree(WORKFLOW / "config/example", data, copy_function=shutil.copyfile)
    data.chmod(0o755)  # Not the mode of a read-only install
    example = (WORKFLOW / "config/config.yaml").read_text(encoding="utf-8")
    config.write_text(example.replace("config/example/", "example/"), encoding="utf-8")
    print("Wrote config.yaml and example/. Run `tilewise`, then put your own jobs in their place.")
