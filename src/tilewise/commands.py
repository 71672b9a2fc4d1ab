"""A user's shell command."""

import os
import re
from itertools import pairwise


def files_in_command(command: str) -> list[str]:
    """The scripts and jars that a command names, whose change must rerun it."""
    words = re.findall(r""""([^"]+)"|'([^']+)'|([^\s"']+)""", command)
    paths = [os.path.expanduser(os.path.expandvars("".join(word))) for word in words]
    modules = [word.replace(".", os.sep) + ".py" for flag, word in pairwise(paths) if flag == "-m"]
    return list(filter(os.path.isfile, paths + modules))
