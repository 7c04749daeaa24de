"""Jobs and deliveries as users see them."""

import json
from dataclasses import asdict
from datetime import UTC, datetime, tzinfo
from typing import Literal

from pydantic import JsonValue

from stipt.errors import ScheduleError
from stipt.ledger.deliveries import Delivery
from stipt.plans.plan import Plan
from stipt.rules.delivery import Origin, State
from stipt.rules.revision import Policy
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant
from stipt.views import Moment, View, moment

_LOOK_AHEAD = 3660 * DAY
_TIMES = ("scheduled_at", "woken_at", "claimed_at", "started_at", "finished_at")

JobState = Literal["active", "paused", "finished", "broken", "unpublished"]


class DeliveryView(View):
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


class JobView(View):
    name: str
    state: JobState
    """`finished` has no point in the next ten years; `unpublished` is declared, but no runner has seen it."""
    language: str | None = None
    schedule: str | None = None
    description: str | None = None
    tz: str | None = None
    to: tuple[str, ...] = ()
    fingerprint: str | None = None
    next_at: Moment | None = None
    next_label: str | None = None
    last: DeliveryView | None = None
    error: str | None = None


def delivery_view(delivery: Delivery) -> DeliveryView:
    """Its times are in the offset of the message's `scheduled_at`."""
    message = json.loads(delivery.body)
    zone: tzinfo = datetime.fromisoformat(message["scheduled_at"]).tzinfo or UTC if delivery.job else UTC
    started_at = delivery.started_at
    return DeliveryView.model_validate(
        {
            **asdict(delivery),
            **{name: moment(getattr(delivery, name), zone) for name in _TIMES},
            "lateness_ms": None if started_at is None else started_at - delivery.scheduled_at,
            "message": message,
        }
    )


def job_view(
    name: str, state: JobState, plan: Plan, policy: Policy, now: Instant, last: Delivery | None
) -> JobView:
    lo = now if policy.starts_at is None else max(now, policy.starts_at)
    hi = lo + _LOOK_AHEAD if policy.ends_at is None else min(lo + _LOOK_AHEAD, policy.ends_at)
    point, label, error = None, None, None
    try:
        if state != "paused" and lo < hi and (point := plan.first_firing(lo, hi)) is not None:
            label = plan.event(point, policy.label_from).label
    except ScheduleError as fault:
        state, error = "broken", fault.message
    return JobView(
        name=name,
        state="finished" if state == "active" and point is None else state,
        language=plan.snapshot.definition.language,
        schedule=plan.snapshot.definition.text.strip(),
        description=plan.describe(),
        tz=plan.zone.name,
        to=policy.to,
        fingerprint=plan.snapshot.fingerprint,
        next_at=moment(point, plan.zone.tzinfo),
        next_label=label,
        last=delivery_view(last) if last else None,
        error=error,
    )
