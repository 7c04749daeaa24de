"""Deleting history. Each step is small, so that runners go on beside it."""

from sqlalchemy import ColumnElement, Table, Text, cast, delete, exists, select, update

from stipt.ledger import apps, revisions, runners
from stipt.ledger.database import Ledger
from stipt.ledger.schema import base, firing, waiting
from stipt.ledger.snapshots import Plans
from stipt.rules.delivery import OPEN
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant

_BATCH = 2000
_LONGEST_PERIOD = 35 * DAY


def prune(ledger: Ledger, plans: Plans, before: Instant) -> tuple[Instant, dict[str, int]]:
    """Gives the instant that it pruned before, and how many deliveries, reports and watches went."""
    with ledger.read() as tx:
        unfinished = revisions.unfinished(tx)
    for revision in unfinished:  # A point that a runner may yet claim must stay claimable.
        due = plans.next_due(revision)
        if due is not None and not revision.paused:
            before = min(before, max(due, tx.now - revision.policy.lookback))
    with ledger.write() as tx:
        apps.register(tx)
        edge = max(before, apps.pruned_before(tx) or before)
        tx.execute(update(base.apps).where(base.apps.c.name == tx.app).values(pruned_before=edge))

    d, r, w = firing.deliveries.c, waiting.reports.c, waiting.watches.c
    guards_a_period = (d.slot != cast(d.scheduled_at, Text)) & (d.scheduled_at > before - _LONGEST_PERIOD)
    settled = d.state.not_in(OPEN) & ~firing.TROUBLED & guards_a_period.is_not(True)
    told = (w.ended_at < before) & ~waiting.OPEN & ~exists().where(r.watch == w.id)
    counts = {
        "deliveries": _delete(ledger, firing.deliveries, (d.scheduled_at < before) & settled),
        "reports": _delete(ledger, waiting.reports, (r.made_at < before) & ~waiting.UNREAD),
        "watches": _delete(ledger, waiting.watches, told),
    }
    _delete(ledger, waiting.extensions, ~exists().where(w.id == waiting.extensions.c.watch))
    _delete(ledger, firing.gaps, firing.gaps.c.ends_at <= before)
    _shrink(ledger)
    return before, counts


def _delete(ledger: Ledger, table: Table, where: ColumnElement[bool]) -> int:
    (key,) = table.primary_key
    total, last = 0, 0
    while True:
        with ledger.read() as tx:
            # The `+ ""` keeps the planner on the primary key, so that each batch goes on from the last.
            query = (
                select(key).where(key > last, table.c.app + "" == tx.app, where).order_by(key).limit(_BATCH)
            )
            keys = tx.execute(query).scalars().all()
        if not keys:
            return total
        with ledger.write() as tx:
            total += tx.execute(delete(table).where(key.in_(keys), where)).rowcount
        last = keys[-1]


def _shrink(ledger: Ledger) -> None:
    """Rewriting the file would hold up a runner, for which the freed pages are used again instead."""
    with ledger.read() as tx:
        if not ledger.is_sqlite or tx.execute(runners.live_anywhere(tx)).first():
            return
    with ledger.engine.connect() as connection:
        connection.exec_driver_sql("VACUUM")
        connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")
