"""Looking at paths."""

import asyncio
import os
import stat
import time
import zlib
from pathlib import Path

from stipt.calls.probes.observations import error
from stipt.calls.probes.probe import Probe, ProbeCall, ProbeSpec
from stipt.calls.threads import Owner, in_thread
from stipt.config.environment import expand
from stipt.config.files import at_home
from stipt.rules.watches.conditions import MOST_READ, Observation, Readiness
from stipt.rules.watches.looking import gets_a_second_glance, is_unsettled
from stipt.timeline.durations import Duration

ABSENT = "absent"
"""The mark of a look that finds nothing."""
UNSETTLED = "the file had not settled"

_SECOND_GLANCE_SECONDS = 0.2
_ABSENT = Observation(Readiness.NOT_YET, detail="the file is not there", mark=ABSENT)


class FileProbe(Probe):
    """Ready when a path exists and has stopped changing.

    The looks of one moment share a thread, since a thread for each would cost more than the look. Paths that
    start differently get different threads, so that a hung mount holds up only its own.
    """

    is_local = True
    takes_a_place = False

    def __init__(self) -> None:
        self._batches: dict[tuple[str, ...], tuple[list[str], asyncio.Task[dict[str, Observation]]]] = {}

    @staticmethod
    def anchored(subject: str) -> str:
        return str(at_home(subject).absolute())

    @staticmethod
    def expanded(subject: str) -> str:
        return str(at_home(expand(subject)))

    @staticmethod
    def paths(spec: ProbeSpec, observation: str | None) -> list[str]:
        return [FileProbe.target_path(spec)]

    @staticmethod
    def target_path(spec: ProbeSpec) -> str:
        return str(spec.folder / (expand(spec.subject) if spec.name else spec.subject))

    @staticmethod
    def observe(path: str) -> Observation:
        """Look, on a thread."""
        return _look(path)

    async def look(self, call: ProbeCall) -> Observation:
        return await call.by_deadline(self._settled(call))

    async def _settled(self, call: ProbeCall) -> Observation:
        path, stable_for = self.target_path(call.spec), call.spec.settings.get("stable_for")
        found = await self._glance(path)
        if not is_unsettled(call.watch, found, stable_for, call.started_at):
            return found
        if gets_a_second_glance(call.watch, stable_for, call.started_at):
            await asyncio.sleep(_SECOND_GLANCE_SECONDS)
            if (await self._glance(path)).mark == found.mark:
                return found
        return found._replace(readiness=Readiness.NOT_YET, detail=UNSETTLED)

    async def _glance(self, path: str) -> Observation:
        mount = tuple(path.split("/", 3)[:-1])
        if mount not in self._batches:
            self._batches[mount] = [], asyncio.create_task(self._look_together(mount))
        paths, task = self._batches[mount]
        paths.append(path)
        return (await asyncio.shield(task))[path]

    async def _look_together(self, mount: tuple[str, ...]) -> dict[str, Observation]:
        paths, _ = self._batches.pop(mount)
        return await in_thread(lambda: {path: self.observe(path) for path in paths}, owner=Owner(mount))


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
    text = content.decode("utf-8-sig", errors="replace")
    return Observation(
        Readiness.READY, text, "the file is there", mark, len(content) > MOST_READ, age_of(facts)
    )


def age_of(facts: os.stat_result) -> Duration:
    """How long ago a file last changed.

    Unlike the time of modification, which a copy may keep, that cannot be set.
    """
    return max(time.time_ns() - facts.st_ctime_ns, 0) // 1_000_000
