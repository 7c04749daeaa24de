"""How a write in one process wakes the loops of all. A ring may be lost, so loops also look by themselves."""

import asyncio
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from typing import TYPE_CHECKING

from sqlalchemy import URL, func, select
from sqlalchemy.dialects.sqlite import insert

from stipt.clock import Clock
from stipt.ledger.schema.base import bells
from stipt.ledger.transaction import Topic, Transaction

if TYPE_CHECKING:
    from psycopg.pq.abc import PGconn

_CHANNEL = "stipt"
_COUNT_RING = (
    insert(bells)
    .values(rings=1)
    .on_conflict_do_update(index_elements=["app", "topic"], set_={"rings": bells.c.rings + 1})
)


class Bell:
    def __init__(self, url: URL, app: str, clock: Clock) -> None:
        self._url = url
        self._app = app
        self._clock = clock
        self._listeners: list[tuple[Topic, asyncio.AbstractEventLoop, Callable[[], None]]] = []

    @contextmanager
    def listening(self, topic: Topic, callback: Callable[[], None]) -> Iterator[None]:
        """Call back, on the running event loop, at each ring. Other processes are heard inside `attended`."""
        listener = (topic, asyncio.get_running_loop(), callback)
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    @asynccontextmanager
    async def attended(self) -> AsyncIterator[None]:
        """Listen for the rings of other processes. The ledger must exist already."""
        task = asyncio.create_task(self._poll() if self._url.drivername == "sqlite" else self._listen())
        try:
            yield
        finally:
            task.cancel()
            await asyncio.wait([task])

    def ring_afar(self, tx: Transaction) -> None:
        for topic in tx.rung:
            if tx.locks_rows:
                tx.execute(select(func.pg_notify(_CHANNEL, f"{topic} {tx.app}")))
            else:
                tx.execute(_COUNT_RING, app=tx.app, topic=topic)

    def ring_here(self, topics: Iterable[str]) -> None:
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
                    query = f"SELECT topic, rings FROM {bells.name} WHERE app = ?"
                    counts = set(connection.execute(query, [self._app]))
                    self.ring_here({topic for topic, _ in counts - heard})
                    heard = counts
                await asyncio.sleep(self._clock.pace.poll / 1000)

    async def _listen(self) -> None:
        import psycopg

        address = self._url.render_as_string(hide_password=False)
        while True:
            with suppress(psycopg.Error):
                with self._clock.real_time():
                    connection = await psycopg.AsyncConnection.connect(address, autocommit=True)
                async with connection:
                    with self._clock.real_time():
                        await connection.execute(f"LISTEN {_CHANNEL}")
                    self.ring_here(tuple(Topic))  # For whatever was rung while nobody listened.
                    await self._relay(connection.pgconn)
            await asyncio.sleep(self._clock.pace.step / 1000)

    async def _relay(self, connection: "PGconn") -> None:
        """Until the connection breaks. The driver's own `notifies` would wake ten times a second."""
        loop, readable, socket = asyncio.get_running_loop(), asyncio.Event(), connection.socket
        loop.add_reader(socket, readable.set)
        try:
            while True:
                await readable.wait()
                readable.clear()
                connection.consume_input()
                while notice := connection.notifies():
                    topic, _, app = notice.extra.decode().partition(" ")
                    if app == self._app:
                        self.ring_here([topic])
        finally:
            loop.remove_reader(socket)
