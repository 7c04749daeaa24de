"""A clock whose time passes only when everything is waiting for it, and then at once."""

import asyncio
import selectors
import time
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any, TypeVar, TypeVarTuple

from stipt.clock import Clock, Pace
from stipt.timeline.durations import SECOND, Duration
from stipt.timeline.instants import Instant

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class SimulatedClock(Clock):
    """A clock that jumps to the next instant that anything waits for.

    Under `run`, asyncio's sleeps and time-outs go by it, and work meant for a thread is done in line.

    A runner stirs at every `beat`, so a long one makes a long simulation quick.
    """

    def __init__(self, start: Instant, beat: Duration | None = None) -> None:
        self.pace = Pace(head_start=0) if beat is None else Pace(beat, beat, beat, head_start=0)
        self._offset = start
        self._elapsed_us = 0
        self._real_waits = 0

    def now(self) -> Instant:
        return self._offset + self._elapsed_us // 1000

    def set(self, instant: Instant) -> None:
        """Step the time of day, as a suspend or a correction does. Timers notice nothing."""
        self._offset += instant - self.now()

    async def sleep_until(self, instant: Instant) -> None:
        await asyncio.sleep((instant - self.now()) / SECOND)

    def run(self, main: Coroutine[Any, Any, T]) -> T:
        with asyncio.Runner(loop_factory=lambda: _Loop(self)) as runner:
            return runner.run(main)

    @contextmanager
    def real_time(self) -> Iterator[None]:
        self._real_waits += 1
        try:
            yield
        finally:
            self._real_waits -= 1


class _Selector(selectors.DefaultSelector):
    def __init__(self, clock: SimulatedClock) -> None:
        super().__init__()
        self._clock = clock

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        if self._clock._real_waits or timeout is None:
            began = time.monotonic()
            events = super().select(timeout)
            self._clock._elapsed_us += 1000 * round((time.monotonic() - began) * 1000)
        elif not (events := super().select(0)):
            self._clock._elapsed_us += round(timeout * 1e6)
        return events


class _Loop(asyncio.SelectorEventLoop):
    def __init__(self, clock: SimulatedClock) -> None:
        super().__init__(_Selector(clock))
        self._clock = clock
        self._clock_resolution = 1e-6  # A nanosecond is lost in a float that counts years.

    def time(self) -> float:
        return self._clock._elapsed_us / 1e6

    def run_in_executor(
        self, executor: Executor | None, func: Callable[[*Arguments], T], *args: *Arguments
    ) -> asyncio.Future[T]:
        """Do the work on this thread.

        In a later turn of the loop, so that other tasks get theirs as they would beside a thread.
        """
        future: asyncio.Future[T] = self.create_future()

        def work() -> None:
            if future.cancelled():
                return
            try:
                future.set_result(func(*args))
            except Exception as error:
                future.set_exception(error)

        self.call_soon(work)
        return future
