"""Waiting in this process for watches to end."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, Protocol, TypeVar

from stipt.calls.threads import in_thread
from stipt.config.fields import DurationSetting, Settings, validate
from stipt.errors import LedgerUnavailable, StiptError
from stipt.models.watches import Watch
from stipt.runner.watches.waiter import Waiter
from stipt.services.context import Context
from stipt.services.watches.deadlines import LONGEST_WAIT
from stipt.services.watches.operator import as_operator
from stipt.services.watches.service import WatchService
from stipt.timeline.durations import SECOND, Duration

T = TypeVar("T")

_UNDONE_WITHIN_SECONDS = 0.5
_POLL_SECONDS = 0.005


class OnAThread(Protocol):
    def __call__(self, work: Callable[[], T], /) -> Coroutine[Any, Any, T]: ...


class _Patience(Settings):
    timeout: DurationSetting | None = None


class Waits:
    """Any number of waits, which share one poll of the ledger and one lease.

    `trusted` says that this process made the watches, so that it may run their commands on any ledger.
    """

    def __init__(
        self, context: Context, on_a_thread: OnAThread = in_thread, *, trusted: bool = False
    ) -> None:
        self._watches = as_operator(context)
        self._on_a_thread = on_a_thread
        self._waiter = Waiter(context, trusted=trusted)
        self._closed = False

    async def close(self) -> None:
        """Stop looking, and have every wait that is under way on this event loop raise `StiptError`."""
        self._closed = True
        await self._waiter.close()

    async def ending(
        self, watch_id: str, patience: Duration | None, on_news: Callable[[Watch], None] | None = None
    ) -> Watch:
        """The watch when it has ended or `patience` has run out. `on_news` is given it every second."""
        loop, show = asyncio.get_running_loop(), partial(self._watches.show, watch_id)
        give_up_at = loop.time() + (LONGEST_WAIT * 2 if patience is None else patience) / SECOND
        if (watch := await self._on_a_thread(show)).ended_at:
            return watch
        self._require_open(watch_id)
        async with self._waiter.looking_at(watch_id) as ended:
            while True:
                left = round((give_up_at - loop.time()) * SECOND)
                if on_news:
                    on_news(watch)
                self._require_open(watch_id)
                await ended(min(left, SECOND) if on_news else left)
                self._require_open(watch_id)
                with suppress(LedgerUnavailable):
                    watch = await self._on_a_thread(show)
                if watch.ended_at or loop.time() >= give_up_at:
                    return watch

    async def read_ending(self, watch_id: str, within: str | timedelta | None) -> Watch:
        """Wait as `ending` does, and mark the report as read. If this is cancelled, it stays unread."""
        watch = await self.ending(watch_id, validate(_Patience, {"timeout": within}, "wait").timeout)
        if watch.ended_at:
            reading = _Reading(self._watches, watch_id)
            try:
                await self._on_a_thread(reading.mark)
            except asyncio.CancelledError:
                await reading.take_back()
                raise
        return watch

    def _require_open(self, watch_id: str) -> None:
        if self._closed:
            raise StiptError(f"the app was closed during the wait for {watch_id}, which goes on")


class _Reading:
    """Marks an ending as read, in a way that can be taken back.

    A write that has begun cannot be stopped, so it is undone. That is the work of a thread, which is done
    even if the event loop ends first, and which the process waits for before it exits.
    """

    def __init__(self, watches: WatchService, watch_id: str) -> None:
        self._watches, self._watch_id = watches, watch_id
        self._turn = threading.Lock()
        self._wanted = True
        self._undo: Callable[[], None] = lambda: None

    def mark(self) -> None:
        with self._turn:
            if self._wanted:
                self._undo = partial(self._watches.unread_again, self._watches.read_ending(self._watch_id))

    async def take_back(self) -> None:
        self._wanted = False
        thread = threading.Thread(target=self._undo_once_marked, name="stipt-unread", daemon=False)
        thread.start()
        for _ in range(round(_UNDONE_WITHIN_SECONDS / _POLL_SECONDS)):
            if not thread.is_alive():
                return
            await asyncio.sleep(_POLL_SECONDS)

    def _undo_once_marked(self) -> None:
        with self._turn, suppress(LedgerUnavailable):
            self._undo()
