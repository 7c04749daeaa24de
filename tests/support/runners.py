"""`stipt run` as a process of its own."""

import subprocess
import sys
from contextlib import contextmanager

from tests.support.servers import process

STIPT = (sys.executable, "-m", "stipt")


@contextmanager
def runner(folder, *flags, **options):
    """It logs to `run.log` in the folder."""
    with (
        (folder / "run.log").open("a") as log,
        process(*STIPT, "run", *flags, cwd=folder, stderr=log, **options) as running,
    ):
        yield running


def command(folder, *arguments, **options):
    return subprocess.run(
        [*STIPT, *map(str, arguments)], cwd=folder, capture_output=True, text=True, **options
    )


def is_gone(pid):
    """A zombie that nobody reaps counts as gone."""
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return not state.strip() or state.strip().startswith("Z")
