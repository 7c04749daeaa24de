"""What is alerted, and what counts as the same cause."""

from dataclasses import dataclass
from typing import Literal

from stipt.rules.delivery import State
from stipt.rules.health import FAILURES_TOLERATED
from stipt.rules.messages import make_key
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant, format_instant

SHORT_RUNWAY = 75 * DAY

Event = Literal[
    "failed",
    "expired",
    "unknown",
    "missed",
    "plan_changed",
    "uncovered",
    "runway",
    "table_failed",
    "reload_failed",
    "unhealthy",
    "unread",
]


@dataclass(frozen=True)
class Alert:
    event: Event
    cause: str
    """Equal causes are alerted once."""
    text: str
    job: str | None = None
    standing: bool = False
    """Whether the alert itself keeps `status` red, until its cause passes or it is dismissed."""


_WENT_WRONG: dict[State, tuple[Event, str]] = {
    State.FAILED: ("failed", "failed"),
    State.EXPIRED: ("expired", "expired without being taken"),
    State.UNKNOWN: ("unknown", "may or may not have arrived"),
}


def went_wrong(
    state: State, key: str, fence: int, job: str | None, destination: str, detail: str | None, others: int = 0
) -> Alert:
    """One delivery that did not arrive, with how many more of its job met the same end at the same time."""
    event, phrase = _WENT_WRONG[state]
    text = f"{f'Job {job}: delivery' if job else 'Delivery'} {key} to {destination} {phrase}"
    text += f" ({detail})" if detail else ""
    text += f", and so did {others} more" if others else ""
    return Alert(event, f"{event} {key} {fence}", f"{text}.", job)


def unhealthy_cause(destination: str) -> str:
    return f"unhealthy {destination}"


def unhealthy(destination: str, detail: str | None) -> Alert:
    text = f"Destination {destination} failed {FAILURES_TOLERATED} times in a row ({detail})."
    return Alert("unhealthy", unhealthy_cause(destination), text, standing=True)


def runway(source: str, ends_at: Instant, job: str, jobs: int, now: Instant) -> Alert:
    readers = f"job {job}" + (f" and {jobs - 1} more" if jobs > 1 else "")
    when = f"ends in {(ends_at - now) // DAY} days" if ends_at > now else "has ended"
    text = f"The data in {source}, read by {readers}, {when} (at {format_instant(ends_at)})."
    return Alert("runway", f"runway {source} {ends_at}", text, job if jobs == 1 else None)


def table_failed(job: str, error: str) -> Alert:
    text = f"Job {job} stays on its last snapshot, as a table cannot be read: {error}"
    return Alert("table_failed", f"table_failed {job}", text, job, standing=True)


def reload_failed(job: str | None, error: str) -> Alert:
    subject = f"Job {job} keeps its last good revision" if job else "The last good config stays in force"
    return Alert("reload_failed", make_key("reload", job, error), f"{subject}: {error}", job, standing=True)


def broken_cause(job: str) -> str:
    return f"broken {job}"


def broken(job: str, error: str) -> Alert:
    text = f"Job {job} cannot fire, as its schedule cannot be evaluated: {error}"
    return Alert("failed", broken_cause(job), text, job, standing=True)


def unclaimed(job: str, at: Instant, fault: str) -> Alert:
    """One for each day, so that a frequent job does not flood."""
    when = format_instant(at)
    text = f"Job {job}: what was due at {when} did not fire, as the ledger cannot record it ({fault})."
    return Alert("failed", f"unclaimed {job} {when[:10]}", text, job, standing=True)


def unrecorded(subject: str, job: str | None, fault: str) -> Alert:
    """`subject` is a delivery or a watch."""
    text = f"{subject}: the ledger cannot record what came of it ({fault})."
    return Alert("failed", f"unrecorded {subject}", text, job)
