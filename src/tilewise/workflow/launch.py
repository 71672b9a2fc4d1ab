"""Running the workflow from a program."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from tilewise.runtime.errors import PREFIX, InputError
from tilewise.runtime.paths import existing_file
from tilewise.workflow.folders import RESULTS_VARIABLE


def run(
    config: Mapping[str, Any] | str | os.PathLike[str],
    *,
    directory: str | os.PathLike[str] = ".",
    cores: int | None = None,
    arguments: str | Sequence[str] = (),
    quiet: bool = False,
) -> list[Path]:
    """Run a config through the workflow, as the `tilewise` command does, and list its results.

    Args:
        config: What a config file holds, such as {"tables": {...}}, or the path of such a file.
        directory: The folder to run in. It gets `results`, and the config's paths start from it.
        cores: How many cores to use. The default is all.
        arguments: Any others for the command, such as ["--profile", "slurm"] or a single target.
        quiet: Print no progress and no summary.

    Returns:
        The path of every result that was asked for, or that those come from, in order.

    Raises:
        InputError: The run failed, for the reason that the command would print.
    """
    folder = Path(directory).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    words = shlex.split(arguments) if isinstance(arguments, str) else [*map(str, arguments)]
    words += ["--cores", str(cores)] * (cores is not None) + ["--quiet"] * quiet
    # In the folder, since the jobs on a cluster read the config too
    with tempfile.TemporaryDirectory(prefix=".run-", dir=folder) as scratch:
        results = Path(scratch, "results.json")
        if isinstance(config, Mapping):
            file, name = Path(scratch, "config.json"), "the config"
            file.write_text(json.dumps(config, default=_plain))
        else:
            file, name = Path(existing_file(config, "config")).absolute(), os.fspath(config)
        try:
            _command([*words, "--configfile", str(file)], folder, results)
        except InputError as error:
            raise InputError(str(error).replace(str(file), name)) from None
        return [*map(Path, json.loads(results.read_text()))] if results.exists() else []


def _command(arguments: list[str], folder: Path, results: Path) -> None:
    """Run it in a process of its own, since Snakemake keeps state and has an event loop."""
    with subprocess.Popen(
        [sys.executable, "-P", "-m", "tilewise", *arguments],
        cwd=folder,
        env=os.environ | {RESULTS_VARIABLE: str(results)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    ) as process:
        try:
            errors = [line.removeprefix(PREFIX).strip() for line in _errors(process.stdout or ())]
        except KeyboardInterrupt:
            with suppress(subprocess.TimeoutExpired):  # A terminal interrupts the command too.
                process.communicate(timeout=3)
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
    if process.returncode:
        raise InputError("\n".join(errors) or f"the run failed; see {folder / '.snakemake/log'}")


def _errors(output: Iterable[str]) -> Iterator[str]:
    """Yield the command's error lines, and pass its other lines on as they come."""
    for line in output:
        if line.startswith(PREFIX):
            yield line
        else:
            sys.stderr.write(line)


def _plain(value: Any) -> Any:
    """Turn what JSON does not know, such as a path, a range or numpy's numbers, to what it does."""
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range | Mapping):
        return [*value] if isinstance(value, range) else dict(value)
    raise InputError(
        f"the config holds a {type(value).__name__}; use text, numbers, lists and dicts"
    )
