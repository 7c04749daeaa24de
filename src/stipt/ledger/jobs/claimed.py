"""A job's deliveries in bulk, for an audit."""

from collections.abc import Iterable
from functools import partial
from typing import NamedTuple

from sqlalchemy import bindparam, select

from stipt.ledger.db.schema.firing import deliveries
from stipt.ledger.db.transaction import Transaction
from stipt.timeline.instants import Instant


class Claimed(NamedTuple):
    scheduled_at: Instant
    destination: str
    key: str
    origin: str
    revision: int
    state: str
    uncovered: bool
    woken_at: Instant
    claimed_at: Instant
    started_at: Instant | None
    finished_at: Instant | None
    attempts: int
    finish_by: Instant | None


_d = deliveries.c
_CLAIMED = select(*(_d[name] for name in Claimed._fields)).where(
    _d.app == bindparam("app"),
    _d.job == bindparam("job"),
    _d.scheduled_at >= bindparam("lo"),
    _d.scheduled_at < bindparam("hi"),
)


def claimed_between(tx: Transaction, job: str, lo: Instant, hi: Instant) -> Iterable[Claimed]:
    """A job's deliveries whose points lie in a window.

    Straight from the driver, since SQLAlchemy's own rows would take a quarter of a long audit's time.
    """
    with tx.execute(_CLAIMED, app=tx.app, job=job, lo=lo, hi=hi) as result:
        return map(partial(tuple.__new__, Claimed), result.cursor.fetchall())
