"""The numbers that a monitor reads. They come from the ledger, so every runner gives the same."""

from collections import Counter

from sqlalchemy import case, func, select

from stipt.ledger.db.schema.firing import deliveries
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import health, store
from stipt.ledger.jobs import revisions
from stipt.ledger.watches import reports
from stipt.ledger.watches import store as watches
from stipt.models.admin import RECENT, Metrics
from stipt.rules.deliveries.delivery import OUTSIDE, Origin
from stipt.rules.deliveries.states import State
from stipt.rules.watches.states import WatchState


def read_metrics(tx: Transaction) -> Metrics:
    d = deliveries.c
    lateness = d.started_at - func.coalesce(d.opened_at, d.scheduled_at)
    recent = (
        select(d.app, d.origin, case((d.runner != OUTSIDE, lateness))).order_by(d.id.desc()).limit(RECENT)
    )
    repeats = func.sum(case((d.calls > 1, d.calls - 1), else_=0))
    states = tx.execute(select(d.state, func.count(), repeats).where(d.app == tx.app).group_by(d.state)).all()
    return Metrics(
        [
            late
            for app, origin, late in tx.execute(recent)
            if (app, origin) == (tx.app, Origin.PLAN) and late is not None
        ],
        dict.fromkeys(map(str, State), 0) | {state: count for state, count, _ in states},
        sum(int(each) for *_, each in states),
        dict.fromkeys(map(str, WatchState), 0) | watches.count_by_state(tx),
        reports.count_unread(tx),
        {name for name, its in health.failing(tx, "destination").items() if its.unhealthy},
        {each.source: each.ends_at - tx.now for each in reversed(revisions.runways(tx))},
        Counter("late" if (each.finish_by or 0) < tx.now else "at_risk" for each in store.behind_time(tx)),
    )
