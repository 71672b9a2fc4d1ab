"""Running the workflow from a program."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml

from tilewise.runtime.errors import PREFIX, InputError
from tilewise.runtime.paths import existing_file


def run(
    config: Mapping[str, Any] | str | os.PathLike[str],
    *,
    directory: str | os.PathLike[str] = ".",
    cores: int | None = None,
    arguments: Sequence[str] = (),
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
        The path of every file in the jobs' results folders, in order.

    Raises:
        InputError: The run failed, for the reason that the command would print.
    """
    folder = Path(directory).expanduser().absolute()
    folder.mkdir(parents=True, exist_ok=True)
    options = ["--cores", str(cores)] * (cores is not None) + ["--quiet"] * quiet
    if isinstance(config, Mapping):
        # In the folder, since the jobs on a cluster read it too
        with tempfile.NamedTemporaryFile(
            "w", prefix=".config-", suffix=".json", dir=folder
        ) as file:
            json.dump(config, file, default=_plain)
            file.flush()
            _command([*arguments, *options], Path(file.name), folder, "the config")
        jobs = config
    else:
        path = Path(existing_file(config, "config")).absolute()
        _command([*arguments, *options], path, folder, os.fspath(config))
        jobs = yaml.safe_load(path.read_bytes())
    results = (
        folder / "results" / section / str(name) for section in jobs for name in jobs[section] or ()
    )
    return sorted(path for job in results for path in job.rglob("[!.]*") if path.is_file())


def _command(arguments: list[str], config: Path, folder: Path, config_name: str) -> None:
    """Run it in a process of its own, since Snakemake keeps state and has an event loop."""
    command = [sys.executable, "-P", "-m", "tilewise", *arguments, "--configfile", str(config)]
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    errors = []
    with subprocess.Popen(command, cwd=folder, errors="replace", **pipes) as process:
        assert process.stdout
        try:
            for line in process.stdout:
                if line.startswith(PREFIX):
                    errors.append(
                        line.removeprefix(PREFIX).strip().replace(str(config), config_name)
                    )
                else:
                    sys.stderr.write(line)
        except KeyboardInterrupt:
            process.send_signal(signal.SIGINT)
            process.communicate()
            raise
    if process.returncode:
        raise InputError("\n".join(errors) or f"the run failed; see {folder / '.snakemake/log'}")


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
