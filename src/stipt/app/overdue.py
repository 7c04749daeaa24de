"""Ending the watches that are past their deadline with nothing looking, for a process that can look."""

import asyncio
from collections.abc import Collection, Sequence

from stipt.models.watches import Watch
from stipt.rules.watches.watch import LAST_LOOK
from stipt.runner.watches.waiter import Endings, looking_at
from stipt.services.context import Context
from stipt.services.watches.deadlines import LONGEST_WAIT
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import to_datetime

_PATIENCE = LAST_LOOK + 5 * SECOND


class LastLooks:
    """Makes the last look at such watches when somebody asks after them. It belongs to one event loop."""

    def __init__(self, context: Context, made_here: Collection[str]) -> None:
        self._context = context
        self._made_here = made_here
        self._endings = Endings(context.ledger)
        self._tasks: set[asyncio.Task[None]] = set()

    async def make(self, watches: Sequence[Watch]) -> None:
        """Return when they have ended. A check that takes longer than a last look goes on by itself."""
        now = to_datetime(self._context.ledger.now())
        due = [each.id for each in watches if not (each.ended_at or each.served) and each.expires_at <= now]
        started = [
            asyncio.create_task(self._end(ids, trusted))
            for trusted in (False, True)
            if (ids := [each for each in due if (each in self._made_here) is trusted])
        ]
        for task in started:
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)
        for task in (await asyncio.wait(started, timeout=_PATIENCE / SECOND))[0] if started else ():
            task.result()

    async def aclose(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def _end(self, ids: Sequence[str], trusted: bool) -> None:
        async with looking_at(self._context, ids, trusted=trusted):
            await asyncio.gather(*(self._endings.wait(each, LONGEST_WAIT) for each in ids))
