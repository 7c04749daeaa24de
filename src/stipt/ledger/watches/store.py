"""Making, finding and changing watches."""

import json
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, bindparam, func, insert, select, update

from stipt.errors import NotFound
from stipt.ledger.db import bulk
from stipt.ledger.db.bulk import among, among_bound
from stipt.ledger.db.schema.waiting import HAS_NEWS, WAITING, extensions, watches
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import notices
from stipt.ledger.history import reading
from stipt.ledger.history.subjects import WATCH
from stipt.ledger.history.writing import Happened, append
from stipt.ledger.watches import measurements, reports
from stipt.ledger.watches.measurements import Measured
from stipt.rules.history.events import About, digest
from stipt.rules.watches.states import WatchState
from stipt.rules.watches.waiting import Step
from stipt.rules.watches.watch import INBOX, Request, Watch
from stipt.timeline.instants import Instant

_w = watches.c
_CHANGING = Watch._fields[1:]
COLUMNS = [_w[name] for name in (*Request._fields, *_CHANGING)]
_BY_ID = select(*COLUMNS).where(_w.id == bindparam("id"), _w.app == bindparam("app"))
_BY_KEY = select(*COLUMNS).where(*(_w[name] == bindparam(name) for name in ("app", "requester", "key")))
_ENDED = select(_w.id).where(among_bound(_w.id, "ids"), ~WAITING)
_COUNT_WAITING = select(func.count()).where(
    _w.app == bindparam("app"), _w.requester == bindparam("requester"), WAITING
)
_WITH_NEWS = select(_w.key).where(_w.app == bindparam("app"), HAS_NEWS).limit(bindparam("most"))
_NEWS = update(watches).where(among_bound(_w.id, "ids")).values(news=bindparam("is_news"))
_SAVE = update(watches).where(_w.id == bindparam("of_id"))


def from_row(row: Sequence[Any]) -> Watch:
    """The watch in a row of `COLUMNS`."""
    fixed = len(Request._fields)
    expires_at, basis, reason, state, *rest = row[fixed:]
    return Watch(Request(*row[:fixed]), expires_at, basis, reason, WatchState(state), *rest)


def add(tx: Transaction, watch: Watch, key: str | None) -> bool:
    """Store a new watch. Gives False if its requester already has one with that key."""
    return bool(add_all(tx, [(watch, key)]))


def add_all(tx: Transaction, made: Sequence[tuple[Watch, str | None]]) -> set[str]:
    """Store new watches, each with its key, and give the ids of those whose key was free."""
    shared = {"app": tx.app, "stale": False}
    rows = [{**shared, "key": key, **watch.request._asdict(), **_changing(watch)} for watch, key in made]
    added = bulk.insert_new(tx, _w.id, rows)
    append(tx, About.WATCH, (_created(watch) for watch, _ in made if watch.id in added))
    tx.wake(Topic.WATCHES)
    return added


def get(tx: Transaction, watch_id: str, *, lock: bool = False) -> Watch:
    query = _BY_ID.with_for_update() if lock else _BY_ID
    if watch_id.isprintable() and (row := tx.execute(query, id=watch_id, app=tx.app).first()):
        return from_row(row)
    raise not_found(watch_id)


def not_found(watch_id: str) -> NotFound:
    return NotFound(f"there is no watch {watch_id[:100]!r}", "`stipt watches` lists them")


def by_key(tx: Transaction, requester: str, key: str) -> Watch | None:
    row = tx.execute(_BY_KEY, app=tx.app, requester=requester, key=key).first()
    return from_row(row) if row else None


def rows(tx: Transaction, *where: ColumnElement[bool]) -> Select[*tuple[object, ...]]:
    return select(*COLUMNS).where(_w.app == tx.app, *where)


def fetch(tx: Transaction, query: Select[*tuple[object, ...]]) -> list[Watch]:
    return [from_row(row) for row in tx.execute(query)]


def several(tx: Transaction, ids: Sequence[str]) -> list[Watch]:
    return fetch(tx, select(*COLUMNS).where(among(_w.id, ids)))


def newest(
    tx: Transaction, requester: str | None, state: WatchState | None, after: str | None, limit: int | None
) -> list[Watch]:
    """A page of watches, newest first. `after` is the last id of the page before."""
    query = rows(tx).order_by(_w.number.desc()).limit(limit)
    if requester:
        query = query.where(_w.requester == requester)
    if state:
        query = query.where(WAITING if state is WatchState.WAITING else _w.state == state)
    if after:
        query = query.where(_w.number < select(_w.number).where(_w.id == get(tx, after).id).scalar_subquery())
    return fetch(tx, query)


def any_waiting(tx: Transaction) -> bool:
    return tx.execute(select(_w.id).where(_w.app == tx.app, WAITING).limit(1)).first() is not None


def past_deadline(tx: Transaction, inbox: str) -> list[Watch]:
    """Those still waiting at their deadline, of which this inbox will be told."""
    told = (_w.requester == inbox) | _w.reply_to.contains(json.dumps(INBOX + inbox), autoescape=True)
    return fetch(tx, rows(tx, WAITING, _w.expires_at <= tx.now, told).order_by(_w.expires_at))


