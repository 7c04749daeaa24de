"""What all of a runner's loops share: sleeping against the wall clock, waking early, and surviving faults."""

import asyncio
import logging
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress

from stipt.errors import LedgerRetired, StiptError
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.transaction import Topic
from stipt.timeline.durations import MINUTE, SECOND, Duration
from stipt.timeline.instants import Instant

log = logging.getLogger("stipt")

SLOW_AFTER = 10 * SECOND
"""How long a step may take before the log says so."""
STUCK_AFTER = MINUTE
"""How long a step may take before the runner counts as not doing its work."""
CLOCK_JITTER = SECOND
"""A clock that goes back by less than this has not been set back."""
_PAUSE_AFTER_FAULT = SECOND
_FINAL_APPROACH: Duration = 20


class Loop(ABC):
    """One duty of a runner, done in steps: when it is due, when it is woken, and at every beat."""

    topics: tuple[Topic, ...] = ()
    """The wake-ups that it listens for."""

    def __init__(self, ledger: Ledger) -> None:
        self.ledger = ledger
        self.clock = ledger.clock
        self.stopping = False
        self._woken = asyncio.Event()
        self._stopped = asyncio.Event()
        self._said: str | None = None
        """The trouble that the log last told of, until it has told of the recovery."""
        self._commits_at_trouble = 0
        self._failure: str | None = None
        self._busy_since: float | None = None
        self._latest_seen: Instant = 0

    @abstractmethod
    async def step(self) -> Instant | None:
        """Do what is due, and say when more will be. It is called again by the next beat in any case."""

    def wake(self) -> None:
        self._woken.set()

    def on_wake_up(self) -> None:
        """React to news of one of its topics."""
        self.wake()

    def on_clock_set_back(self) -> None:  # noqa: B027
        """Forget what was worked out from the time. It is called before the first step that would notice."""

    def stop(self) -> None:
        """End `run` after the step under way."""
        self.stopping = True
        self._stopped.set()
        self.wake()

    @property
    def fault(self) -> str | None:
        """Why the loop is not doing its work, if it is not."""
        return f"the {self._name} loop is stuck" if self._busy_for > STUCK_AFTER else self._failure

    def say_if_slow(self) -> None:
        """Log, once, that the step under way is not getting done. The loop cannot say so itself."""
        if self._busy_for > SLOW_AFTER and self._said is None:
            self._said = f"the {self._name} loop has made no progress for {self._busy_for // SECOND:.0f}s"
            self._commits_at_trouble = self.ledger.commits
            log.warning("%s", self._said)

    async def run(self) -> None:
        with ExitStack() as listening:
            for topic in self.topics:
                listening.enter_context(self.ledger.wakeups.listening(topic, self.on_wake_up))
            while not self.stopping:
                self._woken.clear()
                self._check_clock()
                until = await self._step_or_note_fault()
                if self._failure:
                    await self._pause_after_fault()
                else:
                    await self._sleep(until)

    @property
    def _name(self) -> str:
        return type(self).__name__.removesuffix("Loop").lower()

    @property
    def _busy_for(self) -> float:
        since = self._busy_since
        return 0 if since is None else (asyncio.get_running_loop().time() - since) * SECOND

    def _check_clock(self) -> None:
        now = self.clock.now()
        if set_back := now < self._latest_seen - CLOCK_JITTER:
            self.on_clock_set_back()
        self._latest_seen = now if set_back else max(now, self._latest_seen)

    async def _pause_after_fault(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(max(_PAUSE_AFTER_FAULT, self.clock.pace.step) / SECOND):
                await self._stopped.wait()

    async def _step_or_note_fault(self) -> Instant | None:
        self._busy_since = asyncio.get_running_loop().time()
        try:
            until = await self.step()
        except LedgerRetired:
            raise
        except Exception as error:
            known = error if isinstance(error, StiptError) else None
            failure = f"the {self._name} loop is failing: {known.message if known else repr(error)}"
            if failure != self._said:
                hint = f"\n  hint: {known.hint}" if known and known.hint else ""
                log.error("%s; it keeps trying%s", failure, hint, exc_info=not known)
            self._failure = self._said = failure
            self._commits_at_trouble = self.ledger.commits
            return None
        finally:
            self._busy_since = None
        self._failure = None
        # A step with nothing to do also succeeds while the ledger is still away.
        if self._said and self.ledger.commits > self._commits_at_trouble:
            log.info("the %s loop has recovered", self._name)
            self._said = None
        return until

    async def _sleep(self, until: Instant | None) -> None:
        """Sleep until an instant, a wake-up or the next beat.

        Short steps, so that a suspend or a step of the clock is only a late wake-up.
        """
        loop, pace = asyncio.get_running_loop(), self.clock.pace
        beat_at = loop.time() + pace.beat / SECOND
        await asyncio.sleep(0)
        while not self._woken.is_set() and (to_beat := beat_at - loop.time()) > 1e-6:
            nap = pace.beat if until is None else min(_nap(until - self.clock.now()), pace.step)
            if nap <= 0:
                return
            try:
                async with asyncio.timeout(min(nap / SECOND, to_beat)):
                    await self._woken.wait()
            except TimeoutError:
                continue


def _nap(left: Duration) -> Duration:
    """How long to sleep in one go.

    A long timer fires a few milliseconds late, so the last stretch is slept by itself.
    """
    return left - _FINAL_APPROACH // 2 if left > _FINAL_APPROACH else left
