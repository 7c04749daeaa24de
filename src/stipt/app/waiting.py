"""Waiting in this process for watches to end."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, Protocol, TypeVar

from stipt.calls.threads import in_thread
from stipt.config.fields import DurationSetting, Settings, validate
from stipt.errors import LedgerUnavailable
from stipt.models.watches import Watch
from stipt.runner.watches.waiter import Waiter
from stipt.services.context import Context
from stipt.services.watches.deadlines import LONGEST_WAIT
from stipt.services.watches.operator import as_operator
from stipt.timeline.durations import SECOND, Duration

T = TypeVar("T")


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

    async def ending(
        self, watch_id: str, patience: Duration | None, on_news: Callable[[Watch], None] | None = None
    ) -> Watch:
        """The watch when it has ended or `patience` has run out. `on_news` is given it every second."""
        loop, show = asyncio.get_running_loop(), partial(self._watches.show, watch_id)
        give_up_at = loop.time() + (LONGEST_WAIT * 2 if patience is None else patience) / SECOND
        if (watch := await self._on_a_thread(show)).ended_at:
            return watch
        async with self._waiter.looking_at(watch_id) as ended:
            while True:
                left = round((give_up_at - loop.time()) * SECOND)
                if on_news:
                    on_news(watch)
                await ended(min(left, SECOND) if on_news else left)
                with suppress(LedgerUnavailable):
                    watch = await self._on_a_thread(show)
                if watch.ended_at or loop.time() >= give_up_at:
                    return watch

    async def read_ending(self, watch_id: str, within: str | timedelta | None) -> Watch:
        """Wait as `ending` does, and mark the report as read. If this is cancelled, it stays unread."""
        watch = await self.ending(watch_id, validate(_Patience, {"timeout": within}, "wait").timeout)
        if watch.ended_at:
            reading = asyncio.create_task(self._on_a_thread(partial(self._watches.read_ending, watch_id)))
            try:
                await asyncio.shield(reading)
            except asyncio.CancelledError:  # The write cannot be stopped, so it is undone.
                await asyncio.shield(self._undo(reading))
                raise
        return watch

    async def _undo(self, reading: Awaitable[Any]) -> None:
        with suppress(LedgerUnavailable):
            await self._on_a_thread(partial(self._watches.unread_again, await reading))
