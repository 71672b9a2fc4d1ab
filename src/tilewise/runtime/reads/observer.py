"""The audit hook (PEP 578) that hears what the user's code does with files.

It also hears when that code goes out of sight, by starting a program or by loading a compiled
library that may open files by itself. From then on, all within reach counts as read.
"""

import os
import re
import shlex
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, wraps
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from tilewise.runtime.reads import places
from tilewise.runtime.reads.notes import Notebook, Notes
from tilewise.runtime.reads.reach import Reach
from tilewise.runtime.reads.record import Use

# These libraries open their users' files through Python, and what programs they start only look at
# the machine.
_IN_SIGHT = re.compile(
    r"(numpy|scipy|pandas|sklearn|statsmodels|joblib|threadpoolctl|numba|llvmlite|matplotlib|PIL"
    r"|contourpy|kiwisolver|pymoo|moocore|yaml|markupsafe|psutil|regex|dateutil|narwhals"
    r"|numexpr|bottleneck|pyarrow|cloudpickle|typing_extensions)\b"
)
# No event tells of these: the exceptions among those libraries' functions, and libraries that were
# loaded before the user's code. So a mention of one in that code is enough.
_OUT_OF_SIGHT = re.compile(
    rb"\b(pyarrow|duckdb|read_parquet|mmread|sqlite3|shelve|dbm|ctypes|cffi|xopen)\b"
)
_SPAWNER = re.compile(r".*\.popen_(?!fork$).*")  # Of multiprocessing and joblib
_FINDERS = "importlib", "_frozen_importlib", "pkgutil", "pkg_resources", "zipimport"
_SOUGHT = "tilewise.stat"
_CHILDREN = str(Path(__file__).with_name("children"))


class Observer:
    """A process has at most one at a time. It hears nothing outside `observed`."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook, self._notes, self._reach = notebook, Notes(notebook), Reach(notebook.home)
        self._sources, self._is_out_of_sight = list[str](), False
        self._asked, self._variables = set[Any](), dict[str, str | None]()
        self.handlers: dict[str, Callable[..., None]] = {
            "open": self._opened,
            _SOUGHT: self._sought,
            "os.chdir": lambda _: self._asked.clear(),
            "sqlite3.connect": lambda path: self._use(path, Use.NAMED),
            "import": self._imported,
            "ctypes.dlopen": self._linked,
            "os.system": self._started,
            "subprocess.Popen": lambda _, words, *rest: self._started(words, *rest),
            "os.posix_spawn": lambda _, words, variables: self._started(words, None, variables),
            "os.exec": lambda _, words, variables: self._started(words, None, variables),
            **dict.fromkeys(["os.listdir", "os.scandir"], self._listed),
            "os.mkdir": lambda path, _, within: self._wrote(path, within),
            "os.remove": self._wrote,
            "os.rename": self._renamed,
        }

    def start(self) -> None:
        _install()
        _Current.observer = self
        search_path = os.pathsep.join(filter(None, [_CHILDREN, os.environ.get("PYTHONPATH")]))
        added = {"PYTHONPATH": search_path, "TILEWISE_NOTES": str(self._notes.of_children)}
        self._variables = {name: os.environ.get(name) for name in added}
        os.environ.update(added)

    def stop(self) -> None:
        _Current.observer = None
        for name, value in self._variables.items():
            os.environ.pop(name, None)
            os.environ.update({name: value} if value else {})
        self._notes.close()

    def _opened(self, file: Any, mode: str | None, flags: int) -> None:
        if not (path := _absolute(file)):
            return
        if flags & (os.O_WRONLY | os.O_RDWR):
            self._notes.wrote(path)
        if flags & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
            return
        with suppress(ValueError):  # Bytecode stands for its source.
            path = source_from_cache(path) if path.endswith(".pyc") else path
        self._notes.use(path, Use.READ)
        if path.endswith(".py") and path not in self._sources and not self._is_in_sight(path):
            self._sources.append(path)
            with suppress(OSError):
                if self._is_out_of_sight or _OUT_OF_SIGHT.search(Path(path).read_bytes()):
                    self._lose_sight()

    def _imported(self, module: str, extension: str | None, *_: Any) -> None:
        if extension:
            self._use(extension, Use.READ)
        elif "." not in module and not places.installation(sys.path[0]):
            self._use(os.path.join(sys.path[0], f"{module}.py"), Use.SOUGHT)
        is_foreign = extension and not (places.is_standard(extension) or _is_trusted(extension))
        if is_foreign or _SPAWNER.fullmatch(module):
            self._lose_sight()

    def _linked(self, library: Any) -> None:
        if library and not _is_trusted(_caller()):
            self._use(library, Use.READ)
            self._lose_sight()

    def _started(self, words: Any, folder: Any = None, variables: Any = None) -> None:
        if _is_trusted(_caller()):
            return
        words = [*map(os.fsdecode, [words] if isinstance(words, str | bytes | Path) else words)]
        is_line = len(words) == 1 or words[1:2] == ["-c"]
        command = " ".join(words[2:] or words) if is_line else shlex.join(words)
        folder = _absolute(folder or os.curdir) or self._notebook.home
        for path in self._reach.written(command, folder):
            self._notes.wrote(path)
        self._lose_sight()
        self._reached(self._reach.of_command(command, folder, variables or os.environ))

    def _listed(self, folder: Any) -> None:
        is_for_imports = sys._getframe(2).f_globals.get("__name__", "").startswith(_FINDERS)
        if (path := _absolute(folder or os.curdir)) and not is_for_imports:
            self._notes.listed(path)

    def _wrote(self, file: Any, within: int) -> None:
        """A name `within` an open folder, as when a tree is removed, cannot be placed."""
        if within == -1 and (path := _absolute(file)):
            self._notes.wrote(path)

    def _renamed(self, source: Any, target: Any, source_within: int, target_within: int) -> None:
        self._wrote(source, source_within)
        self._wrote(target, target_within)

    def _sought(self, file: Any) -> None:
        if (name := str(file)) not in self._asked:
            self._asked.add(name)
            self._use(file, Use.SOUGHT)

    def _use(self, file: Any, use: Use) -> None:
        if (path := _absolute(file)) and not (use == Use.SOUGHT and places.installation(path)):
            self._notes.use(path, use)

    def _lose_sight(self) -> None:
        if not self._is_out_of_sight:
            self._is_out_of_sight = True
            for path in self._notebook.reach:
                if os.path.isdir(path):
                    self._notes.tree(path)
                else:
                    self._notes.use(path, Use.NAMED)
        for source in (source for source in self._sources if not places.installation(source)):
            self._reached(self._reach.of_script(source, [self._notebook.home]))

    def _reached(self, paths: Iterable[str]) -> None:
        for path in (path for path in paths if not places.is_within(path, self._notebook.results)):
            if "*" in path:
                self._notes.pattern(path)
            elif not os.path.isdir(path):
                self._notes.use(path, Use.NAMED)
            elif not (self._notebook.is_reach_given or self._is_needless(path)):
                self._notes.tree(path)

    def _is_needless(self, folder: str) -> bool:
        """Tell whether a folder is watched already, or is none to watch."""
        home = self._notebook.home
        is_walked = places.is_within(folder, home) and "/." not in folder.removeprefix(home)
        is_unfit = places.is_common(folder) or places.is_machinery(folder)
        return is_walked or is_unfit or bool(places.installation(folder))

    def _is_in_sight(self, source: str) -> bool:
        return _is_trusted(source) or not places.counts(source, self._notebook.home)


class _Current:
    observer: Observer | None = None
    depth = 0  # Of calls to the user's code. Its threads are heard meanwhile too.
    thread = threading.local()


class observed:  # noqa: N801
    """Within this context the user's code runs. It is a class since that is quicker to enter."""

    def __enter__(self) -> None:
        _Current.depth += 1

    def __exit__(self, *_: object) -> None:
        _Current.depth -= 1


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "builtins.id":  # It is by far the commonest.
        return
    if not (_Current.depth and _Current.observer and event in _Current.observer.handlers):
        return
    if not getattr(_Current.thread, "is_noting", False):  # Taking a note raises events of its own.
        _Current.thread.is_noting = True
        try:
            _Current.observer.handlers[event](*arguments)
        finally:
            _Current.thread.is_noting = False


