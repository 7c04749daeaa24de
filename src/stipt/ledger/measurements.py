"""How long each kind of work has taken."""

from collections.abc import Sequence

from sqlalchemy import delete, insert, select

from stipt.ledger.bulk import among
from stipt.ledger.schema.waiting import measurements
from stipt.ledger.transaction import Transaction
from stipt.rules.estimate import HISTORY, Measurement
from stipt.timeline.instants import Instant

_m = measurements.c


def record(tx: Transaction, measured: Sequence[tuple[str, str | None, Measurement]]) -> None:
    """Each is a kind, the watch that measured it if one did, and the result. A watch's last word stands."""
    if ids := [watch for _, watch, _ in measured if watch]:
        tx.execute(delete(measurements).where(among(_m.watch, ids)))
    rows = [
        {"app": tx.app, "at": tx.now, "kind": kind, "watch": watch, **measurement._asdict()}
        for kind, watch, measurement in measured
    ]
    tx.execute_many(insert(measurements), rows)


def history(tx: Transaction, kind: str) -> list[tuple[Instant, Measurement]]:
    """Those that count, oldest first, with when they were made."""
    query = select(_m.at, _m.took, _m.finished, _m.size).where(_m.app == tx.app, _m.kind == kind)
    rows = tx.execute(query.order_by(_m.number.desc()).limit(HISTORY))
    return [(at, Measurement(*rest)) for at, *rest in rows][::-1]
