"""Waiting for news of a watch or an inbox, without polling the rows."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from stipt.errors import LedgerRetired, LedgerUnavailable
from stipt.ledger.database import Ledger
from stipt.ledger.runners import Role
from stipt.ledger.transaction import Topic
from stipt.runner.context import Context
from stipt.runner.look import Look
from stipt.runner.presence import Presence
from stipt.timeline.durations import SECOND, Duration

T = TypeVar("T")


async def until(
    ledger: Ledger,
    read: Callable[[], Awaitable[T]],
    done: Callable[[T], bool],
    patience: Duration | None,
    every: Duration | None = None,
) -> T:
    """Read again after each new report, and at least `every` so often. Gives the last reading."""
    loop, rung = asyncio.get_running_loop(), asyncio.Event()
    give_up_at = float("inf") if patience is None else loop.time() + patience / SECOND
    with ledger.bell.listening(Topic.REPORTS, rung.set):
        while True:
            rung.clear()
            try:
                value = await read()
                if done(value) or loop.time() >= give_up_at:
                    return value
            except LedgerUnavailable:
                if loop.time() >= give_up_at:
                    raise
            with suppress(TimeoutError):
                pause = (every or ledger.clock.pace.beat) / SECOND
                async with asyncio.timeout_at(min(give_up_at, loop.time() + pause)):
                    await rung.wait()


@asynccontextmanager
async def looking_at(context: Context, watch_id: str, *, trusted: bool) -> AsyncIterator[None]:
    """Look at a watch in this process while no runner does. `trusted`: this process made it."""
    ledger = context.ledger
    presence = Presence(ledger, Role.WAITER, runs_commands=trusted or context.runs_stored_commands)
    look = Look(context, presence, only=watch_id)
    await presence.step()
    async with ledger.bell.attended():
        tasks = [asyncio.create_task(loop.run()) for loop in (presence, look)]
        try:
            yield
        finally:
            look.stop()
            presence.stop()
            await asyncio.gather(*tasks, return_exceptions=True)
            await look.drain()
            with suppress(LedgerUnavailable, LedgerRetired):
                await presence.leave()
