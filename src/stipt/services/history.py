"""Reading the history."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, date
from itertools import islice

from stipt.errors import NotFound, StiptError, nearest
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries.store import is_job
from stipt.ledger.history import reading
from stipt.ledger.history.subjects import DELIVERY, WATCH
from stipt.ledger.history.views import event_json
from stipt.models.history import EventView
from stipt.rules.history.events import Event, Facts
from stipt.rules.redaction import printable
from stipt.services.context import Context
from stipt.timeline.instants import Instant, parse_instant


def history(
    context: Context,
    subject: str | None,
    start: date | str | None,
    end: date | str | None,
    after: int = 0,
    limit: int | None = None,
) -> list[EventView]:
    with events(context, subject, start, end, after, limit) as found:
        return [EventView.model_validate(each) for each in found]


@contextmanager
def events(
    context: Context,
    subject: str | None,
    start: date | str | None,
    end: date | str | None,
    after: int = 0,
    limit: int | None = None,
) -> Iterator[Iterator[Facts]]:
    """The JSON of each event of a job, a key or a watch, or of all, read as it is asked for.

    A job's times are in its own zone, and all others in UTC.
    """
    if limit is not None and limit < 0:
        raise StiptError("`limit` cannot be negative")
    subject = subject and printable(subject)
    with context.ledger.read() as tx:
        job = subject if subject and (context.declares(subject) or is_job(tx, subject)) else None
        zone = context.zone_of(tx, job) if job else UTC
        lo, hi = (None if each is None else parse_instant(each, zone) for each in (start, end))
        if lo is not None and hi is not None and hi < lo:
            raise StiptError(f"the window ends ({end}) before it starts ({start})")
        found: Iterable[Event]
        if job or subject is None:
            found = reading.select_events(tx, job=job, lo=lo, hi=hi, after=after, limit=limit)
        else:
            found = islice(_within(_of_key(context, tx, subject), lo, hi, after), limit)
        yield (event_json(event, zone) for event in found)


def _of_key(context: Context, tx: Transaction, key: str) -> list[Event]:
    """The events of a delivery, a watch or an alert, or of a job that `prune` has forgotten."""
    for subject in (DELIVERY, WATCH):
        if subject.rows(tx, [key]):
            return reading.of_rows(tx, subject, [key])[key]
    if key and (found := [*reading.select_events(tx, job=key)] or [*reading.select_events(tx, key=key)]):
        return found
    hint = nearest(key, context.declared_settings()) or "`stipt history` lists all that has happened"
    raise NotFound(f"the history has no job, key or watch `{key[:200]}`", hint)


def _within(found: list[Event], lo: Instant | None, hi: Instant | None, after: int) -> Iterator[Event]:
    return (e for e in found if e.number > after and (lo is None or lo <= e.at) and (hi is None or e.at < hi))
