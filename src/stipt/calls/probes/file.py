"""Looking at paths."""

import asyncio
import os
import stat
import time
import zlib
from pathlib import Path

from stipt.calls.probes.observations import error
from stipt.calls.threads import Owner, in_thread
from stipt.rules.watches.conditions import MOST_READ, Observation, Readiness

_ABSENT = Observation(Readiness.NOT_YET, detail="the file is not there", mark="absent")


class Files:
    """The looks of one moment share a thread, since a thread for each would cost more than the look.

    Paths that start differently get different threads, so that a hung mount holds up only its own.
    """

    def __init__(self) -> None:
        self._batches: dict[tuple[str, ...], tuple[list[str], asyncio.Task[dict[str, Observation]]]] = {}

    async def look(self, path: str) -> Observation:
        mount = tuple(path.split("/", 3)[:-1])
        if mount not in self._batches:
            self._batches[mount] = [], asyncio.create_task(self._look_together(mount))
        paths, task = self._batches[mount]
        paths.append(path)
        return (await asyncio.shield(task))[path]

    async def _look_together(self, mount: tuple[str, ...]) -> dict[str, Observation]:
        paths, _ = self._batches.pop(mount)
        return await in_thread(lambda: {path: _look(path) for path in paths}, owner=Owner(mount))


def _look(path: str) -> Observation:
    try:
        facts = Path(path).stat()
        content = b""
        if stat.S_ISREG(facts.st_mode):
            with Path(path).open("rb") as file:
                content = file.read(MOST_READ + 1)
                facts = os.fstat(file.fileno())
    except (FileNotFoundError, NotADirectoryError):
        return _ABSENT
    except (OSError, ValueError) as fault:
        return error(f"cannot read the file: {getattr(fault, 'strerror', fault)}")
    mark = f"{facts.st_size} {facts.st_mtime_ns} {facts.st_ino} {zlib.crc32(content)}"
    # Unlike the time of modification, which a copy may keep, the time of change cannot be set.
    age = max(time.time_ns() - facts.st_ctime_ns, 0) // 1_000_000
    text = content.decode("utf-8-sig", errors="replace")
    return Observation(Readiness.READY, text, "the file is there", mark, len(content) > MOST_READ, age)
