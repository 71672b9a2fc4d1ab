"""What a program that cannot be observed may read, besides the working folder.

That is each file and folder named in its command or in the scripts which that names, each that
matches a pattern in them, and the folders of those scripts.
"""

import glob
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path

from tilewise.runtime import imports
from tilewise.runtime.reads import places
from tilewise.runtime.reads.states import SMALL_BYTES

_QUOTED = re.compile(r""""([^"\n]+)"|'([^'\n]+)'""")
_WORD = re.compile(r"""[^\s"'`=,;:|&<>()]+""")
_NUMBER = re.compile(r"[-+\d.e]*\d")
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_OPEN_END = re.compile(r"[^/]*[*?[{$%].*")  # Of a pattern or a template
_TEMPLATE = re.compile(r"\$\{?\w+\}?|\{[^}]*\}|%[\d.]*[sdfg]|^\\*(?=\.\w+\$?$)|\\|\$$")
# A pattern with a folder, a beginning or an ending, so that not every file matches it
_TELLING = re.compile(r"[\w.][^\s*]*\*\S*|\S*\.\w+\*?|/\w\S*")
_VARYING = re.compile(r"\d\.\d|\d{4}|\s|^-")  # Such a word is an option, or new in each call.
# As in $HERE/../rates, whose start is most likely the script's folder
_AFTER_A_FOLDER = re.compile(r"(?:\$\{?\w+\}?|\{\w*\})?/(\.\./.+|(?<=[\w}]/).+)")
_CLIMBS = re.compile(r"""\b(parents?|dirname|pardir)\b|["']\.\.["']""")
_ENTERED = re.compile(r"""\b(?:cd|pushd) +["']?([^\s"';&|]+)""")
_REDIRECTED = re.compile(r""">+\s*("[^"]+"|'[^']+'|[^\s;|&()]+)""")
_SCRIPT = re.compile(r".*\.(py|(ba|z)?sh|[Rr]|pl|jl|m|rb|js|awk|ya?ml|toml|ini|cfg|conf)")
_PROGRAM = re.compile(r"(?:^|[|;&(`])\s*(?:\w+=\S*\s+)*([\w.+-]+)(?!\S)")


def programs(command: str) -> list[str]:
    """List the programs on the PATH that a shell command starts."""
    return [*filter(None, map(shutil.which, _PROGRAM.findall(command)))]


class Reach:
    """It yields each path once, however many commands name it. A path may be of a file that is not
    there, or a pattern. `home` is the working folder."""

    def __init__(self, home: str) -> None:
        self._home, self._words, self._scripts = home, set[tuple[str, str]](), set[str]()

    def written(self, command: str, folder: str) -> list[str]:
        """List the files that a shell command sends its output to."""
        found = []
        for match in _REDIRECTED.finditer(command):
            steps = [*_ENTERED.findall(command, 0, match.start()), match[1].strip("'\"")]
            found.append(os.path.normpath(os.path.join(folder, *map(os.path.expanduser, steps))))
        return found

    def of_command(self, command: str, folder: str, variables: Mapping[str, str]) -> Iterator[str]:
        text = _VARIABLE.sub(lambda match: variables.get(match[1], match[0]), command)
        return self._named(_REDIRECTED.sub("", text), [folder], is_shell=True)

    def of_script(self, path: str, folders: list[str]) -> Iterator[str]:
        """Yield a script's folder and modules, and the paths in its text."""
        if path in self._scripts or not (text := _script_text(path)):
            return
        self._scripts.add(path)
        if not places.installation(path) and not places.is_machinery(os.path.join(path, "../..")):
            yield os.path.dirname(path)
        is_shell = path.endswith("sh") or bool(re.match(r"#!.*sh\b", text))
        folders = [*folders, os.path.dirname(path)]
        yield from self._named(os.path.expandvars(text), folders, is_shell)
        if _CLIMBS.search(text):  # As to the folder `data` beside the script's own
            above = {str(parent) for start in folders for parent in Path(start).parents[:2]}
            pieces = (os.path.join(top, word) for top in sorted(above) for word in _quoted(text))
            found = filter(os.path.exists, map(os.path.normpath, pieces))
            yield from (piece for piece in found if not places.is_within(self._home, piece))
        for module in map(str, imports.local_modules(Path(path)) if path.endswith(".py") else []):
            yield module
            yield from self.of_script(module, folders)

    def _named(self, text: str, folders: list[str], is_shell: bool) -> Iterator[str]:
        quoted = _quoted(text)
        words = [word for word in [*_WORD.findall(text), *quoted] if not _NUMBER.fullmatch(word)]
        words += [match[1] for word in words if (match := _AFTER_A_FOLDER.fullmatch(word))]
        entered = _ENTERED.findall(text) if is_shell else []
        folders = [*folders, *(os.path.join(folders[0], os.path.expanduser(f)) for f in entered)]
        for folder, word in product(dict.fromkeys(folders), words):
            if (folder, word) in self._words:
                continue
            self._words.add((folder, word))
            found = self._resolved(os.path.expanduser(word), folder, is_shell or word in quoted)
            program = shutil.which(word) if is_shell and word.isprintable() else None
            for path in map(os.path.abspath, filter(None, [*found, program])):
                yield path
                if places.counts(path, self._home):
                    yield from self.of_script(path, folders)

    def _resolved(self, word: str, folder: str, is_literal: bool) -> Iterator[str]:
        """Yield what a word names, or else the folder and the pattern of what it may stand for."""
        fixed = word if os.path.exists(os.path.join(folder, word)) else _OPEN_END.sub("", word)
        path = os.path.normpath(os.path.join(folder, fixed))
        may_come = is_literal and fixed == word and not _VARYING.search(word)
        may_come = may_come and os.path.isdir(os.path.dirname(path))
        if fixed and not places.is_within(self._home, path) and (may_come or os.path.exists(path)):
            yield path  # But not . or .. or /
        pattern = _TEMPLATE.sub("*", word)
        if is_literal and "*" in pattern and _TELLING.fullmatch(pattern):
            yield os.path.normpath(os.path.join(glob.escape(folder), pattern))


def _quoted(text: str) -> dict[str, None]:
    return dict.fromkeys(map("".join, _QUOTED.findall(text)))


def _script_text(path: str) -> str:
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) <= SMALL_BYTES:
            text = Path(path).read_text("utf-8", errors="replace")
            is_script = _SCRIPT.fullmatch(path) or text.startswith("#!") or os.access(path, os.X_OK)
            return text if is_script and "\0" not in text else ""
    return ""
