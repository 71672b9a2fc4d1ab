"""Each Python program that the user's code starts runs this first, to note what it opens.

That may be any Python, without tilewise, so this imports nothing that is slow or new. Its folder is
put first on PYTHONPATH, and it hands over to the file of this name that it would otherwise hide.
"""

import os
import sys


def _observe(notes: str) -> None:
    standard = os.path.dirname(os.__file__) + os.sep
    with open(notes, "rb") as file:  # A command runs many times, and mostly opens the same files.
        known = {line.partition(b"\t")[2] for line in file.read(1 << 20).split(b"\n")}

    def note(kind: str, name: "str | bytes") -> None:
        path = os.path.abspath(os.fsdecode(name))
        folder, base = os.path.split(path)
        if folder.endswith("__pycache__") and base.endswith(".pyc"):
            path = os.path.join(os.path.dirname(folder), base.partition(".")[0] + ".py")
        key = os.fsencode(kind + "\t" + path)
        if key in known or "\n" in path or (path.startswith(standard) and "-packages" not in path):
            return
        known.add(key)
        stamp = b""
        if kind == "read" and os.path.exists(path):
            it = os.stat(path)
            stamp = b"%d:%d:%d:%d" % (it.st_size, it.st_mtime_ns, it.st_ctime_ns, it.st_ino)
        if kind != "read" or not os.path.isdir(path):
            with open(notes, "ab") as file:
                file.write(stamp + b"\t" + key + b"\n")

    def hear(event: str, arguments: tuple) -> None:  # type: ignore[type-arg]
        if event not in {"open", "import", "os.listdir", "os.scandir"}:
            return
        name = arguments[1] if event == "import" else arguments[0]
        if name is None or isinstance(name, int) or name == notes:
            return
        caller = sys._getframe().f_back
        if event.startswith("os.") and caller and "importlib" in caller.f_code.co_filename:
            return
        try:
            if event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR):
                note("wrote", name)
            if event != "open" or not arguments[2] & (os.O_WRONLY | os.O_TRUNC | os.O_EXCL):
                note("listed" if event.startswith("os.") else "read", name)
        except (OSError, ValueError):  # The program is about to hear of that itself.
            pass

    sys.addaudithook(hear)


def _hand_over() -> None:
    own = sys.modules.pop(__name__)
    sys.path[:] = [path for path in sys.path if path != os.path.dirname(__file__)]
    try:
        __import__(__name__)
    except ImportError:
        sys.modules[__name__] = own


if __name__ == "sitecustomize":
    _hand_over()
    if hasattr(sys, "addaudithook") and os.path.exists(os.environ.get("TILEWISE_NOTES", "")):
        _observe(os.environ["TILEWISE_NOTES"])
