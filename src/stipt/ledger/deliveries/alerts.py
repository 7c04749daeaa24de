"""Alerts: one for each cause, however many runners notice it and however often."""

import logging
from collections.abc import Collection
from dataclasses import dataclass, fields
from functools import partial

from sqlalchemy import ColumnElement, delete, select, update

from stipt.ledger import apps
from stipt.ledger.db.bulk import among
from stipt.ledger.db.schema.base import STANDING, alerts
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries.notices import send_notice
from stipt.ledger.history.writing import Happened, append
from stipt.rules.deliveries.alerts import Alert
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.history.events import About
from stipt.rules.messages import make_key
from stipt.timeline.instants import Instant

log = logging.getLogger("stipt")


@dataclass(frozen=True)
class Raised:
    key: str
    event: str
    cause: str
    job: str | None
    text: str
    raised_at: Instant


def raise_alert(tx: Transaction, alert: Alert) -> None:
    """Record it and send it to the app's alert destinations, unless its cause has been alerted before."""
    key = make_key("a", tx.app, alert.cause, tx.now)
    insert = tx.insert_new(alerts, returning=alerts.c.key)
    if tx.execute(insert, app=tx.app, key=key, raised_at=tx.now, **vars(alert)).first():
        message = {"app": tx.app, "event": alert.event, "job": alert.job, "text": alert.text}
        send_notice(tx, Origin.ALERT, key, apps.alert_destinations(tx), message)
        facts = {"event": alert.event, "job": alert.job, "key": key}
        tx.after_commit.append(partial(log.warning, "%s", alert.text, extra={"facts": facts}))


def clear(tx: Transaction, causes: Collection[str]) -> None:
    """Forget the alerts of causes that have passed, so that they are alerted again if they return."""
    if causes:
        tx.execute(delete(alerts).where(alerts.c.app == tx.app, among(alerts.c.cause, causes)))


def keep_only(tx: Transaction, event: str, causes: Collection[str]) -> None:
    """Clear the alerts of one event, but for these causes."""
    others = (alerts.c.event == event) & alerts.c.cause.not_in(causes)
    tx.execute(delete(alerts).where(alerts.c.app == tx.app, others))


def dismiss(tx: Transaction, key_or_job: str) -> int:
    named = (alerts.c.key == key_or_job) | ((alerts.c.job == key_or_job) & (alerts.c.event == "missed"))
    statement = update(alerts).where(alerts.c.app == tx.app, STANDING, named).values(standing=False)
    rows = tx.execute(statement.returning(alerts.c.job, alerts.c.key, alerts.c.text)).all()
    append(
        tx, About.APP, (Happened("dismissed", job, key, tx.now, {"detail": text}) for job, key, text in rows)
    )
    return len(rows)


def standing(tx: Transaction) -> list[Raised]:
    return _newest(tx, STANDING)


def find(tx: Transaction, key: str) -> Raised | None:
    return next(iter(_newest(tx, alerts.c.key == key)), None)


def _newest(tx: Transaction, where: ColumnElement[bool]) -> list[Raised]:
    query = select(*(alerts.c[field.name] for field in fields(Raised))).where(alerts.c.app == tx.app, where)
    return [Raised(*row) for row in tx.execute(query.order_by(alerts.c.raised_at.desc()))]
