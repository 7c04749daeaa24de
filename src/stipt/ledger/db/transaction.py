"""One transaction on one app's part of the ledger."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from functools import cache
from typing import Any

from sqlalchemy import ColumnElement, Connection, CursorResult, Executable, Insert, Row, Table
from sqlalchemy.dialects import sqlite

from stipt.rules.history.events import Act
from stipt.timeline.instants import Instant


class Topic(StrEnum):
    """What a write may announce to the loops of every process."""

    JOBS = "jobs"
    DELIVERIES = "deliveries"
    WATCHES = "watches"
    REPORTS = "reports"
    REMINDERS = "reminders"
    GATES = "gates"
    KILLS = "kills"
    PAUSES = "pauses"
    DEADLINES = "deadlines"


class Transaction:
    def __init__(self, connection: Connection, app: str, now: Instant, act: Act | None = None) -> None:
        self.connection = connection
        self.app = app
        self.now = now
        self.act = act
        """Who is doing this by hand. None for a runner."""
        self.closed_until: Instant | None = None
        """The date of the latest event that a seal may cover."""
        self.pruned_before: Instant | None = None
        """The edge of the last prune. One with a later edge deletes nothing until this write has ended."""
        self.is_postgresql = connection.dialect.name == "postgresql"
        """False on SQLite, where a write holds the whole database and FOR UPDATE is left out."""
        self.careful = False
        """Whether it looks for the item at fault in a batch, because one has failed as a whole."""
        self.commits_at: Instant | None = None
        self.topics: set[Topic] = set()
        self.after_commit: list[Callable[[], None]] = []
        self._streams: set[CursorResult[*tuple[Any, ...]]] = set()

    def close(self) -> None:
        """Give the connection back, and first end each stream that its reader has left unfinished."""
        with self.connection:
            for result in [*self._streams]:
                result.close()

    def execute(self, statement: Executable, **values: object) -> CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, values)

    def execute_many(self, statement: Executable, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            self.connection.execute(statement, rows)

    def stream(self, query: Executable, at_once: int) -> Iterator[Sequence[Row[*tuple[Any, ...]]]]:
        """A query's rows in batches, of which only one is in memory at a time."""
        with self.execute(query.execution_options(yield_per=at_once)) as result:
            self._streams.add(result)
            try:
                yield from result.partitions()
            finally:
                self._streams.remove(result)

    def insert_new(self, table: Table, returning: ColumnElement[Any] | None = None) -> Insert:
        """An INSERT that passes over rows which break a unique constraint."""
        return _insert_new(table, self.connection.dialect.name, returning)

    @contextmanager
    def acting(self, act: Act | None) -> Iterator[None]:
        """Record a block as somebody's act, in a transaction that is shared."""
        outer, self.act = self.act, act
        try:
            yield
        finally:
            self.act = outer

    def postpone(self, until: Instant) -> None:
        """Act as of a moment just ahead, for which the commit then waits."""
        if until > self.now:
            self.now = self.commits_at = until

    def wake(self, topic: Topic) -> None:
        """Wake whoever waits for this topic, once the transaction commits."""
        self.topics.add(topic)


@cache
def _insert_new(table: Table, dialect: str, returning: ColumnElement[Any] | None) -> Insert:
    """Build the statement of `Transaction.insert_new`.

    Cached, since building a statement takes longer than running it.
    """
    if dialect == "sqlite":
        insert: Insert = sqlite.insert(table).on_conflict_do_nothing()
    else:
        from sqlalchemy.dialects import postgresql

        insert = postgresql.insert(table).on_conflict_do_nothing()
    return insert if returning is None else insert.returning(returning)
