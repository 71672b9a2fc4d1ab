"""What a program that cannot be observed may read, besides the working folder.

That is each file and folder named in its command or in the scripts which that names, and the
folders of those scripts.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from tilewise.runtime import imports
from tilewise.runtime.reads import places
from tilewise.runtime.reads.states import SMALL_BYTES

_QUOTED = re.compile(r""""([^"\n]+)"|'([^'\n]+)'""")
_WORD = re.compile(r"""[^\s"'`=,;:|&<>()]+""")
_NUMBER = re.compile(r"[-+\d.e]*\d")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_OPEN_END = re.compile(r"[^/]*[*?[{$%].*")  # Of a pattern or a template
_REDIRECTED = re.compile(r""">+\s*("[^"]+"|'[^']+'|[^\s;|&()]+)""")
_SCRIPT = re.compile(r".*\.(py|(ba|z)?sh|[Rr]|pl|jl|m|rb|js|awk|ya?ml|toml|ini|cfg|conf)")
_PROGRAM = re.compile(r"(?:^|[|;&(`])\s*(?:\w+=\S*\s+)*([\w.+-]+)(?!\S)")


def programs(command: str) -> list[str]:
    """List the programs on the PATH that a shell command starts."""
    return [*filter(None, map(shutil.which, _PROGRAM.findall(command)))]


class Reach:
    """It yields each path once, however many commands name it. `home` is the working folder."""

    def __init__(self, home: str) -> None:
        self._home, self._words, self._scripts = home, set[tuple[str, str]](), set[str]()

    def written(self, command: str, folder: str) -> list[str]:
        """List the files that a shell command sends its output to."""
        names = (os.path.expanduser(name.strip("'\"")) for name in _REDIRECTED.findall(command))
        return [os.path.normpath(os.path.join(folder, name)) for name in names]

    def of_command(self, command: str, folder: str, variables: Mapping[str, str]) -> Iterator[str]:
        """Yield the paths that it names. One with a slash may be of a file that is not there."""
        text = _VARIABLE.sub(lambda match: variables.get(match[1], match[0]), command)
        return self._named(_REDIRECTED.sub("", text), [folder], is_shell=True)

    def of_script(self, path: str, folders: list[str]) -> Iterator[str]:
        """Yield a script's folder and modules, and the paths in its text other than of results."""
        if path in self._scripts or not (text := _script_text(path)):
            return
        self._scripts.add(path)
        if not places.installation(path) and not places.is_machinery(os.path.join(path, "../..")):
            yield os.path.dirname(path)
        is_shell = path.endswith("sh") or bool(re.match(r"#!.*sh\b", text))
        folders = [*folders, os.path.dirname(path)]
        for found in self._named(os.path.expandvars(text), folders, is_shell):
            if not places.is_within(found, os.path.join(self._home, "results")):
                yield found
        for module in map(str, imports.local_modules(Path(path)) if path.endswith(".py") else []):
            yield module
            yield from self.of_script(module, folders)

    def _named(self, text: str, folders: list[str], is_shell: bool) -> Iterator[str]:
        words = [*_WORD.findall(text), *map("".join, _QUOTED.findall(text))]
        words = [os.path.expanduser(w) for w in dict.fromkeys(words) if not _NUMBER.fullmatch(w)]
        entered = re.findall(r"""\b(?:cd|pushd) +["']?([^\s"';&|]+)""", text) if is_shell else []
        folders = [*folders, *(os.path.join(folders[0], os.path.expanduser(f)) for f in entered)]
        for folder in dict.fromkeys(folders):
            for word in (word for word in words if (folder, word) not in self._words):
                self._words.add((folder, word))
                program = shutil.which(word) if is_shell and word.isprintable() else None
                for path in filter(None, [self._resolved(word, folder), program]):
                    yield (path := os.path.abspath(path))
                    if places.counts(path, self._home):
                        yield from self.of_script(path, folders)

    def _resolved(self, word: str, folder: str) -> str | None:
        fixed = word if os.path.exists(os.path.join(folder, word)) else _OPEN_END.sub("", word)
        path = os.path.normpath(os.path.join(folder, fixed))
        if not fixed or places.is_within(self._home, path):  # As are . and .. and /
            return None
        may_come = "/" in fixed.strip("/") and os.path.isdir(os.path.dirname(path))
        return path if may_come or os.path.exists(path) else None


def _script_text(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= SMALL_BYTES:
            text = Path(path).read_text("utf-8", errors="replace")
            is_script = _SCRIPT.fullmatch(path) or text.startswith("#!") or os.access(path, os.X_OK)
            return text if is_script and "\0" not in text else ""
    return ""
