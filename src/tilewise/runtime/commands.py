"""A user's shell command."""

import os
import re
from itertools import pairwise


def files_in_command(command: str) -> list[str]:
    """List the scripts and jars that a command names, whose change must rerun it."""
    words = re.findall(r""""([^"]+)"|'([^']+)'|([^\s"']+)""", command)
    paths = [os.path.expanduser(os.path.expandvars("".join(word))) for word in words]
    paths += [word.partition("=")[2] for word in paths]  # As in --settings=file
    modules = [word.replace(".", os.sep) + ".py" for flag, word in pairwise(paths) if flag == "-m"]
    return list(filter(os.path.isfile, paths + modules))
