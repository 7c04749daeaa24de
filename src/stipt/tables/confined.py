"""Reading a file in a process of its own, which is stopped at its limits of memory and processor time.

A few bytes of a workbook, a calendar or a JMESPath expression can ask a library for any amount of work.
"""

import os
import pickle
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress

from stipt.errors import StiptError
from stipt.plans.table import Table
from stipt.tables import TableUnreadable
from stipt.tables.limits import Allowance

_PATIENCE = 20
"""Seconds on the clock for each of processor time, since the machine may be busy."""
_ALLOCATION_FAILED = "memory allocation of"
"""What the workbook library, which is written in Rust, prints before it aborts."""


def confined(read: Callable[[], Table], allowance: Allowance, hint: str) -> Table:
    """Call `read`, which is pickled, in a new process. `hint` says how to make the file less costly."""
    try:
        child = subprocess.run(
            [sys.executable, "-P", "-m", __name__],
            input=pickle.dumps(allowance) + pickle.dumps(read),
            capture_output=True,
            timeout=_PATIENCE * allowance.seconds,
            # Each of numpy's threads would set memory aside.
            env={
                **os.environ,
                "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
                "OPENBLAS_NUM_THREADS": "1",
            },
            start_new_session=True,  # Ctrl-C is no fault of the file's.
        )
    except subprocess.TimeoutExpired as error:
        raise TableUnreadable(f"it was not read within {error.timeout:g} s", hint) from None
    except OSError as error:
        raise TableUnreadable(f"cannot start a process to read it: {error.strerror}") from None
    if child.returncode or not child.stdout:
        raise _failure(child.returncode, child.stderr.decode(errors="replace"), allowance, hint)
    outcome: Table | StiptError = pickle.loads(child.stdout)
    if isinstance(outcome, StiptError):
        raise outcome
    return outcome


def _failure(code: int, errors: str, allowance: Allowance, hint: str) -> TableUnreadable:
    if code == -signal.SIGPROF:
        return TableUnreadable(f"reading it takes more than {allowance.seconds} s of processor time", hint)
    if _ALLOCATION_FAILED in errors or MemoryError.__name__ in errors:
        return TableUnreadable(f"reading it takes more than {allowance.megabytes:,} MB of memory", hint)
    last_line = errors.strip().rpartition("\n")[2][:200]
    cause = signal.strsignal(-code) if code < 0 else last_line or f"exit code {code}"
    return TableUnreadable(f"the process that read it failed: {cause}")


def _confine(allowance: Allowance) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # The limit is lower already, or the system has no such limit.
        resource.setrlimit(resource.RLIMIT_AS, (allowance.megabytes * 1_000_000,) * 2)
    signal.signal(signal.SIGPROF, signal.SIG_DFL)  # It ends the process, also inside a library.
    signal.setitimer(signal.ITIMER_PROF, allowance.seconds)


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    _confine(pickle.load(sys.stdin.buffer))
    try:
        outcome = pickle.load(sys.stdin.buffer)()
    except StiptError as error:
        outcome = error
    pickle.dump(outcome, answers)
    answers.flush()


if __name__ == "__main__":
    _serve()
