"""Two runners' connections to one ledger, and a way to make their transactions meet."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from sqlalchemy import text

from stipt.ledger import runners
from stipt.ledger.db.database import Ledger
from stipt.ledger.deliveries import dispatch, outcomes
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.changes import Finished
from stipt.ledger.jobs import publishing, revisions
from stipt.ledger.jobs.claims import write_decisions
from stipt.ledger.jobs.publishing import Declared, DeclaredIn
from stipt.ledger.watches import leases, reports
from stipt.ledger.watches import store as watches
from stipt.rules.deliveries.admission import Room
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.rules.jobs.firing import decide
from stipt.rules.runners import Identity, Requirements, Role
from stipt.rules.watches import waiting
from tests.support.rules import at, cron, minutes, observed, policy, seconds, watch
from tests.support.servers import eventually

HOURLY = cron("0 * * * *")
LEASE = seconds(10)
ANYWHERE = Requirements(None, False)
ACCEPTED, ERROR, REFUSED = (Outcome(each) for each in (Result.ACCEPTED, Result.ERROR, Result.NOT_TAKEN))

on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


class Holder:
    """A runner's own connections to the ledger, without the runner."""

    def __init__(self, name, database, clock, app="shop"):
        self.id, self.ledger = name, Ledger(database, app, clock)
        self.write(self.renew)

    def write(self, work, *args):
        with self.ledger.write() as tx:
            return work(tx, *args)

    def read(self, work, *args):
        with self.ledger.read() as tx:
            return work(tx, *args)

    def renew(self, tx):
        runners.renew(tx, Identity(self.id, Role.RUNNER, "host", "me", 1, "", True, ""), LEASE)

    def decision(self, job="report"):
        """About the job as it stands in the ledger now."""
        revision = self.read(revisions.current, job)
        return decide(self.ledger.app, revision, HOURLY, self.ledger.clock.now(), running_since=0)

    def take_calls(self, tx, idempotent=False, most=100):
        traits = dispatch.CallTraits(idempotent, timeout=minutes(30))
        capacity = dispatch.Capacity(self.id, most, Room(100, {}), lambda _: traits, closed=())
        return [sending for sending, _ in dispatch.take(tx, capacity).started]

    def take_watches(self, tx, limit=100):
        return [each.id for each in leases.take(tx, self.id, ANYWHERE, limit)]

    def record_look(self, tx, readiness, seen=None):
        look = waiting.LookResult(tx.now, observed(readiness, seen))
        return leases.settle(tx, self.id, {"w_1": (watch(), look)})

    def calls(self, job="report"):
        """Oldest first."""
        return self.read(deliveries.newest, job, 100)[::-1]

    def states(self, job="report"):
        return [each.state for each in self.calls(job)]

    def watch(self):
        return self.read(watches.get, "w_1")

    def reported(self):
        return [each.event for each in self.read(reports.of_watch, "w_1")]

    def alerted(self):
        query = text("select event from stipt_alerts where app = :app order by raised_at")
        return self.read(lambda tx: tx.execute(query, app=tx.app).scalars().all())


def overlapping(one, first, other, second, then=None):
    """Both results, where `second` is begun after `first` has done its work and before that is committed.

    `then` carries on from the result of `first`, in its transaction, once `second` has got as far as it can.
    """

    def is_blocked(tx):
        return tx.execute(text("select count(*) from pg_locks where not granted")).scalar()

    with ThreadPoolExecutor(1) as thread:
        with one.ledger.write() as tx:
            result, rival = first(tx), thread.submit(other.write, second)
            if tx.is_postgresql:
                eventually(lambda: rival.done() or is_blocked(tx))
            else:  # SQLite does not tell who waits for it.
                wait([rival], timeout=0.1)
            if then:
                then(tx, result)
        return result, rival.result()


def publish(tx, *jobs, renews=None, **settings):
    declared = [
        Declared(job, DeclaredIn.CONFIG, HOURLY, policy(**settings), renews) for job in jobs or ["report"]
    ]
    return publishing.publish(tx, declared)


def claim(tx, *decisions):
    return write_decisions(tx, decisions, woken_at=tx.now)


def finish(tx, sending, outcome):
    return outcomes.record(tx, [Finished(sending, outcome, tx.now, tx.now)])


def fire(holder, *jobs, until="09:00", **settings):
    """Publish hourly jobs, let time pass, and claim their points."""
    holder.write(lambda tx: publish(tx, *jobs, **settings))
    holder.ledger.clock.set(at(until))
    holder.write(claim, *map(holder.decision, jobs or ["report"]))
    holder.write(holder.renew)


def outlast(holder, duration=LEASE):
    """Time passes, and only this holder renews its lease."""
    holder.ledger.clock.set(holder.ledger.clock.now() + duration)
    holder.write(holder.renew)
