"""Reports: into inboxes and on their way to destinations, until somebody has read them."""

import json
import logging
from collections.abc import Collection, Sequence
from functools import partial
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, insert, select, update

from stipt.ledger.db.bulk import among
from stipt.ledger.db.schema.waiting import AWAITS_READER, UNREAD, reports
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import alerts
from stipt.ledger.deliveries.notices import send_notice
from stipt.ledger.watches.views import views_of
from stipt.rules.deliveries.alerts import Alert
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.messages import make_key
from stipt.rules.watches.waiting import WARNINGS, ReportEvent
from stipt.rules.watches.watch import INBOX, Watch
from stipt.timeline.instants import Instant

log = logging.getLogger("stipt")
_r = reports.c


class Filed(NamedTuple):
    id: str
    original: str
    inbox: str
    watch: str
    event: ReportEvent
    text: str
    made_at: Instant


class Unread(NamedTuple):
    inbox: str
    reports: int
    since: Instant


def file(tx: Transaction, told: Sequence[tuple[Watch, ReportEvent, str]]) -> None:
    rows, to_send = [], []
    for watch, event, text in told:
        reply_to: list[str] = json.loads(watch.request.reply_to)
        inboxes = [
            watch.request.requester,
            *(to.removeprefix(INBOX) for to in reply_to if to.startswith(INBOX)),
        ]
        ids = {inbox: make_key("r", watch.id, event, watch.expires_at, inbox) for inbox in inboxes}
        original, read_by = (
            ids[watch.request.requester],
            None if event in WARNINGS else tx.now + watch.request.unread_after,
        )
        shared = {"app": tx.app, "original": original, "watch": watch.id, "event": event, "text": text}
        made = {"made_at": tx.now, "alerted": False}
        rows += [
            {**shared, **made, "id": id, "inbox": inbox, "read_by": read_by if id == original else None}
            for inbox, id in ids.items()
        ]
        if destinations := [to for to in reply_to if not to.startswith(INBOX)]:
            to_send.append((watch, original, destinations, event, text))
        facts = {"event": event, "watch": watch.id, "key": original}
        tx.after_commit.append(partial(log.info, "watch %s: %s", watch.id, event, extra={"facts": facts}))
    tx.execute_many(insert(reports), rows)
    views = views_of(tx, [watch for watch, *_ in to_send]) if to_send else []
    for view, (_, original, destinations, event, text) in zip(views, to_send, strict=True):
        message = {"id": original, "event": event, "watch": view.model_dump(mode="json"), "text": text}
        send_notice(tx, Origin.REPORT, original, destinations, message)
    if rows:
        tx.wake(Topic.REPORTS)


def unread(
    tx: Transaction, inbox: str | None, limit: int | None = None, after: str | None = None
) -> list[Filed]:
    """The unread reports. Oldest first, of one inbox or of all. `after` is the last id of the page before."""
    where = UNREAD if inbox is None else UNREAD & (_r.inbox == inbox)
    if after is not None:
        where &= _r.number > (tx.execute(select(_r.number).where(_r.id == after)).scalar() or 0)
    return _select(tx, where, limit)


def count_unread(tx: Transaction) -> dict[str, int]:
    return dict(
        tx.execute(select(_r.inbox, func.count()).where(_r.app == tx.app, UNREAD).group_by(_r.inbox)).all()
    )


def of_watch(tx: Transaction, watch_id: str) -> list[Filed]:
    """A watch's reports to its own requester."""
    return _select(tx, (_r.watch == watch_id) & (_r.id == _r.original))


def find(tx: Transaction, ids: Sequence[str]) -> list[Filed]:
    return _select(tx, among(_r.id, ids))


def next_alert_at(tx: Transaction) -> Instant | None:
    return tx.execute(select(func.min(_r.read_by)).where(_awaiting(tx, alerted=[False]))).scalar()


def alert_unread(tx: Transaction) -> None:
    """Raise one alert for each inbox in which reports have just gone unread for too long."""
    overdue = update(reports).where(_awaiting(tx, alerted=[False]), _r.read_by <= tx.now).values(alerted=True)
    by_inbox: dict[str, list[tuple[str, str]]] = {}
    for _, inbox, id, text in sorted(tx.execute(overdue.returning(_r.number, _r.inbox, _r.id, _r.text))):
        by_inbox.setdefault(inbox, []).append((id, text))
    for inbox, ((id, text), *others) in by_inbox.items():
        which = f"the report {id}" + (f" and {len(others)} more" if others else "")
        alerts.raise_alert(tx, Alert("unread", f"unread {id}", f"{inbox} has not read {which}: {text}"))


def overdue(tx: Transaction) -> list[Unread]:
    query = select(_r.inbox, func.count(), func.min(_r.made_at)).group_by(_r.inbox).order_by(_r.inbox)
    rows = tx.execute(query.where(_awaiting(tx, alerted=[False, True]), _r.read_by <= tx.now))
    return [Unread(*row) for row in rows]


def _awaiting(tx: Transaction, alerted: Collection[bool]) -> ColumnElement[bool]:
    return AWAITS_READER & (_r.app == tx.app) & _r.alerted.in_(alerted)


def _select(tx: Transaction, where: ColumnElement[bool], limit: int | None = None) -> list[Filed]:
    query = select(*(_r[name] for name in Filed._fields)).where(_r.app == tx.app, where)
    return [Filed(*row) for row in tx.execute(query.order_by(_r.number).limit(limit))]
