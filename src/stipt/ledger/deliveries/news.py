"""Telling gates that something has ended, or is run again. The caller holds the locks of its jobs."""

from collections.abc import Collection

from sqlalchemy import bindparam, update

from stipt.ledger.db.bulk import among, among_bound
from stipt.ledger.db.schema.gating import awaited, gates
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.timeline.instants import Instant

_a = awaited.c
_TELL = (
    update(awaited)
    .where(_a.app == bindparam("of_app"), among_bound(_a.job, "jobs"))
    .where(_a.point >= bindparam("lo"), _a.point < bindparam("hi"))
    .values(news=True)
)


def of_points(tx: Transaction, ended: Collection[tuple[str | None, Instant]]) -> None:
    """Have the gates that wait for any of these points ruled on. A few others may be too, at no harm."""
    if points := [point for job, point in ended if job]:
        of_window(tx, {job for job, _ in ended if job}, min(points), max(points) + 1)


def of_window(tx: Transaction, jobs: Collection[str], lo: Instant, hi: Instant) -> None:
    if tx.execute(_TELL, of_app=tx.app, jobs=list(jobs), lo=lo, hi=hi).rowcount:
        tx.wake(Topic.GATES)


def to_own_gates(tx: Transaction, ids: Collection[str]) -> None:
    """Have gates ruled on whose own deliveries may have left them."""
    if ids:
        tx.execute(update(gates).where(among(gates.c.id, ids), gates.c.state == "shut").values(due_at=0))
        tx.wake(Topic.GATES)