def count_waiting(tx: Transaction, requester: str) -> int:
    return int(tx.execute(_COUNT_WAITING, app=tx.app, requester=requester).scalar_one())


def ended(tx: Transaction, ids: Sequence[str]) -> list[str]:
    return list(tx.execute(_ENDED, ids=ids).scalars())


def count_by_state(tx: Transaction) -> dict[str, int]:
    return dict(tx.execute(select(_w.state, func.count()).where(_w.app == tx.app).group_by(_w.state)).all())


def save(tx: Transaction, steps: Sequence[Step], *, by_holder: bool = False) -> None:
    """Write locked watches together with their events, reports and measurements."""
    changes = [{"of_id": watch.id, **_changing(watch)} for watch, *_ in steps]
    tx.execute_many(_SAVE.values(stale=False if by_holder else _w.runner.is_not(None) & _w.open), changes)
    append(tx, About.WATCH, (_reported(watch, report[0]) for watch, report, _ in steps if report))
    told = [(watch, *report) for watch, report, _ in steps if report]
    reports.file(tx, [each for each in told if each[0].request.has_inbox])
    if owned := [watch.id for watch, *_ in told if not watch.request.has_inbox]:
        tx.execute(_NEWS, ids=owned, is_news=True)
        tx.wake(Topic.GATES)
        tx.wake(Topic.REPORTS)
    measured = [
        Measured(w.request.kind, took, w.id, w.request.measures_for)
        for w, _, took in steps
        if w.request.kind and took
    ]
    measurements.record(tx, measured)
    if steps and not by_holder:
        tx.wake(Topic.WATCHES)


def gates_with_news(tx: Transaction, most: int) -> set[str]:
    """Some of the gates whose watches have something to tell. Such a watch has its gate's id as its key."""
    return set(tx.execute(_WITH_NEWS, app=tx.app, most=most).scalars())


def hear(tx: Transaction, ids: Sequence[str]) -> dict[str, Watch]:
    """Lock the watches of some gates, and take their news."""
    if not ids:
        return {}
    found = fetch(tx, select(*COLUMNS).where(among(_w.id, ids)).order_by(_w.id).with_for_update())
    tx.execute(_NEWS, ids=ids, is_news=False)
    return {watch.id: watch for watch in found}


def drop_news(tx: Transaction, gates: Collection[str]) -> None:
    tx.execute(update(watches).where(_w.app == tx.app, HAS_NEWS, among(_w.key, gates)).values(news=False))


def was_answered_late(tx: Transaction, watch: Watch) -> bool:
    if watch.state is not WatchState.EXPIRED or watch.open:
        return False
    return any(event.name.startswith("late_") for event in reading.of_rows(tx, WATCH, [watch.id])[watch.id])


def record_extension(tx: Transaction, watch: Watch, to: Instant, by: str) -> None:
    tx.execute(insert(extensions), app=tx.app, watch=watch.id, at=tx.now, by=by, old=watch.expires_at, new=to)
    append(tx, About.WATCH, [_happened(watch, "extended", expires_at=to)])


def extensions_by_watch(tx: Transaction) -> dict[str, list[tuple[object, ...]]]:
    """When each watch was extended, by whom, from what and to what. Oldest first."""
    x, found = extensions.c, defaultdict[str, list[tuple[object, ...]]](list)
    query = select(x.watch, x.at, x.by, x.old, x.new).where(x.app == tx.app).order_by(x.number)
    for watch, *rest in tx.execute(query):
        found[watch].append(tuple(rest))
    return dict(found)


def acknowledge(tx: Transaction, found: Sequence[reports.Filed]) -> None:
    """Mark reports as read by somebody's word. For each that was unread, that is an event of its watch."""
    unread = notices.unread_among(tx, [report.id for report in found])
    notices.mark_read(tx, [report.id for report in found])
    of = {watch.id: watch for watch in several(tx, [report.watch for report in found])}
    read = (_happened(of[each.watch], "acknowledged", report=each.id) for each in found if each.id in unread)
    append(tx, About.WATCH, read)


def _created(watch: Watch) -> Happened:
    request = watch.request
    asked = {"name": request.name, "requester": request.requester, "probe_sha256": digest(request.probe)}
    return _happened(watch, "created", **asked, expires_at=watch.expires_at)


def _reported(watch: Watch, event: str) -> Happened:
    """The event of a report. The ending's own words go with it, and the digest of any answer."""
    if event == watch.state:
        answer = digest(watch.answer)
        return _happened(watch, event, detail=watch.reason, late=watch.late or None, answer_sha256=answer)
    return _happened(watch, event, answer_sha256=digest(watch.answer))


def _happened(watch: Watch, event: str, **facts: object) -> Happened:
    return Happened(event, None, watch.id, watch.request.created_at, facts)


def _changing(watch: Watch) -> dict[str, object]:
    return dict(zip(_CHANGING, watch[1:], strict=True))
