"""Reports and alerts enter the ledger as deliveries, and then travel as firings do."""

from collections.abc import Iterable, Mapping

from stipt.ledger.schema.firing import deliveries
from stipt.ledger.transaction import Topic, Transaction
from stipt.rules.delivery import NOTICE_LIFETIME, Origin, State
from stipt.rules.messages import encode, make_key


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
        tx.ring(Topic.DELIVERIES)
