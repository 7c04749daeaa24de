"""Runs of missed and skipped points, stored as ranges."""

from sqlalchemy import bindparam, delete, insert, select, update

from stipt.ledger.db.schema.firing import gaps
from stipt.ledger.db.transaction import Transaction
from stipt.rules.jobs.firing import Gap, Reason
from stipt.rules.jobs.revision import Revision
from stipt.timeline.instants import Instant

_g = gaps.c
_EXTEND = (
    update(gaps)
    .where(_g.app == bindparam("of_app"), _g.job == bindparam("of_job"), _g.ends_at == bindparam("start"))
    .where(_g.revision == bindparam("of_revision"), _g.reason == bindparam("for_reason"))
    .values(ends_at=bindparam("end"))
)
_INSERT = insert(gaps)


def add(tx: Transaction, revision: Revision, gap: Gap) -> None:
    """Record a gap. A gap that continues the one before it extends that."""
    same = {"of_app": tx.app, "of_job": revision.job, "of_revision": revision.id, "for_reason": gap.reason}
    if not tx.execute(_EXTEND, **same, start=gap.starts_at, end=gap.ends_at).rowcount:
        span = {"starts_at": gap.starts_at, "ends_at": gap.ends_at, "reason": gap.reason}
        tx.execute(_INSERT, app=tx.app, job=revision.job, revision=revision.id, **span)


def overlapping(tx: Transaction, job: str, lo: Instant, hi: Instant) -> list[Gap]:
    query = (
        select(_g.starts_at, _g.ends_at, _g.reason)
        .where(_g.app == tx.app, _g.job == job, _g.ends_at > lo, _g.starts_at < hi)
        .order_by(_g.starts_at)
    )
    return [Gap(start, end, Reason(reason)) for start, end, reason in tx.execute(query)]


def cut_at(tx: Transaction, job: str, instant: Instant) -> None:
    """Take back whatever was recorded about the time from `instant` on."""
    later = (_g.app == tx.app) & (_g.job == job) & (_g.ends_at > instant)
    tx.execute(delete(gaps).where(later, _g.starts_at >= instant))
    tx.execute(update(gaps).where(later).values(ends_at=instant))
