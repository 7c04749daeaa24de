"""What an operator does to a job. Each reaches a running runner within a second."""

import secrets
from collections.abc import Sequence
from datetime import date

from stipt.errors import Conflict, StiptError
from stipt.ledger import apps
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import lanes
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.store import Delivery
from stipt.ledger.deliveries.views import delivery_views
from stipt.ledger.jobs import claims, publishing, revisions
from stipt.models.deliveries import Backfilled, DeliveryView
from stipt.plans.plan import Plan
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.deliveries.states import NEVER_TAKEN
from stipt.rules.history.events import Act
from stipt.rules.jobs.claim import Claim, claims_for
from stipt.rules.jobs.firing import leading
from stipt.rules.jobs.revision import Revision
from stipt.services.context import Context
from stipt.services.jobs.declaring import declared_job, publish
from stipt.timeline.instants import format_instant, parse_instant, to_datetime

LONGEST_BACKFILL = 10_000


def set_paused(context: Context, job: str, paused: bool, act: Act) -> None:
    _current(context, job, act)
    with context.ledger.write(act=act) as tx:
        publishing.set_paused(tx, job, paused)


def trigger(context: Context, job: str, act: Act) -> list[DeliveryView]:
    revision, plan = _current(context, job, act)
    with context.ledger.write(act=act) as tx:
        nonce = secrets.token_hex(16)
        made = claims_for(tx.app, revision, plan, tx.now, now=tx.now, origin=Origin.MANUAL, nonce=nonce)
        _claim(tx, job, made)
        return delivery_views(tx, [deliveries.find(tx, claim.key) for claim in made])


def backfill(
    context: Context, job: str, start: date | str, end: date | str, act: Act, *, dry_run: bool = False
) -> list[Backfilled]:
    revision, plan = _current(context, job, act)
    ledger, zone = context.ledger, plan.zone.tzinfo
    lo, hi, now = parse_instant(start, zone), parse_instant(end, zone), ledger.now()
    if hi < lo:
        raise StiptError(f"the window ends ({end}) before it starts ({start})")
    points = leading(plan, lo, min(hi, now + 1), LONGEST_BACKFILL + 1)
    if len(points) > LONGEST_BACKFILL:
        raise StiptError(f"the window holds more than {LONGEST_BACKFILL:,} points", "backfill it in parts")
    wanted: dict[tuple[str | None, str], Claim] = {}
    for point, uncovered in points:
        for claim in claims_for(
            ledger.app,
            revision,
            plan,
            point,
            now=now,
            origin=Origin.BACKFILL,
            uncovered=uncovered,
            recovered=True,
        ):
            wanted.setdefault((claim.slot, claim.destination), claim)

    with ledger.read() if dry_run else ledger.write(act=act) as tx:
        if (pruned := apps.pruned_before(tx)) is not None and points and points[0][0] < pruned:
            edge = format_instant(pruned, zone)
            raise Conflict(
                f"the ledger was pruned before {edge}, so it cannot tell what has fired",
                "start from there",
            )
        taken = deliveries.in_slots(tx, job, list({slot for slot, _ in wanted if slot}))
        again = [
            each
            for each in taken
            if wanted.pop((each.slot, each.destination), None) and each.state in NEVER_TAKEN
        ]
        if not dry_run:
            _claim(tx, job, list(wanted.values()))
            deliveries.resend(tx, again)
    sent: list[Claim | Delivery] = [*wanted.values(), *again]
    rows = sorted((each.scheduled_at, each.destination, each.key) for each in sent)
    return [
        Backfilled(key=key, destination=to, scheduled_at=to_datetime(point, zone)) for point, to, key in rows
    ]


def _current(context: Context, job: str, act: Act) -> tuple[Revision, Plan]:
    """A job's revision and plan. One that is declared, and that no runner has seen yet, is published."""
    with context.ledger.read() as tx:
        known = publishing.sources(tx, [job])
    if not known and (own := declared_job(context, job)):
        publish(context, [own], Act(act.actor))
    with context.ledger.read() as tx:
        revision = revisions.current(tx, job)
    return revision, context.plans.get(revision.fingerprint)


def _claim(tx: Transaction, job: str, made: Sequence[Claim]) -> None:
    lanes.lock_jobs(tx, [job])
    claims.write_claims(tx, made, tx.now)
    tx.wake(Topic.DELIVERIES)
