"""What a probe saw, and what a watch's conditions make of it."""

import json
import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import Any, NamedTuple

import jmespath
from jmespath.exceptions import JMESPathError
from jmespath.functions import Functions

from stipt.errors import StiptError, nearest
from stipt.rules.redaction import Redactor, printable
from stipt.timeline.durations import Duration

MOST_READ = 1024 * 1024
"""Bytes of output that a probe reads, and that conditions can be tested on."""
MOST_KEPT = 64 * 1024
"""Bytes of an answer or an observation that are stored."""
LONGEST_EXPRESSION = 1000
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


def judge(conditions: Conditions, sighting: Sighting) -> Sighting:
    """A look that succeeded is ready only if the conditions hold too. Failure wins over readiness."""
    if not sighting.saw or not any(conditions):
        return sighting
    text, succeeded = sighting.text or "", sighting.finding is Finding.READY
    if conditions.until_output and not re.search(conditions.until_output, text, re.MULTILINE):
        sighting = _not_yet(sighting, "the output did not match")
    if not (conditions.until or conditions.fail_if or conditions.progress):
        return sighting
    try:
        return _judge_json(conditions, sighting, json.loads(text))
    except (JMESPathError, TypeError):
        # A function met a field that is not there yet, or `<` met values that have no order.
        return sighting._replace(finding=Finding.ERROR, detail="an expression does not fit the observation")
    except (ValueError, RecursionError):
        if not succeeded or not conditions.until:
            return sighting
        if not text.strip():
            return _not_yet(sighting, "there was no output")
        cause = f"is larger than {MOST_READ // 1024 // 1024} MiB" if sighting.partial else "is not JSON"
        return sighting._replace(finding=Finding.ERROR, detail=f"the observation {cause}")


def _judge_json(conditions: Conditions, sighting: Sighting, value: object) -> Sighting:
    if conditions.fail_if and _holds(conditions.fail_if, value):
        return sighting._replace(finding=Finding.FAILED, detail=f"`{conditions.fail_if}` held")
    if conditions.until and not _holds(conditions.until, value):
        sighting = _not_yet(sighting, f"`{conditions.until}` did not hold")
    share = jmespath.search(conditions.progress, value) if conditions.progress else None
    if isinstance(share, int | float) and not isinstance(share, bool) and 0 <= share <= 1:
        return sighting._replace(progress=float(share))
    return sighting


def _not_yet(sighting: Sighting, why: str) -> Sighting:
    if sighting.finding is not Finding.READY:
        return sighting
    return sighting._replace(finding=Finding.NOT_YET, detail=why)


def _holds(expression: str, value: object) -> bool:
    """By JMESPath's own idea of truth, in which 0 is true."""
    result = jmespath.search(expression, value)
    return result is not False and result not in (None, "", [], {})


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


def check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise StiptError(f"{pattern!r} is not a regular expression: {error}") from None
    return pattern


def check_expression(expression: str) -> str:
    """Refuse what JMESPath cannot parse, and what it would read otherwise than it was meant."""
    if len(expression) > LONGEST_EXPRESSION:
        raise StiptError(f"an expression is at most {LONGEST_EXPRESSION} characters long")
    try:
        nodes = list(_nodes(jmespath.compile(expression).parsed))
    except (JMESPathError, RecursionError):
        hint = "text goes in single quotes and numbers in backticks: state == 'done' && rows > `0`"
        raise StiptError(f"{expression!r} is not a JMESPath expression", hint) from None
    for node in nodes:
        if node["type"] == "comparator":
            _check_comparison(expression, *node["children"])
        elif node["type"] == "function_expression":
            _check_function(node["value"], len(node["children"]))
    return expression


def _nodes(node: Any) -> Iterator[dict[str, Any]]:
    if isinstance(node, dict):
        yield node
        for child in node["children"]:
            yield from _nodes(child)


def _check_comparison(expression: str, left: dict[str, Any], right: dict[str, Any]) -> None:
    for side, other in ((right, left), (left, right)):
        if side["type"] != "field" or other["type"] == "literal":
            continue
        name = side["value"]
        if (quoted := json.dumps(name, ensure_ascii=False)) in expression:
            meant = expression.replace(quoted, f"'{name}'")
            hint = f"text goes in single quotes: {meant}"
            raise StiptError(f"JMESPath reads {quoted} as the name of a field", hint)
        if name in ("true", "false", "null"):
            raise StiptError(
                f"JMESPath reads {name} as the name of a field", f"write it in backticks: `{name}`"
            )


def _check_function(name: str, given: int) -> None:
    known = Functions.FUNCTION_TABLE
    if name not in known:
        raise StiptError(f"JMESPath has no function `{name}`", nearest(name, known))
    wanted = known[name]["signature"]
    if given < len(wanted) or (given > len(wanted) and not wanted[-1].get("variadic")):
        raise StiptError(f"`{name}` takes {len(wanted)} argument(s), not {given}")