@cache
def _install() -> None:
    """Add the hook, and an event for the calls by which code asks whether a file is there."""
    plain_stat, plain_lstat = os.stat, os.lstat

    @wraps(plain_stat)
    def stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> Any:
        if dir_fd is None:
            sys.audit(_SOUGHT, path)
        return plain_stat(path, dir_fd=dir_fd, follow_symlinks=follow_symlinks)

    @wraps(plain_lstat)
    def lstat(path: Any, *, dir_fd: int | None = None) -> Any:
        if dir_fd is None:
            sys.audit(_SOUGHT, path)
        return plain_lstat(path, dir_fd=dir_fd)

    for able in os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks:
        able.update({stat}, [lstat] if plain_lstat in able else [])
    stat.__module__ = lstat.__module__ = "os"  # By which name they can be pickled
    os.stat, os.lstat = stat, lstat
    sys.addaudithook(_hear)


def _absolute(file: Any) -> str:
    """Return nothing for what is no path, such as a file descriptor."""
    if not isinstance(file, str | bytes | os.PathLike) or "\0" in (name := os.fsdecode(file)):
        return ""
    try:
        return name and (os.path.realpath(name) if os.pardir in name else os.path.abspath(name))
    except FileNotFoundError:  # The code has removed the folder that it is in.
        return ""


def _is_trusted(file: str) -> bool:
    folder = places.installation(file)
    return bool(folder and _IN_SIGHT.match(file, len(folder) + 1))


def _caller() -> str:
    """Return the file of the innermost code that is neither Python's nor tilewise's."""
    frame: Any = sys._getframe()
    while frame and (places.is_standard(file := frame.f_code.co_filename) or file[:1] == "<"):
        frame = frame.f_back
    return frame.f_code.co_filename if frame else ""
