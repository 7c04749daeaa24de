"""The jobs whose calls to a destination keep meeting silence or overload."""

from collections.abc import Collection, Mapping

from sqlalchemy import bindparam, delete, select

from stipt.ledger.db.bulk import among_bound
from stipt.ledger.db.schema.base import streaks
from stipt.ledger.db.transaction import Transaction
from stipt.rules.deliveries.health import Streak

_s = streaks.c
_NAMED = (_s.app == bindparam("of_app")) & among_bound(_s.lane, "lanes")
_FIND = select(_s.lane, _s.first_at, _s.last_at).where(_NAMED)
_END = delete(streaks).where(_NAMED)


def lane_of(destination: str, job: str | None) -> str:
    """The name under which a streak is kept. Reports, alerts and seals share one."""
    return f"{destination} {job or ''}"


def find(tx: Transaction, lanes: Collection[str]) -> dict[str, Streak]:
    rows = tx.execute(_FIND, of_app=tx.app, lanes=list(lanes)) if lanes else ()
    return {lane: Streak(first_at, last_at) for lane, first_at, last_at in rows}


def replace(tx: Transaction, lanes: Collection[str], by: Mapping[str, Streak]) -> None:
    """End the streaks of these lanes, but for those that go on."""
    tx.execute(_END, of_app=tx.app, lanes=list(lanes))
    rows = [
        {"app": tx.app, "lane": lane, "first_at": it.first_at, "last_at": it.last_at}
        for lane, it in by.items()
    ]
    tx.execute_many(tx.insert_new(streaks), rows)


def end_all(tx: Transaction, destination: str) -> None:
    its = _s.lane.startswith(lane_of(destination, None), autoescape=True)
    tx.execute(delete(streaks).where(_s.app == tx.app, its))
