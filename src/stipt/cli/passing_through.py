"""Running a command as if Stipt were not there, and keeping the end of its output."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, TextIO

KEPT = 9000
"""Bytes. They fit in a ping."""
_LAST_OUTPUT = 0.25
"""Seconds to wait for the end of the output, which a child left in the background may hold open."""
_PASSED_ON = (signal.SIGTERM, signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGUSR1, signal.SIGUSR2)
_FROM_THE_KEYBOARD = (signal.SIGINT, signal.SIGQUIT)


class Ended(NamedTuple):
    exit_code: int
    """As a shell gives it: 128 and its number for a signal, and 126 or 127 if it could not start."""
    tail: str


def pass_through(command: Sequence[str]) -> Ended:
    try:
        child = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, close_fds=False)
    except OSError as error:
        print(text := f"stipt: cannot run {command[0]}: {error.strerror}", file=sys.stderr)
        return Ended(127 if isinstance(error, FileNotFoundError) else 126, text)

    def pass_on(number: int, _: object) -> None:
        if number not in _FROM_THE_KEYBOARD or not _is_in_the_foreground():  # Or else it has had its own.
            child.send_signal(number)

    handlers = {number: signal.signal(number, pass_on) for number in _PASSED_ON}
    try:
        with child:
            tail, lost = _copy_output(child)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    code = child.returncode if child.returncode >= 0 else 128 - child.returncode
    if lost is None or isinstance(lost, BrokenPipeError):
        return Ended(code, tail)
    with suppress(OSError):
        print(text := f"stipt: cannot write the output of {command[0]}: {lost.strerror}", file=sys.stderr)
    return Ended(code or 1, tail + text)


def _copy_output(child: "subprocess.Popen[bytes]") -> tuple[str, OSError | None]:
    """Give the end of the output, and the first error in passing it on."""
    tail, stop_at, lost = b"", None, None
    with selectors.DefaultSelector() as pipes:
        for pipe, ours in ((child.stdout, sys.stdout), (child.stderr, sys.stderr)):
            assert pipe is not None
            pipes.register(pipe, selectors.EVENT_READ, (pipe, ours))
        while pipes.get_map() and (stop_at is None or time.monotonic() < stop_at):
            if stop_at is None and child.poll() is not None:
                stop_at = time.monotonic() + _LAST_OUTPUT
            for ready, _ in pipes.select(_LAST_OUTPUT):
                (pipe, ours), began = ready.data, time.monotonic()
                chunk = os.read(ready.fd, 1 << 20)
                tail = (tail + chunk)[-2 * KEPT :]
                error = _write(chunk, ours)
                lost = lost or error
                if error or not chunk:
                    pipes.unregister(pipe)
                    pipe.close()  # Whoever read us has gone, so the command is to find that out too.
                stop_at = stop_at and stop_at + time.monotonic() - began
        for pipe, ours in (each.data for each in pipes.get_map().values()):
            with suppress(OSError):  # Without a reader, a child in the background dies when it next writes.
                subprocess.Popen(["/bin/cat"], stdin=pipe, stdout=ours, stderr=subprocess.DEVNULL)
    # A line that is cut may hold half of a secret, which could not be recognised.
    kept = tail if len(tail) <= KEPT else b"[earlier output cut]\n" + _whole_lines(tail[-KEPT:])
    return kept.decode(errors="replace"), lost


def _whole_lines(text: bytes) -> bytes:
    return text.partition(b"\n")[2] or text


def _write(chunk: bytes, ours: TextIO) -> OSError | None:
    try:
        ours.buffer.write(chunk)
        ours.flush()
    except OSError as error:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, ours.fileno())  # So that Python has nothing to flush at exit.
        return error
    return None


def _is_in_the_foreground() -> bool:
    return any(os.isatty(fd) and os.tcgetpgrp(fd) == os.getpgrp() for fd in (0, 1, 2))
