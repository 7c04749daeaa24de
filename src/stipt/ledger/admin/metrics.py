"""The numbers that a monitor reads. They come from the ledger, so every runner gives the same."""

from typing import NamedTuple

from sqlalchemy import case, func, select

from stipt.ledger.db.schema.firing import deliveries
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import health
from stipt.ledger.jobs import revisions
from stipt.ledger.watches import reports
from stipt.ledger.watches import store as watches
from stipt.rules.deliveries.delivery import Origin
from stipt.timeline.durations import Duration

RECENT = 1000


class Metrics(NamedTuple):
    lateness: list[Duration]
    """Of the planned firings among the latest deliveries."""
    deliveries: dict[str, int]
    retries: int
    watches: dict[str, int]
    unread: dict[str, int]
    unhealthy: set[str]
    runways: dict[str, Duration]


def read_metrics(tx: Transaction) -> Metrics:
    d = deliveries.c
    recent = (
        select(d.app, d.origin, (d.started_at - d.scheduled_at).label("late"))
        .order_by(d.id.desc())
        .limit(RECENT)
    )
    repeats = func.sum(case((d.calls > 1, d.calls - 1), else_=0))
    states = tx.execute(select(d.state, func.count(), repeats).where(d.app == tx.app).group_by(d.state)).all()
    return Metrics(
        [
            late
            for app, origin, late in tx.execute(recent)
            if (app, origin) == (tx.app, Origin.PLAN) and late is not None
        ],
        {state: count for state, count, _ in states},
        sum(int(each) for *_, each in states),
        watches.count_by_state(tx),
        reports.count_unread(tx),
        {name for name, its in health.failing(tx, "destination").items() if its.unhealthy},
        {each.source: each.ends_at - tx.now for each in reversed(revisions.runways(tx))},
    )
