"""A ledger: opened on first use, and reached only through transactions."""

import asyncio
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, TypeVar

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Engine,
    Select,
    cast,
    extract,
    func,
    select,
)
from sqlalchemy.exc import DatabaseError, DataError, DBAPIError, InternalError, OperationalError
from sqlalchemy.exc import TimeoutError as PoolExhausted

from stipt.clock import MOST_PREPARED, Clock, FollowingClock
from stipt.errors import LedgerRetired, LedgerUnavailable, StiptError, Unstorable
from stipt.ledger.db import engines, migrations, preconditions
from stipt.ledger.db.engines import make_engine, parse_url, without_secrets
from stipt.ledger.db.faults import first_line
from stipt.ledger.db.isolation import BatchFailed
from stipt.ledger.db.schema.base import apps, ledger
from stipt.ledger.db.schema.history import trees
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.db.wakeups import WakeUps
from stipt.ledger.db.write_queue import WriteQueue
from stipt.rules.history.events import Act
from stipt.timeline.instants import Instant

P = ParamSpec("P")
T = TypeVar("T")

_SERVER_TIME = cast(func.floor(extract("epoch", func.clock_timestamp()) * 1000), BigInteger)


def _first_statement(app: str, *more: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    """What every transaction reads first."""
    closed_until = select(trees.c.closed_until).where(trees.c.app == app).scalar_subquery()
    pruned_before = select(apps.c.pruned_before).where(apps.c.name == app).scalar_subquery()
    return select(ledger.c.why_retired, closed_until, pruned_before, *more)


class Ledger:
    """One app's part of a database. Safe to share between threads.

    Unless it is given a clock it goes by the database's: the host's for SQLite, the server's for PostgreSQL.
    """

    def __init__(self, url: str, app: str, clock: Clock | None = None) -> None:
        self.url = parse_url(url)
        self.name = without_secrets(self.url)
        self.app = app
        self.is_sqlite = self.url.drivername == "sqlite"
        self.clock = clock or (Clock() if self.is_sqlite else FollowingClock())
        self._threads = ThreadPoolExecutor(8, thread_name_prefix="stipt-ledger")
        self.wakeups = WakeUps(self.url, app, self.clock, self._threads)
        self._beginnings = engines.beginnings(self.url, app)
        self._engine: Engine | None = None
        self._making = threading.Lock()
        self._is_open = False
        self.commits = 0
        """How many writes have got through, by which a loop tells that an outage is over."""
        self._turn = WriteQueue(self.name).turn if self.is_sqlite else nullcontext

    @contextmanager
    def write(
        self, *, act: Act | None = None, alone: bool = False, even_if_retired: bool = False
    ) -> Iterator[Transaction]:
        """A transaction that may write. With `alone`, no other write of this app is under way beside it.

        All or nothing. Raises LedgerUnavailable, after which the commit may or may not have happened.
        """
        with self._failures_explained(), self._turn():
            begin = self._beginnings.write_alone if alone else self._beginnings.write
            tx, retired = self._begin(begin, act)
            with closing(tx):
                if retired and not even_if_retired:
                    raise LedgerRetired(f"the ledger {self.name} takes no more writes: {retired}")
                if act:
                    preconditions.check(tx)
                yield tx
                self.wakeups.announce(tx)
                if tx.commits_at is not None:
                    self._wait_for(tx.commits_at)
                tx.connection.commit()
        self.commits += 1
        self.wakeups.wake_here(tx.topics)
        for action in tx.after_commit:
            action()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        """One consistent view, which holds up no writer."""
        with self._failures_explained():
            tx, _ = self._begin(self._beginnings.read)
            with closing(tx):
                yield tx

    def now(self) -> Instant:
        """The time by the ledger's clock, freshly read."""
        with self.read() as tx:
            return tx.now

    async def write_async(
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(tx, …)` in a write, off the event loop. If a batch in it fails, it is run again.

        If this is cancelled before the work is done, nothing is committed.
        """
        cancelled = False

        def work_unless_cancelled(tx: Transaction) -> T:
            result = work(tx, *args, **kwargs)
            if cancelled:
                raise CancelledError
            return result

        def run() -> T:
            with suppress(BatchFailed), self.write() as tx:
                return work_unless_cancelled(tx)
            with self.write() as tx:
                tx.careful = True
                return work_unless_cancelled(tx)

        try:
            return await self._in_thread(run)
        except asyncio.CancelledError:
            cancelled = True
            raise

    async def read_async(
        self, work: Callable[Concatenate[Transaction, P], T], /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        """Run `work(tx, …)` in a read, off the event loop."""

        def run() -> T:
            with self.read() as tx:
                return work(tx, *args, **kwargs)

        return await self._in_thread(run)

    def close(self) -> None:
        """Let go of the connections. The next transaction opens new ones."""
        if self._engine:
            self._engine.dispose()

    @property
    def engine(self) -> Engine:
        with self._making:
            engine = self._engine = self._engine or make_engine(self.url)
        if not self._is_open:  # Outside the lock, so that threads do not sit out each other's deadlines.
            self._open(engine)
        return engine

    async def _in_thread(self, run: Callable[[], T]) -> T:
        """Run it on one of the ledger's threads, unless it has had to wait too long for one."""
        queued_at = time.monotonic()

        def run_unless_late() -> T:
            if time.monotonic() - queued_at > engines.QUEUE_SECONDS:
                raise LedgerUnavailable(f"cannot use the ledger {self.name}: this process is busy with it")
            return run()

        return await asyncio.get_running_loop().run_in_executor(self._threads, run_unless_late)

    def _wait_for(self, instant: Instant) -> None:
        while (left := instant - self.clock.now()) > 0:
            if left > 2 * self.clock.pace.head_start_for(MOST_PREPARED):
                raise LedgerUnavailable("the clock was set back during a claim")
            time.sleep(max(left - 1, 0.2) / 1000)

    def _open(self, engine: Engine) -> None:
        try:
            migrations.upgrade(engine, self.name)
        except LedgerUnavailable as error:
            if error.hint is None:
                raise
            raise StiptError(error.message, error.hint) from error  # It is set up wrongly, and not away.
        self._is_open = True

    def _begin(
        self, begin: str, act: Act | None = None, *, again: bool = True
    ) -> tuple[Transaction, str | None]:
        """A new transaction, and why the ledger is retired if it is."""
        connection = self.engine.connect()
        try:
            if self.is_sqlite:
                connection.exec_driver_sql(begin)
            # PostgreSQL takes both in one exchange.
            first = connection.exec_driver_sql(self._first if self.is_sqlite else f"{begin}; {self._first}")
            retired, closed_until, pruned_before, *of_server = first.one()
        except BaseException as error:
            connection.close()
            if again and isinstance(error, DBAPIError) and error.connection_invalidated:
                return self._begin(begin, act, again=False)  # It has broken since its last use.
            raise
        if of_server:
            server_time, *name = of_server
            engines.note_transaction(connection, *name)
            if isinstance(self.clock, FollowingClock):
                self.clock.follow(server_time)
        tx = Transaction(connection, self.app, self.clock.now(), act)
        tx.closed_until, tx.pruned_before = closed_until, pruned_before
        return tx, retired

    @cached_property
    def _first(self) -> str:
        more = () if self.is_sqlite else (_SERVER_TIME, *engines.TRANSACTION_NAME)
        statement = _first_statement(self.app, *more)
        return str(statement.compile(self.engine, compile_kwargs={"literal_binds": True}))

    @contextmanager
    def _failures_explained(self) -> Iterator[None]:
        try:
            yield
        except PoolExhausted as error:
            raise LedgerUnavailable(f"the ledger {self.name} has no free connection") from error
        except (DataError, UnicodeEncodeError, OverflowError) as error:
            raise Unstorable(
                "the ledger cannot hold one of these values",
                "look for a NUL character, text that is not valid Unicode, or a huge number",
            ) from error
        except DBAPIError as error:
            if not isinstance(error, OperationalError | InternalError) and type(error) is not DatabaseError:
                raise
            raise LedgerUnavailable(f"cannot use the ledger {self.name}: {first_line(error.orig)}") from error
