"""Watches, their reports and the measurements of their kinds."""

from typing import Any, Literal, Self

from pydantic import Field

from stipt.models.base import Moment, View
from stipt.rules.watches import watch as rules
from stipt.rules.watches.states import StateName as StateName
from stipt.rules.watches.states import WatchState
from stipt.rules.watches.steps import ReportEvent

OVERDUE = "overdue"
"""How the warning of a watch that should have ended starts."""


class Extension(View):
    """A recorded move of a watch's deadline."""

    at: Moment
    by: str
    old: Moment
    new: Moment


class Watch(View):
    """A wait for something, as it stands."""

    id: str
    name: str
    state: WatchState
    requester: str
    """Whose watch it is. Its reports go to this name's inbox, and to each of `reply_to`."""
    reply_to: list[str]
    created_at: Moment
    expires_at: Moment
    deadline_basis: rules.Basis
    deadline_reason: str
    """How the deadline was reached."""
    extensions: list[Extension]
    ended_at: Moment | None
    looks: int
    """How many times its probe has run."""
    budget: int
    budget_used: int
    observation: str | None
    """What the last look saw."""
    error: str | None
    """Why the last look could not see, if it could not."""
    progress: float | None
    """The share of the work that is done, from 0 to 1."""
    estimated_finish: Moment | None
    answer: str | None
    late: bool
    """Whether it was answered after its deadline, before anything had expired it."""
    reason: str | None
    """Why it ended, in words."""
    served: bool
    """Whether a live runner looks, or will."""
    warnings: list[str] = Field(default_factory=list)
    """What the caller should know: of what it has just done to the watch, or that the watch is overdue."""
    data: Any = None
    """The JSON value that its requester gave it."""
    ask: str | None = None
    """For a question, the `inbox:NAME` or the destination that was asked."""
    question: str | None = None
    choices: list[str] = Field(default_factory=list)
    answered_by: str | None = None
    """Who sent the answer or the rejection. None if a probe found it."""
    parent: str | None = None
    note: str | None = None
    """The last that came with `progress`."""
    callback_url: str | None = None
    """Where a POST resolves it. Only its requester and an admin are shown this."""


def is_overdue(watch: Watch) -> bool:
    return any(warning.startswith(OVERDUE) for warning in watch.warnings)


class Report(View):
    """What a watch or a reminder has told an inbox."""

    id: str
    """What `ack` takes."""
    inbox: str
    event: ReportEvent
    made_at: Moment
    watch: Watch
    """As it is now."""
    text: str


class Reminder(View):
    """A schedule that reports to its requester's inbox."""

    id: str
    text: str
    state: Literal["waiting", "completed", "cancelled"]
    """It has completed once it has had its last point."""
    requester: str
    reply_to: list[str]
    data: Any
    language: str
    schedule: str
    tz: str | None
    created_at: Moment
    next_at: Moment | None
    last_at: Moment | None
    """The point that was reported last."""
    warnings: list[str] = Field(default_factory=list)


class Measured(View):
    """How long one piece of work took."""

    at: Moment
    took_ms: int
    finished: bool
    """False for a wait that expired: the work took at least this long."""
    size: float | None


class Record(View):
    """The measurements of a kind of work, and the deadline that they give."""

    kind: str
    measurements: list[Measured]
    allow_ms: int | None
    """The time that a watch of this kind, and of the size given, would now get."""
    reason: str | None


class Offer(View):
    name: str
    description: str | None
    params: list[str]
    patterns: dict[str, str] = Field(default_factory=dict)
    """For a parameter that is more than a plain word, the regular expression that it must match."""


class Probes(View):
    probes: list[Offer]


class Acknowledged(View):
    acknowledged: list[str]


class Watches(View):
    watches: list[Watch]
    next: str | None

    @classmethod
    def page(cls, found: list[Watch], limit: int) -> Self:
        """`found` has one more than the limit if there is a next page."""
        return cls(watches=found[:limit], next=found[limit - 1].id if len(found) > limit else None)


class Reports(View):
    reports: list[Report]
    next: str | None

    @classmethod
    def page(cls, found: list[Report], limit: int) -> Self:
        return cls(reports=found[:limit], next=found[limit - 1].id if len(found) > limit else None)


class Reminders(View):
    reminders: list[Reminder]
    next: str | None

    @classmethod
    def page(cls, found: list[Reminder], limit: int) -> Self:
        return cls(reminders=found[:limit], next=found[limit - 1].id if len(found) > limit else None)
