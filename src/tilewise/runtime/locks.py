"""Locks on files, which some of a cluster's file systems do not have."""

import errno
import fcntl
from typing import IO, Any

_UNSUPPORTED = errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP


def lock(file: IO[Any], *, shared: bool = False) -> bool:
    """Wait for a lock that lasts until the file is closed, and tell whether there is one.

    The file must be open for both reading and writing, which NFS asks of the two kinds of lock.
    """
    try:
        fcntl.flock(file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        return False
    return True
