"""What a probe saw, and what a watch's conditions make of it."""

import json
from enum import Enum, auto
from typing import NamedTuple

from stipt.rules.redaction import Redactor, printable
from stipt.rules.watches.expressions import evaluate, holds
from stipt.rules.watches.patterns import occurs_in
from stipt.timeline.durations import Duration

MOST_READ = 1024 * 1024
"""Bytes of output that a probe reads, and that conditions can be tested on."""
MOST_KEPT = 64 * 1024
"""Bytes of an answer or an observation that are stored."""
CUT_MARK = f"\n[cut at {MOST_KEPT // 1024} KiB]"


class Readiness(Enum):
    READY = auto()
    NOT_YET = auto()
    FAILED = auto()
    """The awaited work has failed, by the watch's own condition."""
    ERROR = auto()
    """It could not look. This says nothing about the awaited work."""
    BROKEN = auto()
    """An error that cannot heal, such as a command that does not exist."""


class Observation(NamedTuple):
    """What one run of a probe or a check found. It is judged as it came, and then `redacted`."""

    readiness: Readiness
    text: str | None = None
    detail: str | None = None
    """One line for people: `HTTP 401`, `exit code 1`."""
    mark: str | None = None
    """Equal for two observations of the same thing."""
    partial: bool = False
    """Whether there was more than could be read."""
    unchanged_for: Duration = 0
    """For how long the thing has not changed, as far as it tells that itself, as a file does."""
    progress: float | None = None
    host_failed: bool = False
    retry_after: Duration = 0

    @property
    def saw(self) -> bool:
        return self.readiness not in (Readiness.ERROR, Readiness.BROKEN)


class Conditions(NamedTuple):
    until: str | None = None
    until_output: str | None = None
    fail_if: str | None = None
    progress: str | None = None


def needs_judging(conditions: Conditions, observed: Observation) -> bool:
    return observed.saw and any(conditions)


def judge(conditions: Conditions, observed: Observation) -> Observation:
    """Apply a watch's conditions to an observation.

    A look that succeeded is ready only if the conditions hold too. Failure wins over readiness. It may take
    a second or two, so call it off the event loop.
    """
    if not needs_judging(conditions, observed):
        return observed
    text, succeeded = observed.text or "", observed.readiness is Readiness.READY
    try:
        if succeeded and conditions.until_output and not occurs_in(conditions.until_output, text):
            observed = _not_yet(observed, "the output did not match")
    except (TimeoutError, MemoryError):
        return _error(observed, "the pattern takes too long on this output")
    if not (conditions.until or conditions.fail_if or conditions.progress):
        return observed
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        if not succeeded or not conditions.until:
            return observed
        if not text.strip():
            return _not_yet(observed, "there was no output")
        cause = f"is larger than {MOST_READ // 1024 // 1024} MiB" if observed.partial else "is not JSON"
        return _error(observed, f"the observation {cause}")
    try:
        return _judge_json(conditions, observed, value)
    except TimeoutError:
        return _error(observed, "an expression takes too long on this observation")
    except (ValueError, TypeError, ArithmeticError, RecursionError):
        # A function met a field that is not there yet, or `<` met values that have no order.
        return _error(observed, "an expression does not fit the observation")


def _judge_json(conditions: Conditions, observed: Observation, value: object) -> Observation:
    if conditions.fail_if and holds(conditions.fail_if, value):
        return observed._replace(readiness=Readiness.FAILED, detail=f"`{conditions.fail_if}` held")
    if conditions.until and not holds(conditions.until, value):
        observed = _not_yet(observed, f"`{conditions.until}` did not hold")
    share = evaluate(conditions.progress, value) if conditions.progress else None
    if isinstance(share, int | float) and not isinstance(share, bool) and 0 <= share <= 1:
        return observed._replace(progress=float(share))
    return observed


def _not_yet(observed: Observation, why: str) -> Observation:
    if observed.readiness is not Readiness.READY:
        return observed
    return observed._replace(readiness=Readiness.NOT_YET, detail=why)


def _error(observed: Observation, why: str) -> Observation:
    return observed._replace(readiness=Readiness.ERROR, detail=why)


def redacted(observed: Observation, redact: Redactor) -> Observation:
    """The observation without secrets.

    Enough text is left for `storable` to cut, however much was blanked out.
    """
    return observed._replace(
        text=observed.text and redact.start(observed.text, 2 * MOST_KEPT, CUT_MARK),
        detail=observed.detail and redact.line(observed.detail),
    )


def storable(text: str) -> str:
    """The text within the size limit, marked if it was cut, and with nothing that a database refuses."""
    encoded = printable(text[: MOST_KEPT + 1]).encode()
    kept = encoded[:MOST_KEPT].decode(errors="ignore")
    return kept + CUT_MARK if len(encoded) > MOST_KEPT else kept
