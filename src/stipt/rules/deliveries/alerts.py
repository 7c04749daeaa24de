"""What is alerted, and what counts as the same cause."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from stipt.rules.deliveries.health import FAILURES_TOLERATED
from stipt.rules.deliveries.states import State

_MOST_LISTED = 12

AlertEvent = Literal[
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
    "late",
    "at_risk",
    "degraded",
    "late_answer",
    "unplanned",
]


@dataclass(frozen=True)
class Alert:
    event: AlertEvent
    cause: str
    """What it is about. Equal causes are alerted once."""
    text: str
    job: str | None = None
    standing: bool = False
    """Whether the alert itself keeps `status` red, until its cause passes or it is dismissed."""


_WENT_WRONG: dict[State, tuple[AlertEvent, str]] = {
    State.FAILED: ("failed", "failed"),
    State.EXPIRED: ("expired", "expired without being taken"),
    State.UNKNOWN: ("unknown", "may or may not have arrived"),
    State.MISSED: ("missed", "was missed"),
}
_OF_A_RUN = {State.UNKNOWN: "started and never ended"}


def went_wrong(
    state: State, key: str, fence: int, job: str | None, destination: str, detail: str | None, others: int = 0
) -> Alert:
    """The alert for a delivery that did not arrive.

    `others` is how many more of its job met the same end at the same time.
    """
    event, phrase = _WENT_WRONG[state]
    text = f"{f'Job {job}: delivery' if job else 'Delivery'} {key} to {destination} {phrase}"
    text += f" ({detail})" if detail else ""
    text += f", and so did {others} more" if others else ""
    return Alert(event, f"{event} {key} {fence}", f"{text}.", job)


def run_went_wrong(
    state: State, key: str, fence: int, job: str | None, detail: str | None, others: int = 0
) -> Alert:
    """The same, for a run that something else makes."""
    event, phrase = _WENT_WRONG[state]
    text = f"Job {job}: its run {key} {_OF_A_RUN.get(state, phrase)}" + (f" ({detail})" if detail else "")
    more = f", and so {'were' if state is State.MISSED else 'did'} {others} more" * bool(others)
    return Alert(event, f"{event} {key} {fence}", f"{text}{more}.", job)


def unhealthy_cause(destination: str) -> str:
    return f"unhealthy {destination}"


def unhealthy(destination: str, detail: str | None) -> Alert:
    text = f"Destination {destination} failed {FAILURES_TOLERATED} times in a row ({detail})."
    return Alert("unhealthy", unhealthy_cause(destination), text, standing=True)


def unrecorded(subject: str, job: str | None, fault: str) -> Alert:
    """The alert for an outcome that the ledger refuses. `subject` is a delivery or a watch."""
    text = f"{subject}: the ledger cannot record what came of it ({fault})."
    return Alert("failed", f"unrecorded {subject}", text, job)


def holding_up(alert: Alert, jobs: Sequence[str]) -> Alert:
    """The alert, with the jobs that now wait in vain."""
    return replace(alert, text=f"{alert.text} That holds up {listed(jobs)}.") if jobs else alert


def listed(names: Sequence[str]) -> str:
    """Some names in a sentence: `a, b and c`."""
    if len(names) > _MOST_LISTED:
        names = [*names[: _MOST_LISTED - 1], f"{len(names) - _MOST_LISTED + 1:,} more"]
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
