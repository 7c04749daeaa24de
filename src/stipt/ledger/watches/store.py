"""Making, finding and changing watches."""

import json
from collections.abc import Sequence

from sqlalchemy import ColumnElement, Select, bindparam, func, insert, select, update

from stipt.errors import NotFound
from stipt.ledger.db.bulk import among, among_bound
from stipt.ledger.db.schema.waiting import WAITING, extensions, watches
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.watches import measurements, reports
from stipt.ledger.watches.measurements import Measured
from stipt.rules.watches.waiting import Step
from stipt.rules.watches.watch import INBOX, Watch, WatchState
from stipt.timeline.instants import Instant

_w = watches.c
COLUMNS = [_w[name] for name in Watch._fields]
_BY_ID = select(*COLUMNS).where(_w.id == bindparam("id"), _w.app == bindparam("app"))
_BY_KEY = select(*COLUMNS).where(*(_w[name] == bindparam(name) for name in ("app", "requester", "key")))
_ENDED = select(_w.id).where(among_bound(_w.id, "ids"), ~WAITING)
_COUNT_WAITING = select(func.count()).where(
    _w.app == bindparam("app"), _w.requester == bindparam("requester"), WAITING
)
_SAVE = update(watches).where(_w.id == bindparam("of_id"))
_CHANGING = ("expires_at", "deadline_basis", "deadline_reason", *Watch._field_defaults)


def add(tx: Transaction, watch: Watch, key: str | None) -> bool:
    """False if the requester already has a watch with that key."""
    added = tx.execute(
        tx.insert_new(watches, returning=_w.id), app=tx.app, key=key, stale=False, **watch._asdict()
    ).first()
    tx.wake(Topic.WATCHES)
    return added is not None


def get(tx: Transaction, watch_id: str, *, lock: bool = False) -> Watch:
    query = _BY_ID.with_for_update() if lock else _BY_ID
    if watch_id.isprintable() and (row := tx.execute(query, id=watch_id, app=tx.app).first()):
        return Watch(*row)
    raise not_found(watch_id)


def not_found(watch_id: str) -> NotFound:
    return NotFound(f"there is no watch {watch_id[:100]!r}", "`stipt watches` lists them")


def by_key(tx: Transaction, requester: str, key: str) -> Watch | None:
    row = tx.execute(_BY_KEY, app=tx.app, requester=requester, key=key).first()
    return Watch(*row) if row else None


def rows(tx: Transaction, *where: ColumnElement[bool]) -> Select[*tuple[object, ...]]:
    return select(*COLUMNS).where(_w.app == tx.app, *where)


def fetch(tx: Transaction, query: Select[*tuple[object, ...]]) -> list[Watch]:
    return [Watch(*row) for row in tx.execute(query)]


def several(tx: Transaction, ids: Sequence[str]) -> list[Watch]:
    return fetch(tx, select(*COLUMNS).where(among(_w.id, ids)))


def newest(
    tx: Transaction, requester: str | None, state: WatchState | None, after: str | None, limit: int | None
) -> list[Watch]:
    """Newest first. `after` is the last id of the page before."""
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
    """Write locked watches together with their reports and measurements."""
    changes = [
        {"of_id": watch.id, **{name: getattr(watch, name) for name in _CHANGING}} for watch, *_ in steps
    ]
    tx.execute_many(_SAVE.values(stale=False if by_holder else _w.runner.is_not(None) & _w.open), changes)
    reports.file(tx, [(watch, *report) for watch, report, _ in steps if report])
    measured = [Measured(w.kind, took, w.id, w.measures_for) for w, _, took in steps if w.kind and took]
    measurements.record(tx, measured)
    if steps and not by_holder:
        tx.wake(Topic.WATCHES)


def record_extension(tx: Transaction, watch: Watch, to: Instant, by: str) -> None:
    tx.execute(insert(extensions), app=tx.app, watch=watch.id, at=tx.now, by=by, old=watch.expires_at, new=to)
