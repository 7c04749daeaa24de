"""One transaction on one app's part of the ledger."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import StrEnum
from functools import cache
from typing import Any, TypeVar

from sqlalchemy import Connection, CursorResult, Executable, Insert, Table
from sqlalchemy.dialects import postgresql, sqlite

from stipt.timeline.instants import Instant

T = TypeVar("T")


class Topic(StrEnum):
    """What a write may announce to the loops of every process."""

    JOBS = "jobs"
    DELIVERIES = "deliveries"
    WATCHES = "watches"
    REPORTS = "reports"


class Transaction:
    def __init__(self, connection: Connection, app: str, now: Instant) -> None:
        self.connection = connection
        self.app = app
        self.now = now
        self.locks_rows = connection.dialect.name == "postgresql"
        """False on SQLite, where a write holds the whole database and FOR UPDATE is left out."""
        self.rung: set[Topic] = set()
        self.after_commit: list[Callable[[], None]] = []

    def execute(self, statement: Executable, **values: object) -> CursorResult[*tuple[Any, ...]]:
        return self.connection.execute(statement, values)

    def execute_many(self, statement: Executable, rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            self.connection.execute(statement, rows)

    def insert_new(self, table: Table) -> Insert:
        """An INSERT that passes over rows which break a unique constraint."""
        return _insert_new(table, self.connection.dialect.name)

    def ring(self, topic: Topic) -> None:
        """Wake whoever waits for this topic, once the transaction commits."""
        self.rung.add(topic)


@cache
def _insert_new(table: Table, dialect: str) -> Insert:
    if dialect == "sqlite":
        return sqlite.insert(table).on_conflict_do_nothing()
    return postgresql.insert(table).on_conflict_do_nothing()


def chunks(items: Sequence[T], size: int = 1000) -> Iterator[Sequence[T]]:
    """Pieces small enough to be the parameters of one statement."""
    return (items[start : start + size] for start in range(0, len(items), size))
