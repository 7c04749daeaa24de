"""A step in a watch's life, and the endings that every rule shares."""

from typing import Literal, NamedTuple, cast

from stipt.rules.estimate import Measurement
from stipt.rules.watches.conditions import storable
from stipt.rules.watches.states import Change
from stipt.rules.watches.watch import Watch
from stipt.timeline.durations import roughly
from stipt.timeline.instants import Instant

_QUOTED = 200

WatchEvent = Literal[
    "completed",
    "failed",
    "expired",
    "cancelled",
    "late_answer",
    "late_change",
    "at_risk",
    "degraded",
    "silent",
]
"""What a watch tells its requester."""
ReportEvent = WatchEvent | Literal["asked", "withdrawn", "reminder"]
WARNINGS: tuple[WatchEvent, ...] = ("at_risk", "degraded", "silent")
"""The reports of a watch that goes on. They raise no alert when they go unread."""


class Step(NamedTuple):
    """A watch as a rule leaves it, with what is to be reported and measured in the same transaction."""

    watch: Watch
    report: tuple[WatchEvent, str] | None = None
    measurement: Measurement | None = None


def end(watch: Watch, change: Change, reason: str, now: Instant) -> Step:
    watch = watch.after(change)._replace(open=False, ended_at=now, reason=reason)
    verb = "was" if change is Change.CANCELLED else f"{watch.state}:"
    return Step(
        watch, (cast(WatchEvent, watch.state.value), f"{title(watch)} {verb} {reason}.{_quote(watch)}")
    )


def complete(watch: Watch, answer: str | None, now: Instant, what: str = "the answer came") -> Step:
    """End a watch whose answer has come in time, and measure how long that took."""
    took = now - watch.request.created_at
    watch = watch._replace(answer=answer and storable(answer), late=False)
    step = end(watch, Change.ANSWERED, f"{what} after {roughly(took)}", now)
    return step._replace(measurement=Measurement(took, True, watch.request.size))


def answer_late(watch: Watch, event: WatchEvent, answer: str | None, now: Instant, what: str) -> Step:
    """Tell of what came after a watch had expired, and correct its measurement."""
    watch = watch.after(Change.ANSWERED_LATE)._replace(answer=answer and storable(answer), open=False)
    text = f"{title(watch)} had expired, and {what} {roughly(now - watch.expires_at)} after the deadline."
    took = Measurement(now - watch.request.created_at, True, watch.request.size)
    return Step(watch, (event, text + _quote(watch)), took)


def title(watch: Watch) -> str:
    return f"Watch {watch.id} ({watch.request.name})"


def _quote(watch: Watch) -> str:
    texts = {"Answer": watch.answer, "Last observation": watch.observation, "Last note": watch.note}
    label = next((label for label, text in texts.items() if text), "Answer")
    words = " ".join((texts[label] or "").split(maxsplit=_QUOTED))
    return f" {label}: {words[:_QUOTED]}{'…' * (len(words) > _QUOTED)}" if words else ""
