"""A file that gets one message a line."""

import asyncio
import fcntl
import os
import stat
from pathlib import Path

from stipt.calls.call import Call, Destination
from stipt.calls.threads import Owner, in_thread
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.timeline.durations import SECOND


class FileDestination(Destination):
    confirms_reading = False

    def __init__(self, path: Path) -> None:
        self._path = path

    async def send(self, call: Call) -> Outcome:
        try:
            async with asyncio.timeout((call.deadline - call.clock.now()) / SECOND):
                return await in_thread(self._append, f"{call.body}\n".encode(), owner=Owner(self._path))
        except TimeoutError:
            return Outcome(Result.UNKNOWN, f"timed out writing {self._path}")

    def _append(self, line: bytes) -> Outcome:
        """Add one line to the file. The file is opened each time, so that it may be rotated."""
        failure = Result.NOT_TAKEN
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("ab") as file:
                fcntl.flock(file, fcntl.LOCK_EX)
                status = os.fstat(file.fileno())
                on_disk = stat.S_ISREG(status.st_mode)
                if on_disk and status.st_size and not self._ends_a_line():
                    line = b"\n" + line
                failure = Result.ERROR
                file.write(line)
                file.flush()
                fcntl.flock(file, fcntl.LOCK_UN)
                if on_disk:
                    os.fsync(file.fileno())
        except OSError as error:
            return Outcome(failure, f"cannot write {self._path}: {error.strerror}")
        return Outcome(Result.ACCEPTED)

    def _ends_a_line(self) -> bool:
        """Whether the next line can start where the file ends.

        A full disk or an editor may have left the last line open.
        """
        with self._path.open("rb") as file:
            file.seek(-1, os.SEEK_END)
            return file.read(1) == b"\n"
