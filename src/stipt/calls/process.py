"""A command, run so that neither it nor anything that it starts outlives its time or its runner."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from stipt.clock import Clock
from stipt.rules.history.seals import is_signing_key
from stipt.rules.redaction import MARGIN
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import Instant

KEPT_TAIL = 8 * 1024 + MARGIN
KEPT_HEAD = 1024 * 1024
GRACE = 2.0
"""Seconds between SIGTERM and SIGKILL."""
_LAST_OUTPUT = 0.25
"""Seconds to wait for the end of the output, which a child left in the background may hold open."""


@dataclass(frozen=True, slots=True)
class Finished:
    exit_code: int | None
    """None if it was stopped at its deadline. Negative if a signal ended it."""
    stdout: bytes
    """Up to `KEPT_HEAD` bytes, and one more if there were more."""
    tail: bytes
    """Up to `KEPT_TAIL` bytes from the end of both outputs, as they arrived."""

    @property
    def last_line(self) -> str:
        """The last line of output, or nothing if its start was cut off, perhaps in the middle of a secret."""
        before, _, line = self.tail.rstrip().rpartition(b"\n")
        return line.decode(errors="replace").strip() if before or len(self.tail) < KEPT_TAIL else ""

    @property
    def ending(self) -> str:
        if self.exit_code is None:
            return "timed out"
        return f"killed by signal {-self.exit_code}" if self.exit_code < 0 else f"exit code {self.exit_code}"


class _Collector(asyncio.SubprocessProtocol):
    """Reads all output, so that the command never blocks on a pipe, and keeps a bounded part."""

    def __init__(self) -> None:
        self.head = bytearray()
        self.tail = b""
        self.exited = asyncio.Event()
        self.closed = asyncio.Event()

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 1:
            self.head += data[: KEPT_HEAD + 1 - len(self.head)]
        self.tail = (self.tail + data)[-KEPT_TAIL:]

    def process_exited(self) -> None:
        self.exited.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed.set()


@contextmanager
def _guarded_group() -> Iterator[int]:
    """A process group that is killed on leaving, and also if this process is killed.

    Its leader waits on a pipe that only this process holds. While the leader is not reaped, the
    group's id cannot pass to strangers.
    """
    guard = ["/bin/sh", "-c", "trap '' TERM HUP; read _; kill -s KILL 0"]
    with subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0) as leader:
        try:
            yield leader.pid
        finally:
            _signal(leader.pid, signal.SIGKILL)


def _signal(group: int, number: signal.Signals) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, number)


async def _within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def run_process(
    command: str | Sequence[str],
    *,
    cwd: Path,
    env: Mapping[str, str],
    deadline: Instant,
    clock: Clock,
    stdin: bytes = b"",
) -> Finished:
    """Run a string with /bin/sh, or a list as it is. `OSError` means that nothing was started."""
    arguments = ["/bin/sh", "-c", command] if isinstance(command, str) else command
    # Whoever has the key that seals the history can forge seals, so a command gets it only through `env`.
    inherited = {name: value for name, value in os.environ.items() if not is_signing_key(value)}
    environment = {**inherited, **{name: value.replace("\0", "") for name, value in env.items()}}
    with clock.real_time(), _guarded_group() as group:
        transport, output = await asyncio.get_running_loop().subprocess_exec(
            _Collector, *arguments, cwd=cwd, env=environment, process_group=group
        )
        with closing(transport):
            pipe = transport.get_pipe_transport(0)
            if isinstance(pipe, asyncio.WriteTransport):
                pipe.write(stdin)
                pipe.write_eof()
            try:
                in_time = await _within((deadline - clock.now()) / SECOND, output.exited)
            finally:
                if not output.exited.is_set():
                    _signal(group, signal.SIGTERM)
                    await _within(GRACE, output.exited)
                _signal(group, signal.SIGKILL)
                await _within(_LAST_OUTPUT, output.closed)
            return Finished(transport.get_returncode() if in_time else None, bytes(output.head), output.tail)
