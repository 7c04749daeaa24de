"""Runs of missed and skipped points, stored as ranges."""

from collections.abc import Container, Iterable, Sequence
from typing import Any

from sqlalchemy import bindparam, delete, insert, select, update

from stipt.ledger.db.schema.firing import gaps
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import news
from stipt.ledger.history.writing import Happened, append
from stipt.rules.history.events import About
from stipt.rules.jobs.firing import Gap, Reason
from stipt.rules.jobs.revision import Revision
from stipt.timeline.instants import Instant

_g = gaps.c
_RECORDED = (_g.id, _g.job, _g.revision, _g.starts_at, _g.ends_at, _g.reason)
_EXTEND = (
    update(gaps)
    .where(_g.app == bindparam("of_app"), _g.job == bindparam("of_job"), _g.ends_at == bindparam("start"))
    .where(_g.revision == bindparam("of_revision"), _g.reason == bindparam("for_reason"))
    .values(ends_at=bindparam("end"))
    .returning(*_RECORDED)
)
_INSERT = insert(gaps).returning(*_RECORDED)


def add(tx: Transaction, revision: Revision, gap: Gap) -> None:
    """Record a gap. A gap that continues the one before it extends that."""
    same = {"of_app": tx.app, "of_job": revision.job, "of_revision": revision.id, "for_reason": gap.reason}
    if gap.starts_at >= gap.ends_at:
        return
    rows = tx.execute(_EXTEND, **same, start=gap.starts_at, end=gap.ends_at).all()
    if not rows:
        span = {"starts_at": gap.starts_at, "ends_at": gap.ends_at, "reason": gap.reason}
        rows = tx.execute(_INSERT, app=tx.app, job=revision.job, revision=revision.id, **span).all()
    _record(tx, "missed" if gap.reason.is_fault else "skipped", rows)
    news.of_window(tx, [revision.job], gap.starts_at, gap.ends_at)


def count_as_dropped(tx: Transaction, removed: Revision) -> list[Instant]:
    """Record as missed what a removal skipped, and give the start of each such gap."""
    skipped = (_g.app == tx.app) & (_g.job == removed.job) & (_g.revision == removed.id)
    relabel = update(gaps).where(skipped, _g.reason == Reason.REMOVED).values(reason=Reason.DROPPED)
    rows = tx.execute(relabel.returning(*_RECORDED)).all()
    _record(tx, "missed", rows)
    return [row.starts_at for row in rows]


def overlapping(
    tx: Transaction, job: str, lo: Instant, hi: Instant, but: Container[str] = ()
) -> dict[int, Gap]:
    """A job's gaps in a window, in order and by their ids. `but` has the ids, as text, to leave out."""
    query = (
        select(_g.id, _g.starts_at, _g.ends_at, _g.reason)
        .where(_g.app == tx.app, _g.job == job, _g.ends_at > lo, _g.starts_at < hi)
        .order_by(_g.starts_at)
    )
    rows = tx.execute(query)
    return {id_: Gap(start, end, Reason(reason)) for id_, start, end, reason in rows if str(id_) not in but}


def cut_at(tx: Transaction, job: str, instant: Instant) -> None:
    """Take back whatever was recorded about the time from `instant` on."""
    later = (_g.app == tx.app) & (_g.job == job) & (_g.ends_at > instant)
    _record(
        tx, "withdrawn", tx.execute(delete(gaps).where(later, _g.starts_at >= instant).returning(*_RECORDED))
    )
    _record(
        tx, "shortened", tx.execute(update(gaps).where(later).values(ends_at=instant).returning(*_RECORDED))
    )


def _record(tx: Transaction, event: str, rows: Iterable[Sequence[Any]]) -> None:
    happened = [
        Happened(event, job, str(id_), starts_at, {"revision": revision, "ends_at": ends_at, "cause": reason})
        for id_, job, revision, starts_at, ends_at, reason in rows
    ]
    append(tx, About.GAP, happened)
