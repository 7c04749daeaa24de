"""A runner: its loops, started and stopped together."""

import asyncio
import gc
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from stipt.errors import LedgerRetired, LedgerUnavailable
from stipt.ledger.runners import Role
from stipt.runner.agenda import Agenda
from stipt.runner.context import Context
from stipt.runner.deliver import Deliver
from stipt.runner.fire import Fire
from stipt.runner.heartbeat import Heartbeat
from stipt.runner.housekeeping import Housekeeping
from stipt.runner.look import Look
from stipt.runner.loop import Loop
from stipt.runner.planning import Planning
from stipt.runner.presence import Presence
from stipt.runner.reload import Reload
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import Instant

log = logging.getLogger("stipt")

DRAIN = 30 * SECOND
"""How long a runner that is told to stop waits for the calls under way."""
_COLLECT_AFTER = 10_000


def _collect_less_often() -> None:
    """At Python's usual 700 allocations, the garbage collector takes a third of a burst of firings."""
    allocations, *others = gc.get_threshold()
    if 0 < allocations < _COLLECT_AFTER:
        gc.set_threshold(_COLLECT_AFTER, *others)


class Runner:
    def __init__(self, context: Context, role: Role = Role.RUNNER) -> None:
        self._ledger = ledger = context.ledger
        self._presence = Presence(ledger, role, runs_commands=context.runs_stored_commands, faults=self.fault)
        self._agenda = agenda = Agenda()
        self._deliver = Deliver(context, self._presence)
        self._planning = Planning(context, agenda, decided=lambda: self._fire.wake())
        self._fire: Fire = Fire(context, agenda, self._deliver, written=self._planning.wake)
        self._look = Look(context, self._presence)
        self._housekeeping = Housekeeping(ledger, self._presence)
        self._heartbeat = Heartbeat(context)
        self._reload = Reload(context, self._deliver.use)
        self._sources: tuple[Loop, ...] = (
            self._planning,
            self._fire,
            self._look,
            self._housekeeping,
            self._heartbeat,
            self._reload,
        )
        self._loops = (*self._sources, self._deliver, self._presence)
        self._tasks: dict[Loop, asyncio.Task[None]] = {}
        self.stop_asked = asyncio.Event()
        """Set by whoever wants it to stop, and by the runner itself when its ledger has been moved."""

    def fault(self) -> str | None:
        """Why it is not doing its work, if it is not. Call it on the runner's event loop."""
        if any(task.done() for task in self._tasks.values()) and not self._fire.stopping:
            return "a loop has stopped"
        return "; ".join(fault for loop in self._loops if (fault := loop.fault)) or None

    def reload(self) -> None:
        self._reload.ask()

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run in the background. On the way out, start nothing new and wait for the calls under way."""
        async with self._present(), self._ledger.bell.attended():
            self._tasks = {loop: asyncio.create_task(self._run(loop)) for loop in self._loops}
            log.info("running %s on %s as %s", self._ledger.app, self._ledger.name, self._presence.id)
            try:
                try:
                    yield
                finally:
                    await self._drain()
            finally:
                for task in self._tasks.values():
                    task.cancel()
                ends = await asyncio.gather(*self._tasks.values(), return_exceptions=True)
        for end in ends:
            if isinstance(end, LedgerRetired):
                raise end

    async def once(self) -> None:
        """One attempt or look for all that is due, and for the alerts and reports that they cause."""
        async with self._present():
            beating = asyncio.create_task(self._presence.run())
            try:
                self._deliver.repeats_until = began = self._ledger.clock.now()
                self._deliver.taking = False  # Until all is claimed, so that `catch_up` sees all that is due.
                await self._claim_all(began)
                await self._housekeeping.step()
                self._deliver.taking = True
                await asyncio.gather(self._look.once(), self._deliver_all())
                await self._deliver_all()
                await self._heartbeat.step()
            finally:
                self._presence.stop()
                await beating

    @asynccontextmanager
    async def _present(self) -> AsyncIterator[None]:
        _collect_less_often()
        await self._reload.start()
        try:
            await self._presence.step()
            yield
        finally:
            await self._deliver.aclose()
            with suppress(LedgerUnavailable, LedgerRetired):  # The lease lapses by itself.
                self._deliver.taking = False
                if self._deliver.busy:
                    await self._deliver.step()
                await self._presence.leave()

    async def _run(self, loop: Loop) -> None:
        try:
            await loop.run()
        except LedgerRetired as error:
            if not self.stop_asked.is_set():
                log.error("%s", error)
            self.stop_asked.set()
            raise

    async def _drain(self) -> None:
        self._deliver.taking = False
        for loop in self._sources:
            loop.stop()
        await asyncio.wait([self._tasks[loop] for loop in self._sources], timeout=DRAIN / SECOND)
        if self._deliver.busy:
            log.info("stopping: waiting up to %ds for the calls under way", DRAIN // SECOND)
        await asyncio.gather(self._deliver.calls_ended(DRAIN), self._look.drain(), return_exceptions=True)
        self._deliver.stop()
        self._presence.stop()
        await asyncio.wait([self._tasks[self._deliver], self._tasks[self._presence]], timeout=DRAIN / SECOND)

    async def _claim_all(self, until: Instant) -> None:
        await self._planning.step()
        while self._agenda.has_points_until(until):
            await self._fire.step()
            await self._planning.step()

    async def _deliver_all(self) -> None:
        while True:
            more_at = await self._deliver.step()
            if self._deliver.busy:
                await self._deliver.next_ending()
            elif more_at is None or more_at > self._ledger.clock.now():
                return
