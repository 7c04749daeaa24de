"""Reading events."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, partial
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, Select, select

from stipt.ledger.db.bulk import among_bound
from stipt.ledger.db.schema.history import events
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history.subjects import Subject
from stipt.rules.history.events import About, Event
from stipt.timeline.instants import Instant

_e = events.c
_AT_ONCE = 2000
EVENTS = select(_e.id, _e.at, _e.about, _e.event, _e.job, _e.key, _e.point, _e.facts, _e.output)

_event = partial(tuple.__new__, Event)
"""`Event._make`, at a third of the cost."""


def stream(tx: Transaction, query: Select[*tuple[Any, ...]]) -> Iterator[Event]:
    """The events of a query on `EVENTS`, of which only some are in memory at a time."""
    return map(_event, chain.from_iterable(tx.stream(query, _AT_ONCE)))


def in_order(tx: Transaction, *where: ColumnElement[bool], limit: int | None = None) -> Iterator[Event]:
    """The app's events, oldest first."""
    return stream(tx, EVENTS.where(of_app(tx), *where).order_by(_e.id).limit(limit))


def of_app(tx: Transaction) -> ColumnElement[bool]:
    """The app's events, in a form that keeps the planner on the primary key."""
    return _e.app + "" == tx.app


def select_events(
    tx: Transaction,
    *,
    job: str | None = None,
    key: str | None = None,
    lo: Instant | None = None,
    hi: Instant | None = None,
    after: int = 0,
    limit: int | None = None,
) -> Iterator[Event]:
    """The events of a job or a key, or all, that happened in a window. Oldest first."""
    where = [_e.id > after, *([] if lo is None else [_e.at >= lo]), *([] if hi is None else [_e.at < hi])]
    if job is None:
        return in_order(tx, *where, *([] if key is None else [_e.key == key]), limit=limit)
    its = (_e.app == tx.app) & _e.about.in_(list(About)) & (_e.job == job)
    return stream(tx, EVENTS.where(its, *where).order_by(_e.id).limit(limit))


def of_rows(tx: Transaction, subject: Subject, keys: Collection[object]) -> dict[str, list[Event]]:
    """The events of some rows, by their keys and oldest first."""
    found = defaultdict[str, list[Event]](list)
    for event in map(_event, tx.execute(_of_rows(subject), keys=list(keys)) if keys else ()):
        found[event.key].append(event)
    for its in found.values():
        its.sort()
    return found


def named(tx: Transaction, about: About, name: str) -> list[Event]:
    """The events of one name that concern no job, oldest first."""
    where = (_e.app == tx.app) & (_e.about == about) & (_e.job == "") & (_e.event == name)
    return sorted(map(_event, tx.execute(EVENTS.where(where))))


@cache
def _of_rows(subject: Subject) -> Select[*tuple[Any, ...]]:
    return EVENTS.select_from(subject.table.join(events, subject.owns)).where(
        among_bound(subject.key, "keys")
    )
