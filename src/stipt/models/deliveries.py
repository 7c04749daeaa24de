"""Deliveries, and the test of a destination."""

from pydantic import JsonValue

from stipt.models.base import Moment, View
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.deliveries.states import State


class DeliveryView(View):
    """One firing, report or alert on its way to one destination."""

    key: str
    origin: Origin
    job: str | None
    destination: str
    state: State
    scheduled_at: Moment
    woken_at: Moment
    claimed_at: Moment
    started_at: Moment | None
    finished_at: Moment | None
    lateness_ms: int | None
    attempts: int
    uncovered: bool
    runner: str | None
    detail: str | None
    exit_code: int | None
    output: str | None
    message: dict[str, JsonValue]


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
