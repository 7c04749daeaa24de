"""Hearing that watches have ended."""

import asyncio
from contextlib import suppress

from stipt.errors import LedgerUnavailable
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.transaction import Topic
from stipt.ledger.watches import store as watches
from stipt.timeline.durations import SECOND, Duration

_SETTLE_SECONDS = 0.02


class Endings:
    """Wakes whoever waits for a watch to end. One read serves them all. It belongs to one event loop."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._waiting: dict[asyncio.Future[None], str] = {}
        self._news = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    async def wait(self, watch_id: str, patience: Duration) -> None:
        """Return when it has ended, when the time is up, or on `close`."""
        ended = asyncio.get_running_loop().create_future()
        self._waiting[ended] = watch_id
        self._news.set()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._listen())
        try:
            await asyncio.wait([ended], timeout=patience / SECOND)
        finally:
            self._waiting.pop(ended, None)
            if not self._waiting:
                self._news.set()

    def close(self) -> None:
        self._wake(set(self._waiting.values()))

    def _wake(self, ids: set[str]) -> None:
        for future in [future for future, watch_id in self._waiting.items() if watch_id in ids]:
            del self._waiting[future]
            future.set_result(None)

    async def _listen(self) -> None:
        with self._ledger.wakeups.listening(Topic.REPORTS, self._news.set):
            while self._waiting:
                self._news.clear()
                with suppress(LedgerUnavailable):
                    self._wake(
                        set(await self._ledger.read_async(watches.ended, list(self._waiting.values())))
                    )
                await asyncio.sleep(_SETTLE_SECONDS)
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._ledger.clock.pace.beat / SECOND):
                        await self._news.wait()
