"""What an operator does to jobs and deliveries. Each reaches a running runner within a second."""

import asyncio
import secrets
from collections.abc import Sequence
from contextlib import aclosing
from datetime import date

from stipt.app.jobs import Jobs, declared_job
from stipt.calls.call import Call, make_call
from stipt.calls.coroutines import coroutines_aside
from stipt.calls.destinations import Destinations
from stipt.errors import Conflict, NotFound, StiptError, nearest
from stipt.ledger import apps
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import alerts, lanes, outcomes
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.store import Delivery
from stipt.ledger.deliveries.views import delivery_view
from stipt.ledger.jobs import claims, publishing, revisions
from stipt.models.deliveries import Backfilled, DeliveryView, Tested
from stipt.plans.plan import Plan
from stipt.rules.deliveries.delivery import NEVER_TAKEN, OPEN, Origin, Outcome, Result
from stipt.rules.jobs.claim import Claim, claims_for
from stipt.rules.jobs.firing import leading
from stipt.rules.jobs.revision import Revision
from stipt.rules.messages import encode, make_key
from stipt.services.jobs.declaring import publish
from stipt.timeline.instants import format_instant, parse_instant, to_datetime

LONGEST_BACKFILL = 10_000


class Controls(Jobs):
    def pause(self, job: str) -> None:
        """Skip the job's points, and what it has waiting, until it is resumed."""
        self._current(job)
        with self._context.ledger.write() as tx:
            publishing.set_paused(tx, job, True)

    def resume(self, job: str) -> None:
        """Fire again from now on. The points of the pause stay skipped."""
        self._current(job)
        with self._context.ledger.write() as tx:
            publishing.set_paused(tx, job, False)

    def trigger(self, job: str) -> list[DeliveryView]:
        """Fire now, outside the plan and under fresh keys, even if the job is paused."""
        revision, plan = self._current(job)
        with self._context.ledger.write() as tx:
            nonce = secrets.token_hex(16)
            made = claims_for(tx.app, revision, plan, tx.now, now=tx.now, origin=Origin.MANUAL, nonce=nonce)
            _claim(tx, job, made)
            return [delivery_view(deliveries.find(tx, claim.key)) for claim in made]

    def backfill(
        self, job: str, start: date | str, end: date | str, *, dry_run: bool = False
    ) -> list[Backfilled]:
        """Fire the past points of the job's current plan in a window, but none that may have arrived."""
        revision, plan = self._current(job)
        ledger, zone = self._context.ledger, plan.zone.tzinfo
        lo, hi, now = parse_instant(start, zone), parse_instant(end, zone), ledger.now()
        if hi < lo:
            raise StiptError(f"the window ends ({end}) before it starts ({start})")
        points = leading(plan, lo, min(hi, now + 1), LONGEST_BACKFILL + 1)
        if len(points) > LONGEST_BACKFILL:
            raise StiptError(
                f"the window holds more than {LONGEST_BACKFILL:,} points", "backfill it in parts"
            )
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

        with ledger.read() if dry_run else ledger.write() as tx:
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
            Backfilled(key=key, destination=to, scheduled_at=to_datetime(point, zone))
            for point, to, key in rows
        ]

    def resend(self, key: str) -> DeliveryView:
        """Send a delivery that has ended once more, with the same key and message."""
        with self._context.ledger.write() as tx:
            delivery = deliveries.find(tx, key)
            if delivery.state in OPEN:
                raise Conflict(f"the delivery {key} is still {delivery.state}", "wait for it to end")
            deliveries.resend(tx, [delivery])
            return delivery_view(deliveries.find(tx, key))

    def dismiss(self, key: str) -> int:
        """Stop a failure or a gap from turning `status` red. A job's name stands for all of its own."""
        with self._context.ledger.write() as tx:
            dismissed = deliveries.dismiss(tx, key) + alerts.dismiss(tx, key)
            if not (dismissed or alerts.find(tx, key) or revisions.latest(tx, [key])):
                deliveries.find(tx, key)
        return dismissed

    def test(self, destination: str) -> Tested:
        """Make one real call with a sample firing. Nothing is recorded, but success restores health."""
        context = self._context
        if not context.has_destination(destination):
            raise NotFound(
                f"there is no destination `{destination}`", nearest(destination, context.destination_names())
            )
        key = make_key("t", secrets.token_hex(16))
        with coroutines_aside():
            outcome = asyncio.run(self._test_call(destination, key))
        if outcome.result is Result.ACCEPTED:
            with context.ledger.write() as tx:
                outcomes.record_health(tx, [(destination, outcome)], trial=True)
                tx.wake(Topic.DELIVERIES)
        return Tested(
            ok=outcome.result is Result.ACCEPTED, key=key, detail=outcome.detail, output=outcome.output
        )

    async def _test_call(self, name: str, key: str) -> Outcome:
        context, clock = self._context, self._context.ledger.clock
        settings = {each: its for each, its in context.config.destinations.items() if each == name}
        message = {
            "type": "firing",
            "key": key,
            "app": self.name,
            "job": "test",
            "label": None,
            "scheduled_at": format_instant(clock.now()),
            "recovered": False,
            "text": f"A test of the destination {name}",
            "data": None,
        }
        async with aclosing(Destinations(settings, context.folder, context.code_destinations)) as opened:
            destination = opened.get(name)
            assert destination is not None
            call = Call(key, encode(message), clock.now() + destination.timeout, 1, clock, name)
            return await make_call(destination, call, context.redact)

    def _current(self, job: str) -> tuple[Revision, Plan]:
        """A declared job that no runner has seen yet is published first."""
        context = self._context
        with context.ledger.read() as tx:
            known = publishing.sources(tx, [job])
        if not known and (own := declared_job(context, job)):
            publish(context, [own])
        with context.ledger.read() as tx:
            revision = revisions.current(tx, job)
        return revision, context.plans.get(revision.fingerprint)


def _claim(tx: Transaction, job: str, made: Sequence[Claim]) -> None:
    lanes.lock_jobs(tx, [job])
    claims.write_claims(tx, made, tx.now)
    tx.wake(Topic.DELIVERIES)
