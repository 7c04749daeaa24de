"""What a point becomes: a key, a message and a time to start by, for each destination."""

from dataclasses import dataclass

from stipt.plans.plan import Plan
from stipt.rules.deliveries.delivery import NOTICE_LIFETIME, Origin, spread
from stipt.rules.jobs.revision import Revision
from stipt.rules.messages import encode, fill, make_key
from stipt.timeline.instants import Instant, format_instant, to_date
from stipt.timeline.zones import Zone


@dataclass(frozen=True, slots=True)
class Claim:
    """One firing for one destination, as it is written to the ledger before any call."""

    key: str
    origin: Origin
    revision: Revision
    slot: str | None
    destination: str
    scheduled_at: Instant
    due_at: Instant
    start_by: Instant
    body: str
    uncovered: bool

    @property
    def held(self) -> bool:
        """Whether it is skipped because its tables do not cover its day. One asked for by hand never is."""
        return self.uncovered and self.origin is Origin.PLAN and self.revision.policy.on_uncovered == "hold"


def slot_of(once_per: str, point: Instant, zone: Zone) -> str:
    """What a firing uses up, so that no other firing of the job can have it."""
    if once_per == "instant":
        return str(point)
    day = to_date(zone.day_of(point))
    year, week, _ = day.isocalendar()
    return {"day": day.isoformat(), "week": f"{year}-W{week:02}", "month": day.isoformat()[:7]}[once_per]


def firing_key(app: str, job: str, slot: str, label: str | None, destination: str, asof: str | None) -> str:
    return make_key("f", app, job, slot, label, destination, asof)


def claims_for(
    app: str,
    revision: Revision,
    plan: Plan,
    point: Instant,
    *,
    now: Instant,
    origin: Origin = Origin.PLAN,
    uncovered: bool = False,
    recovered: bool = False,
    nonce: str = "",
) -> list[Claim]:
    """The claims of one point, one for each destination.

    A manual firing uses up no slot, and gets its key from `nonce`.
    """
    policy, job = revision.policy, revision.job
    label, asof = plan.event(point, policy.label_from)
    slot = None if origin is Origin.MANUAL else slot_of(policy.once_per, point, plan.zone)
    stamp = format_instant(point, plan.zone.tzinfo)
    claims = []
    for destination in policy.to:
        key = firing_key(app, job, slot or nonce, label, destination, asof)
        values = {"app": app, "job": job, "label": label or "", "key": key, "scheduled_at": stamp}
        values.update(date=stamp[:10], time=stamp[11:16])
        message = {
            "type": "firing",
            "key": key,
            "app": app,
            "job": job,
            "label": label,
            "scheduled_at": stamp,
            "recovered": recovered,
            "text": _default_text(job, label, stamp)
            if policy.message is None
            else fill(policy.message, values),
            "data": policy.data,
        }
        if policy.title is not None:
            message["title"] = fill(policy.title, values)
        if origin is Origin.PLAN:
            due_at = point + spread(key, policy.jitter)
            start_by = due_at + policy.lookback
        else:
            due_at, start_by = now, now + max(policy.lookback, NOTICE_LIFETIME)
        claims.append(
            Claim(
                key, origin, revision, slot, destination, point, due_at, start_by, encode(message), uncovered
            )
        )
    return claims


def _default_text(job: str, label: str | None, stamp: str) -> str:
    return f"{job}: {label} at {stamp}" if label else f"{job} at {stamp}"
