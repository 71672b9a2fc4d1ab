"""Run a step as a job: options in, a log out, and one line if it fails."""

import argparse
import inspect
import json
import logging
import os
import signal
import sys
import time
import traceback
from collections.abc import Callable
from dataclasses import is_dataclass
from pathlib import Path
from typing import Any, NoReturn, get_args, get_origin

from tilewise.runtime.errors import EXPLAINED, InputError, is_full_disk
from tilewise.runtime.logs import open_log
from tilewise.runtime.machine import peak_megabytes

log = logging.getLogger("tilewise")


def run(step: Callable[..., None]) -> NoReturn:
    """Call `step` with an `--option` for each parameter. Its messages go to the file `--log`."""
    arguments = _parse_options(step)
    log_file = arguments.pop("log")
    open_log(log_file)
    log.debug(f"{step.__name__}({', '.join(f'{k}={v}' for k, v in arguments.items())})")
    started = time.monotonic()
    try:
        step(**arguments)
    except KeyboardInterrupt:
        log.debug("interrupted")
        sys.exit(128 + signal.SIGINT)
    except Exception as error:
        if not isinstance(error, InputError):
            log.debug(traceback.format_exc())
        log.error(" ".join(_explain(error, log_file).splitlines()))
        sys.exit(EXPLAINED)
    log.debug(
        f"done in {time.monotonic() - started:.2f} s, "
        f"with {time.process_time():.2f} core seconds and at most {peak_megabytes()} MB"
    )
    sys.stdout.flush()
    os._exit(0)  # Every file is closed, and unloading the libraries can outlast a small job.


def _explain(error: Exception, log_file: Path) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return f"out of memory ({error}); give the job more, or see {log_file}"
    if is_full_disk(error):
        return (
            f"the disk of {Path.cwd()} is full; make room and run again, which keeps what is done"
        )
    return f"{type(error).__name__}: {error}; see {log_file}"


def _parse_options(step: Callable[..., None]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(description=step.__doc__)
    parser.add_argument("--log", type=Path, required=True)
    for name, parameter in inspect.signature(step).parameters.items():
        kind, option = parameter.annotation, "--" + name.replace("_", "-")
        if get_origin(kind) is list:
            parser.add_argument(option, type=get_args(kind)[0], nargs="*", required=True)
        else:
            parser.add_argument(option, type=_converter(kind), required=True)
    return vars(parser.parse_args())


def _converter(kind: Any) -> Any:
    """A dataclass or dict arrives as JSON; any other type converts its own text."""
    if isinstance(kind, type) and is_dataclass(kind):
        return lambda text: kind(**json.loads(text))
    return json.loads if get_origin(kind) is dict else kind
