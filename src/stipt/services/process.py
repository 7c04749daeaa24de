"""Where this process runs, and as whom."""

import getpass
import os
import socket
import sys
from pathlib import Path


def this_host() -> str:
    return socket.gethostname()


def this_user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # A container's user often has no name.
        return str(os.getuid())


def this_script() -> str:
    path = getattr(sys.modules["__main__"], "__file__", None)
    return str(Path(path).resolve()) if path else f"process {os.getpid()}"
