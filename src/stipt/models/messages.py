"""A message as a Python function receives it."""

from dataclasses import dataclass, field
from datetime import date as Date
from datetime import datetime
from typing import Any, Literal


@dataclass(frozen=True, kw_only=True)
class _Message:
    key: str
    """The same in every repeat of this message."""
    text: str
    deadline: datetime
    """When this call is given up on."""
    attempt: int
    """Which call of this delivery it is, counted from 1."""


@dataclass(frozen=True, kw_only=True)
class Firing(_Message):
    """One point of a job's schedule.

    >>> from stipt import App, Firing, Schedule
    >>> app = App("shop", database="stipt.db")
    >>> @app.job(Schedule.cron("0 9 25 * *", tz="Europe/London"))
    ... def pay(firing: Firing) -> None:
    ...     print(firing.date, "after", firing.previous_at.date())
    >>> _ = app.trigger("pay", at="2025-02-25")
    >>> app.run(once=True)
    2025-02-25 after 2025-01-25
    """

    type: Literal["firing"] = "firing"
    app: str
    job: str
    scheduled_at: datetime
    """The point, in the job's zone."""
    label: str | None = None
    """If its schedule reads a table with labels, the label of that day's row."""
    recovered: bool = False
    """Whether it is made up for afterwards, as when no runner was up at its point."""
    title: str | None = None
    data: Any = None
    """The job's `data` setting."""
    previous_at: datetime | None = field(default=None, compare=False)
    """The plan's point before this one, whether or not it ran."""
    waited_for: dict[str, Any] | None = None
    """With `wait_for`, the `id` of the watch, and the `paths` that it found."""

    @property
    def date(self) -> Date:
        """Its point's date in the job's zone, however late it runs and however often."""
        return self.scheduled_at.date()


@dataclass(frozen=True, kw_only=True)
class ReportMessage(_Message):
    """What became of a watch, a question that is asked, or a reminder."""

    type: Literal["report"] = "report"
    event: str
    watch: dict[str, Any]
    answer_url: str | None = None
    """For the event `asked`, the page on which the question is answered."""


@dataclass(frozen=True, kw_only=True)
class AlertMessage(_Message):
    """Something has gone wrong, or is about to."""

    type: Literal["alert"] = "alert"
    event: str
    app: str | None = None
    job: str | None = None
    description: str | None = None
    """The job's own."""
    output: str | None = None
    """The last lines of the call that went wrong."""
    url: str | None = None
    """The job's page, if the app has a `public_url`."""


@dataclass(frozen=True, kw_only=True)
class SealMessage(_Message):
    """A seal of the history. Its `text` is the signed checkpoint."""

    type: Literal["seal"] = "seal"


Message = Firing | ReportMessage | AlertMessage | SealMessage
"""What a destination's function gets. Its `type` says which of the four it is."""


@dataclass(frozen=True)
class Failure:
    """A call of a Python function that raised or timed out in a simulation, or a gate that stayed shut."""

    firing: Firing
    destination: str
    """The name of the job or destination whose function it is."""
    error: str
    """One line, such as `ValueError: no such account`."""
    traceback: str | None = field(repr=False)
