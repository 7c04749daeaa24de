"""How a write in one process wakes the loops of all."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from functools import partial

from sqlalchemy import URL, func, select
from sqlalchemy.dialects.sqlite import insert

from stipt.clock import Clock
from stipt.ledger.db.schema.base import wakeup_counts
from stipt.ledger.db.transaction import Topic, Transaction

_CHANNEL = "stipt"
_COUNT = (
    insert(wakeup_counts)
    .values(rings=1)
    .on_conflict_do_update(index_elements=["app", "topic"], set_={"rings": wakeup_counts.c.rings + 1})
)


class WakeUps:
    """Tells loops that a topic has changed. A wake-up may be lost, so they also look at every beat."""

    def __init__(self, url: URL, app: str, clock: Clock, threads: Executor) -> None:
        self._url = url
        self._app = app
        self._clock = clock
        self._threads = threads
        self._listeners: list[tuple[Topic, asyncio.AbstractEventLoop, Callable[[], None]]] = []

    @contextmanager
    def listening(self, topic: Topic, callback: Callable[[], None]) -> Iterator[None]:
        """Call back on the running event loop at each wake-up. Other processes' need `hearing_others`."""
        listener = (topic, asyncio.get_running_loop(), callback)
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    @asynccontextmanager
    async def hearing_others(self) -> AsyncIterator[None]:
        """Listen for the wake-ups of other processes. The ledger must exist already."""
        task = asyncio.create_task(self._poll() if self._url.drivername == "sqlite" else self._listen())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    def announce(self, tx: Transaction) -> None:
        """Have other processes woken when this transaction commits."""
        for topic in tx.topics:
            if tx.is_postgresql:
                tx.execute(select(func.pg_notify(_CHANNEL, f"{topic} {tx.app}")))
            else:
                tx.execute(_COUNT, app=tx.app, topic=topic)

    def wake_here(self, topics: Iterable[str]) -> None:
        for topic, loop, callback in tuple(self._listeners):
            if topic in topics:
                with suppress(RuntimeError):  # Its loop has just closed.
                    loop.call_soon_threadsafe(callback)

    async def _poll(self) -> None:
        # The bare driver, on the event loop: this read takes microseconds, and gives up rather than wait.
        heard: set[tuple[str, int]] = set()
        with closing(sqlite3.connect(str(self._url.database), timeout=0)) as connection:
            while True:
                with suppress(sqlite3.Error):
                    query = f"SELECT topic, rings FROM {wakeup_counts.name} WHERE app = ?"
                    counts = set(connection.execute(query, [self._app]))
                    self.wake_here({topic for topic, _ in counts - heard})
                    heard = counts
                await asyncio.sleep(self._clock.pace.poll / 1000)

    async def _listen(self) -> None:
        from stipt.ledger.db.postgres.engine import connect
        from stipt.ledger.db.postgres.listening import Listener

        def heard(payload: str) -> None:
            topic, _, app = payload.partition(" ")
            if app == self._app:
                self.wake_here([topic])

        listener = Listener(partial(connect, self._url), _CHANNEL, self._clock.pace, self._threads)
        await listener.run(heard, resumed=lambda: self.wake_here(tuple(Topic)))
