"""Looking for the paths that match a pattern."""

import glob
import json
import os
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

from stipt.calls.probes.file import ABSENT, FileProbe, age_of
from stipt.calls.probes.observations import error, observed
from stipt.calls.probes.probe import ProbeSpec
from stipt.config.environment import expand
from stipt.config.files import at_home
from stipt.rules.redaction import is_storable
from stipt.rules.watches import parameters
from stipt.rules.watches.conditions import MOST_KEPT, Observation, Readiness

MOST_PATHS = 1000

_NONE = Observation(Readiness.NOT_YET, detail="nothing matches", mark=ABSENT)


class GlobProbe(FileProbe):
    """Ready when paths match, and all of them have stopped changing. Its answer is their list, as JSON."""

    @staticmethod
    def anchored(subject: str) -> str:
        return _within(Path.cwd(), str(at_home(subject)))

    @staticmethod
    def filled(subject: str, params: Mapping[str, str]) -> str:
        """The pattern with values in it that match only themselves."""
        return parameters.fill(subject, lambda name: glob.escape(params[name]))

    @staticmethod
    def paths(spec: ProbeSpec, observation: str | None) -> list[str]:
        return [*map(str, json.loads(observation or "[]"))]

    @staticmethod
    def target_path(spec: ProbeSpec) -> str:
        return _within(spec.folder, expand(spec.subject) if spec.name else spec.subject)

    @staticmethod
    def observe(path: str) -> Observation:
        try:
            found = _matches(path)
        except (OSError, ValueError) as fault:
            return error(f"cannot read the folder: {getattr(fault, 'strerror', fault)}")
        if not found:
            return _NONE
        text = json.dumps([*found], ensure_ascii=not all(map(is_storable, found)))
        if len(found) > MOST_PATHS or len(text.encode()) > MOST_KEPT:
            return error(
                f"too much matches: the limit is {MOST_PATHS:,} paths, and {MOST_KEPT // 1024} KiB of them"
            )
        states = [(name, it.st_size, it.st_mtime_ns, it.st_ino) for name, it in found.items()]
        detail = "1 path matches" if len(found) == 1 else f"{len(found)} paths match"
        seen = observed(Readiness.READY, ascii(states), detail)
        return seen._replace(text=text, unchanged_for=min(map(age_of, found.values())))


def _within(folder: Path, pattern: str) -> str:
    return str(Path(glob.escape(str(folder)), pattern))


def _matches(pattern: str) -> dict[str, os.stat_result]:
    """What matches, in the order of the names. Raises `OSError` if its folder is there but cannot be read."""
    found = {}
    for name in sorted(islice(glob.iglob(pattern, recursive=True), MOST_PATHS + 1)):  # noqa: PTH207
        with suppress(FileNotFoundError):  # It has just been renamed, or is a broken link.
            found[name] = Path(name).stat()
    if not found:  # `glob` passes over what it cannot read.
        plain = takewhile(lambda part: glob.escape(part) == part, Path(pattern).parent.parts)
        with suppress(FileNotFoundError, NotADirectoryError):
            os.scandir(Path(*plain)).close()
    return found
