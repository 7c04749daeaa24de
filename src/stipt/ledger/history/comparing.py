"""Setting rows against their events, however many there are."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from sqlalchemy import ColumnElement, exists, func, select

from stipt.ledger.db.bulk import among
from stipt.ledger.db.schema.history import events
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history import plain, reading
from stipt.ledger.history.subjects import DELIVERY, GAP, Subject
from stipt.progress import Progress, unseen
from stipt.rules.history.discrepancies import Discrepancy, compare, without_events
from stipt.rules.history.events import Event
from stipt.timeline.instants import Instant

_e = events.c
_AT_ONCE = 2000


class Scope(NamedTuple):
    """Which rows of a kind to look at. None stands for no limit."""

    jobs: Collection[str] | None = None
    window: tuple[Instant, Instant] | None = None

    def covers(self, jobs: Collection[str], lo: Instant, hi: Instant) -> bool:
        in_window = self.window is None or (self.window[0] <= lo and hi <= self.window[1])
        return in_window and (self.jobs is None or all(job in self.jobs for job in jobs))

    def where(self, job: ColumnElement[str], point: ColumnElement[int]) -> Iterator[ColumnElement[bool]]:
        if self.jobs is not None:
            yield among(job, self.jobs)
        if self.window:
            yield (point >= self.window[0]) & (point < self.window[1])


def discrepancies(
    tx: Transaction, subject: Subject, scope: Scope, progress: Progress = unseen
) -> Iterator[Discrepancy]:
    """The rows that disagree with their events, that are missing, or that have none."""
    scope = _with_gaps_under_way(tx, scope) if subject is GAP else scope
    its_events = [_e.app == tx.app, _e.about == subject.about, *scope.where(_e.job, _e.point)]
    query, table = reading.EVENTS.where(*its_events), subject.table
    in_scope = [table.c.app == tx.app, *scope.where(table.c.get("job", subject.job), subject.point)]
    total = tx.execute(select(func.count()).where(*in_scope)).scalar_one()
    if subject is DELIVERY and _all_agree(tx, in_scope, its_events, lambda done: progress(done, total)):
        return
    compared, faulty = 0, False
    for stories in _stories(reading.stream(tx, query.order_by(_e.job, _e.point, _e.id))):
        rows = subject.rows(tx, [str(story[0].key) for story in stories])
        for story in stories:
            row = None if story[-1].name == "withdrawn" else rows.get(story[0].key)
            if found := compare(subject.about, story, row):
                faulty = True
                yield found
            compared += row is not None
        progress(compared, total)
    if faulty or compared != total:  # Counting is much cheaper than looking for each row's events.
        orphans = select(subject.job, subject.key, subject.point).where(*in_scope, ~_has_events(subject))
        for job, key, point in tx.execute(orphans):
            yield without_events(subject.about, job, key, point)


def _all_agree(
    tx: Transaction,
    rows: Sequence[ColumnElement[bool]],
    its_events: Sequence[ColumnElement[bool]],
    progress: Callable[[int], None],
) -> bool:
    """Whether nothing at all is amiss with some deliveries. That is quicker to find out than what is."""
    unexplained, done = tx.execute(select(func.count()).where(*its_events)).scalar_one(), 0
    found = plain.are_plain(tx, rows)
    while some := list(islice(found, _AT_ONCE)):
        others = [key for key in some if key is not None]
        stories, stored = reading.of_rows(tx, DELIVERY, others), DELIVERY.rows(tx, others) if others else {}
        if any(not stories[key] or compare(DELIVERY.about, stories[key], stored.get(key)) for key in others):
            return False
        unexplained -= 3 * (len(some) - len(others)) + sum(map(len, stories.values()))
        progress(done := done + len(some))
    return not unexplained


def _has_events(subject: Subject) -> ColumnElement[bool]:
    """Whether a row has events. A gap that was withdrawn leaves its events, and its id to a later one."""
    last = select(_e.event).where(subject.owns).order_by(_e.id.desc()).limit(1).scalar_subquery()
    return func.coalesce(last, "withdrawn") != "withdrawn" if subject is GAP else exists().where(subject.owns)


def _stories(ordered: Iterable[Event]) -> Iterator[list[list[Event]]]:
    """The events of each row, for some rows at a time. They come ordered by job and point."""
    stories = defaultdict[tuple[str, Instant, str], list[Event]](list)
    place = None
    for event in ordered:
        job, key, point = event[4:7]
        if len(stories) >= _AT_ONCE and (job, point) != place:
            yield list(stories.values())
            stories.clear()
        place = job, point
        stories[job, point, key].append(event)
    yield list(stories.values())


def _with_gaps_under_way(tx: Transaction, scope: Scope) -> Scope:
    """A scope that starts early enough for the gaps that reach into it, by their rows or by their events."""
    if scope.window is None:
        return scope
    (lo, hi), g, jobs = scope.window, GAP.table.c, Scope(scope.jobs)
    by_rows = select(g.starts_at).where(g.app == tx.app, g.ends_at > lo, *jobs.where(g.job, g.starts_at))
    earlier = (_e.app == tx.app) & (_e.about == GAP.about) & (_e.point < lo)
    by_events = select(func.max(_e.point)).where(earlier, *jobs.where(_e.job, _e.point)).group_by(_e.job)
    starts = (*tx.execute(by_rows.where(g.starts_at < lo)).scalars(), *tx.execute(by_events).scalars())
    return scope._replace(window=(int(min([lo, *starts])), hi))
