"""Jobs and deliveries as users see them."""

from stipt.errors import ScheduleError
from stipt.ledger.deliveries.store import Delivery
from stipt.ledger.deliveries.views import delivery_view
from stipt.models.base import moment
from stipt.models.jobs import JobState, JobView
from stipt.plans.plan import Plan
from stipt.rules.jobs.revision import Policy
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant

_LOOK_AHEAD = 3660 * DAY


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
