"""A fixed number of places for looks, and the queue for them."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from stipt.clock import Clock
from stipt.rules.watches.places import Claimant, may_take
from stipt.timeline.durations import SECOND, Duration
from stipt.timeline.instants import Instant

BRISK: Duration = 5 * SECOND
"""A place that is given back within this shows that its requester's queue is moving."""

_Line = dict[asyncio.Future[None], None]


class NoPlace(Exception):
    """None came free in time."""


class Places:
    """Gives out places in turn: by requester, then by target, then as they were asked for.

    It belongs to one event loop.
    """

    def __init__(self, count: int, clock: Clock) -> None:
        self._free = count
        self._clock = clock
        self._held = Counter[tuple[str | None, object]]()
        """By claimant, and with None in place of a requester or a target, by each of those."""
        self._lines: dict[str, dict[object, _Line]] = {}
        self._moved_at: dict[str, Instant] = {}

    @asynccontextmanager
    async def hold(self, claimant: Claimant, until: Instant | None) -> AsyncIterator[None]:
        """Wait for a place `until` an instant or, with None, while the queue moves briskly.

        Raises `NoPlace`.
        """
        if self._may_take(*claimant):
            self._count(claimant, +1)
        else:
            await self._queue(claimant, until)
        since = self._clock.now()
        try:
            yield
        finally:
            if claimant.requester in self._lines and (now := self._clock.now()) - since < BRISK:
                self._moved_at[claimant.requester] = now
            self._give_back(claimant)

    async def _queue(self, claimant: Claimant, until: Instant | None) -> None:
        turn, since = asyncio.get_running_loop().create_future(), self._clock.now()
        self._lines.setdefault(claimant.requester, {}).setdefault(claimant.target, {})[turn] = None
        try:
            while not turn.done():
                give_up_at = until or max(since, self._moved_at.get(claimant.requester, since)) + BRISK
                if (left := give_up_at - self._clock.now()) <= 0:
                    raise NoPlace
                await asyncio.wait([turn], timeout=left / SECOND)
        except BaseException:
            if turn.done():
                self._give_back(claimant)
            else:
                self._leave(claimant, turn)
            raise

    def _give_back(self, claimant: Claimant) -> None:
        self._count(claimant, -1)
        while chosen := self._next_in_turn():
            requester, target = chosen
            targets = self._lines[requester] = self._lines.pop(requester)  # Both go to the back.
            line = targets[target] = targets.pop(target)
            turn = next(iter(line))
            self._leave(chosen, turn)
            self._count(chosen, +1)
            turn.set_result(None)

    def _next_in_turn(self) -> Claimant | None:
        for requester, targets in self._lines.items():
            if may_take(self._free, of_claimant=0, of_requester=self._held[requester, None], of_target=0):
                for target in targets:
                    if self._may_take(requester, target):
                        return Claimant(requester, target)
        return None

    def _leave(self, claimant: Claimant, turn: asyncio.Future[None]) -> None:
        targets = self._lines[claimant.requester]
        del targets[claimant.target][turn]
        if not targets[claimant.target]:
            del targets[claimant.target]
        if not targets:
            del self._lines[claimant.requester]
            self._moved_at.pop(claimant.requester, None)

    def _may_take(self, requester: str, target: object) -> bool:
        return may_take(
            self._free,
            of_claimant=self._held[requester, target],
            of_requester=self._held[requester, None],
            of_target=self._held[None, target],
        )

    def _count(self, claimant: Claimant, change: int) -> None:
        self._free -= change
        for key in (claimant, (claimant.requester, None), (None, claimant.target)):
            self._held[key] += change
            if not self._held[key]:
                del self._held[key]
