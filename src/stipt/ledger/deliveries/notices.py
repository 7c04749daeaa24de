"""Reports and alerts enter the ledger as deliveries, and then travel as firings do."""

from collections.abc import Iterable, Mapping, Sequence

from sqlalchemy import select, update

from stipt.ledger.db.bulk import among
from stipt.ledger.db.schema.firing import deliveries
from stipt.ledger.db.schema.waiting import UNREAD, reports
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.rules.deliveries.delivery import NOTICE_LIFETIME, Origin, State
from stipt.rules.messages import encode, make_key

_r = reports.c


def send_notice(
    tx: Transaction, origin: Origin, notice_id: str, to: Iterable[str], fields: Mapping[str, object]
) -> None:
    """Deliver `{"type", "key", **fields}` to each destination, under a key of its own."""
    keys = {destination: make_key(origin[0], tx.app, notice_id, destination) for destination in to}
    shared = {
        "app": tx.app,
        "origin": origin,
        "report": notice_id if origin is Origin.REPORT else None,
        "state": State.PENDING,
        **dict.fromkeys(("uncovered", "queued"), False),
        **dict.fromkeys(("scheduled_at", "woken_at", "claimed_at", "due_at"), tx.now),
        **dict.fromkeys(("start_by", "expires_at"), tx.now + NOTICE_LIFETIME),
    }
    rows = [
        {**shared, "key": key, "destination": name, "body": encode({"type": origin, "key": key, **fields})}
        for name, key in keys.items()
    ]
    tx.execute_many(tx.insert_new(deliveries), rows)
    if rows:
        tx.wake(Topic.DELIVERIES)


def mark_read(tx: Transaction, ids: Sequence[str]) -> None:
    """A report that was read in another inbox stays in the requester's, but is no longer a problem."""
    named = among(_r.id, ids)
    tx.execute(update(reports).where(_r.app == tx.app, named, UNREAD).values(read_at=tx.now))
    originals = tx.execute(select(_r.original).where(named)).scalars().all()
    tx.execute(update(reports).where(among(_r.id, originals)).values(read_by=None))
