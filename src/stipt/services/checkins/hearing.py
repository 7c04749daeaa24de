"""Taking in pings."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from stipt.errors import NotFound, StiptError, TakenOver
from stipt.ledger.checkins import runs
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import alerts, lanes
from stipt.ledger.jobs import claims
from stipt.rules.checkins import runs as rules
from stipt.rules.checkins.runs import KnownRun, Ping, Signal
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.jobs import after
from stipt.rules.jobs.after import JobPoint
from stipt.rules.jobs.claim import LOOK_BACK, Claim, claims_for
from stipt.rules.jobs.revision import Revision
from stipt.services.context import Context
from stipt.timeline.durations import Duration
from stipt.timeline.instants import Instant


class Heard(NamedTuple):
    """What came of a ping."""

    key: str | None = None
    """That of the delivery whose run it is about."""
    not_due: str | None = None
    """Why a start that was only to be made if it is due was not recorded."""


def hear(tx: Transaction, context: Context, pings: Sequence[Ping]) -> list[Heard | StiptError]:
    """Record pings in their order, and say what came of each.

    They are taken in rounds with one ping of each job, so that a crowd costs few statements.
    """
    lanes.lock_jobs(tx, {ping.job for ping in pings})
    rounds, seen = defaultdict[int, list[int]](list), Counter[str]()
    for index, ping in enumerate(pings):
        rounds[seen[ping.job]].append(index)
        seen[ping.job] += 1
    results: dict[int, Heard | StiptError] = {}
    for indexes in rounds.values():
        results.update(zip(indexes, _Round(tx, context).take([pings[each] for each in indexes]), strict=True))
    return [results[index] for index in range(len(pings))]


class _Round:
    def __init__(self, tx: Transaction, context: Context) -> None:
        self._tx, self._context, self._chain = tx, context, context.chain(tx)
        self._claims: list[Claim] = []
        self._starts: dict[str, tuple[Ping, Duration]] = {}
        self._ends: dict[str, Ping] = {}
        self._notes: list[tuple[str, str, str | None]] = []

    def take(self, pings: Sequence[Ping]) -> list[Heard | StiptError]:
        tx, chain = self._tx, self._chain
        chain.read_jobs(ping.job for ping in pings)
        known, points = runs.known(tx, pings), {ping.job: self._point(ping.job) for ping in pings}
        chain.read_points(JobPoint(job, point) for job, point in points.items() if isinstance(point, int))
        results = [
            point
            if isinstance(point := points[ping.job], StiptError)
            else self._one(ping, known[ping.job], point)
            for ping in pings
        ]
        claims.write_claims(tx, self._claims, tx.now)
        runs.record(tx, self._starts, self._ends, self._context.chain(tx).held_up)
        runs.note(tx, self._notes)
        return results

    def _point(self, job: str) -> Instant | StiptError | None:
        """The point that a run which starts now would belong to."""
        history, plan_of, now = self._chain.history(job), self._chain.plan_of, self._tx.now
        if not history or history[-1].ends_at is not None:
            return NotFound(
                f"there is no check-in job `{job}`", "give the job checkin = true, in place of `run`"
            )
        if not history[-1].policy.checkin:
            return TakenOver(
                f"there is no check-in job `{job}`: Stipt runs that job itself, so it may now run twice",
                "take it out of the other scheduler, or give it checkin = true in place of `run`",
            )
        bounds = history[-1].policy
        lo, hi = max(now - LOOK_BACK, bounds.starts_at or 0), min(now + 1, bounds.ends_at or now + 1)
        try:
            before = after.latest_point(history, plan_of, lo, hi) if lo < hi else None
            return rules.point_of(
                now, before, after.earliest_point(history, plan_of, now + 1, now + 1 + rules.EARLIEST)
            )
        except StiptError as error:
            return error

    def _one(self, ping: Ping, known: Sequence[KnownRun], point: Instant | None) -> Heard:
        current, run = self._chain.history(ping.job)[-1], rules.run_of(ping, known)
        if ping.body and ping.signal in (Signal.START, Signal.LOG):
            self._notes.append((ping.job, "logged", ping.body))
        if ping.signal is Signal.LOG or (run and rules.is_repeat(ping, run)):
            return Heard(run and run.key)
        if run is None and current.paused:
            if ping.only_if_due:
                return Heard(not_due="the job is paused")
            self._notes.append((ping.job, "heard_while_paused", ping.signal.name.lower()))
            return Heard()
        heard = Heard(run.key) if run else self._new_run(ping, current, point)
        if heard.key and not (run and run.is_open):
            self._starts[heard.key] = ping, current.policy.timeout or rules.USUAL_TIMEOUT
        if heard.key and ping.signal is not Signal.START:
            self._ends[heard.key] = ping
        return heard

    def _new_run(self, ping: Ping, current: Revision, point: Instant | None) -> Heard:
        """Find or make the delivery that a new run is a call of."""
        tx, chain, plan = self._tx, self._chain, self._chain.plan(current)
        zone = plan.zone
        rows = [] if point is None else chain.runs(JobPoint(ping.job, point))
        row = next((each for each in rows if each.origin != Origin.UNPLANNED), None)
        why = rules.why_unplanned(tx.now, point, row and row.state, current.policy.lookback, zone)
        if not (why or row) and point is not None and point < (tx.pruned_before or point):
            why = "the record of its latest point has been pruned"
        if ping.only_if_due and (why or (point and rules.is_day_off(tx.now, point, current.policy, plan))):
            return Heard(not_due=why or "it has no point today")
        if why or point is None:
            alerts.raise_alert(tx, rules.unplanned(ping.job, tx.now, why or "", zone))
            return self._claim(current, tx.now, Origin.UNPLANNED)
        if row:
            return Heard(row.key)
        owner = after.owner_of(chain.history(ping.job), point)
        if owner and owner.policy.checkin and not owner.paused:
            return self._claim(owner, point, Origin.PLAN)
        return self._claim(current, point, Origin.BACKFILL)  # Nobody owed word of it, but it has run.

    def _claim(self, revision: Revision, point: Instant, origin: Origin) -> Heard:
        tx, plan = self._tx, self._chain.plan(revision)
        (claim,) = claims_for(
            tx.app, revision, plan, point, now=tx.now, origin=origin, nonce=secrets.token_hex(16)
        )
        self._claims.append(claim if origin is Origin.PLAN else replace(claim, finish_by=None))
        return Heard(claim.key)
