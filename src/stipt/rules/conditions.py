"""What a probe saw, and what a watch's conditions make of it."""

import json
from enum import Enum, auto
from typing import NamedTuple

from stipt.rules.expressions import evaluate, holds
from stipt.rules.patterns import occurs_in
from stipt.rules.redaction import Redactor, printable
from stipt.timeline.durations import Duration

MOST_READ = 1024 * 1024
"""Bytes of output that a probe reads, and that conditions can be tested on."""
MOST_KEPT = 64 * 1024
"""Bytes of an answer or an observation that are stored."""
CUT_MARK = f"\n[cut at {MOST_KEPT // 1024} KiB]"


class Finding(Enum):
    READY = auto()
    NOT_YET = auto()
    FAILED = auto()
    """The awaited work has failed, by the watch's own condition."""
    ERROR = auto()
    """It could not look. This says nothing about the awaited work."""
    BROKEN = auto()
    """An error that cannot heal, such as a command that does not exist."""


class Sighting(NamedTuple):
    """What one run of a probe or a check found. It is judged as it came, and then `redacted`."""

    finding: Finding
    text: str | None = None
    detail: str | None = None
    """One line for people: `HTTP 401`, `exit code 1`."""
    mark: str | None = None
    """Equal for two sightings of the same thing."""
    partial: bool = False
    """Whether there was more than could be read."""
    unchanged_for: Duration = 0
    """As far as the thing itself tells, as a file does."""
    progress: float | None = None
    host_failed: bool = False
    retry_after: Duration = 0

    @property
    def saw(self) -> bool:
        return self.finding not in (Finding.ERROR, Finding.BROKEN)


class Conditions(NamedTuple):
    until: str | None = None
    until_output: str | None = None
    fail_if: str | None = None
    progress: str | None = None


def needs_judging(conditions: Conditions, sighting: Sighting) -> bool:
    return sighting.saw and any(conditions)


def judge(conditions: Conditions, sighting: Sighting) -> Sighting:
    """A look that succeeded is ready only if the conditions hold too. Failure wins over readiness.

    It may take a second or two, so call it off the event loop.
    """
    if not needs_judging(conditions, sighting):
        return sighting
    text, succeeded = sighting.text or "", sighting.finding is Finding.READY
    try:
        if succeeded and conditions.until_output and not occurs_in(conditions.until_output, text):
            sighting = _not_yet(sighting, "the output did not match")
    except (TimeoutError, MemoryError):
        return _error(sighting, "the pattern takes too long on this output")
    if not (conditions.until or conditions.fail_if or conditions.progress):
        return sighting
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        if not succeeded or not conditions.until:
            return sighting
        if not text.strip():
            return _not_yet(sighting, "there was no output")
        cause = f"is larger than {MOST_READ // 1024 // 1024} MiB" if sighting.partial else "is not JSON"
        return _error(sighting, f"the observation {cause}")
    try:
        return _judge_json(conditions, sighting, value)
    except TimeoutError:
        return _error(sighting, "an expression takes too long on this observation")
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        # A function met a field that is not there yet, or `<` met values that have no order.
        return _error(sighting, "an expression does not fit the observation")


def _judge_json(conditions: Conditions, sighting: Sighting, value: object) -> Sighting:
    if conditions.fail_if and holds(conditions.fail_if, value):
        return sighting._replace(finding=Finding.FAILED, detail=f"`{conditions.fail_if}` held")
    if conditions.until and not holds(conditions.until, value):
        sighting = _not_yet(sighting, f"`{conditions.until}` did not hold")
    share = evaluate(conditions.progress, value) if conditions.progress else None
    if isinstance(share, int | float) and not isinstance(share, bool) and 0 <= share <= 1:
        return sighting._replace(progress=float(share))
    return sighting


def _not_yet(sighting: Sighting, why: str) -> Sighting:
    if sighting.finding is not Finding.READY:
        return sighting
    return sighting._replace(finding=Finding.NOT_YET, detail=why)


def _error(sighting: Sighting, why: str) -> Sighting:
    return sighting._replace(finding=Finding.ERROR, detail=why)


def redacted(sighting: Sighting, redact: Redactor) -> Sighting:
    """Without secrets. Enough text is left for `storable` to cut, however much was blanked out."""
    return sighting._replace(
        text=sighting.text and redact.start(sighting.text, 2 * MOST_KEPT, CUT_MARK),
        detail=sighting.detail and redact.line(sighting.detail),
    )


def storable(text: str) -> str:
    """The text within the size limit, marked if it was cut, and with nothing that a database refuses."""
    encoded = printable(text[: MOST_KEPT + 1]).encode()
    kept = encoded[:MOST_KEPT].decode(errors="ignore")
    return kept + CUT_MARK if len(encoded) > MOST_KEPT else kept
