"""Where a row and its events disagree, in words."""

from collections.abc import Sequence
from typing import NamedTuple, TypeGuard

from stipt.rules.history.events import About, Event, Facts
from stipt.rules.history.replay import Impossible, differing, replay
from stipt.rules.redaction import printable
from stipt.timeline.instants import Instant, format_instant

_NAMED = 3
_QUOTED = 300
FIRST_INSTANT, _LAST = -62_135_510_400_000, 253_402_214_400_000


class Discrepancy(NamedTuple):
    """Something in the record that Stipt cannot have written."""

    text: str
    about: str | None = None
    job: str | None = None
    key: str | None = None
    point: Instant | None = None
    expected: Facts | None = None
    """The row as its events have it, if they can be replayed."""
    has_events: bool = True
    why: str | None = None
    """What is amiss, without the name of the row."""


def compare(
    about: About, events: Sequence[Event], row: Facts | None, *, with_output: bool = True
) -> Discrepancy | None:
    """Set a row, or the lack of one, against its events."""
    expected = None
    try:
        expected = replay(about, events, with_output=with_output)
    except Impossible as fault:
        why = str(fault)
    else:
        if expected is None or row is None:
            if expected is row:
                return None
            why = "it has been deleted" if row is None else "its events say that it was withdrawn"
        elif fields := differing(about, expected, row):
            why = "; ".join(_difference(name, row[name], expected.get(name)) for name in fields[:_NAMED])
        else:
            return None
    first = events[0]
    return found(about, first.job, first.key, first.point, why)._replace(expected=expected)


def without_events(about: About, job: object, key: object, point: object) -> Discrepancy:
    return found(about, job, key, point, "the history has no event of it")._replace(has_events=False)


def found(about: object, job: object, key: object, point: object, why: str) -> Discrepancy:
    """A discrepancy that names its row. The values are from an altered record, and may be of any type."""
    about, job, key = _text(about), _text(job or ""), _text(key)
    name = about if about in (About.APP, About.PRUNING) else f"{about} {key}"
    whose = f" of the job {job}" * bool(job)
    text = f"The {name}{whose}, of {when(point)}: {printable(why)}."
    return Discrepancy(
        text, about, job or None, key or None, point if is_instant(point) else None, why=printable(why)
    )


def when(value: object) -> str:
    return format_instant(value) if is_instant(value) else _text(value)


def _difference(name: str, actual: object, expected: object) -> str:
    if name == "settings":
        return "its settings have been changed"
    if name.endswith("_sha256"):
        stem = name.removesuffix("_sha256")
        what = {"body": "message", "content": "message, title or data"}.get(stem, stem)
        return f"its {what} has been changed"
    show = when if name.endswith(("_at", "cursor", "finish_by", "wait_until")) else _text
    actual, expected = ("empty" if each is None else show(each) for each in (actual, expected))
    return f"its {name} is {actual}, but its events say {expected}"


def is_instant(value: object) -> TypeGuard[Instant]:
    """Whether a stored value is an instant that can be written as a date in any zone."""
    return isinstance(value, int) and FIRST_INSTANT <= value <= _LAST


def _text(value: object) -> str:
    return printable(str(value)[:_QUOTED])
