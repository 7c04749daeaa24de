"""Deliveries, and the test of a destination."""

from pydantic import Field, JsonValue

from stipt.models.base import Moment, View
from stipt.models.history import CallView, EventView
from stipt.rules.deliveries.delivery import OUTSIDE, Origin
from stipt.rules.deliveries.states import DeliveryState


class DeliveryView(View):
    """One firing, report or alert on its way to one destination."""

    key: str
    """What `logs` and `resend` take. It is the same in every call."""
    origin: Origin
    job: str | None
    destination: str
    state: DeliveryState
    scheduled_at: Moment
    """When it was due: for a firing, its point."""
    woken_at: Moment
    """When a runner woke up for it."""
    claimed_at: Moment
    """When it was recorded in the ledger, before any call."""
    started_at: Moment | None
    finished_at: Moment | None
    lateness_ms: int | None
    attempts: int
    uncovered: bool
    """Whether its point rests on a table that has run out."""
    runner: str | None
    detail: str | None
    exit_code: int | None
    output: str | None
    message: dict[str, JsonValue]
    calls: list[CallView] = Field(default_factory=list)
    """Every try, oldest first. `started_at` above is that of the first, and the rest is of the last."""
    events: list[EventView] = Field(default_factory=list)
    gate: str | None = None
    """What it is waiting for or has waited for, in words, back to the first cause."""
    opened_at: Moment | None = None
    """When its gate first opened."""
    finish_by: Moment | None = None


def is_backfilled(delivery: DeliveryView) -> bool:
    """Whether someone backfilled it. A ping for a point from before its job was added has that origin too."""
    return delivery.origin == Origin.BACKFILL and delivery.runner != OUTSIDE


class Backfilled(View):
    """A delivery that `backfill` makes, or with `dry_run` would make."""

    key: str
    destination: str
    scheduled_at: Moment


class Tested(View):
    """What came of testing a destination."""

    __test__ = False  # Or pytest would take it for a test where it is imported.

    ok: bool
    key: str
    detail: str | None
    output: str | None


class Sealed(View):
    """A seal that has been made, and its way to each destination."""

    text: str
    """The signed checkpoint."""
    size: int
    """How many events it covers."""
    deliveries: list[DeliveryView]
