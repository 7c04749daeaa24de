"""The loop that takes due deliveries, makes their calls and records what came of them."""

import asyncio
import logging
from collections import Counter
from collections.abc import AsyncIterator, Callable, Collection, Mapping
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from typing import TypeVar

from stipt.calls.call import Call, Destination, make_call
from stipt.calls.destinations import Destinations
from stipt.calls.output import Output
from stipt.calls.process import Stop
from stipt.errors import StiptError
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import dispatch, outcomes, output
from stipt.ledger.deliveries.changes import Finished
from stipt.ledger.deliveries.dispatch import CallTraits, Capacity, Taken
from stipt.ledger.deliveries.output import Piece
from stipt.rules.deliveries.admission import Room
from stipt.rules.deliveries.delivery import Origin, Outcome, Result, Sending, call_deadline, is_too_late
from stipt.rules.deliveries.states import WENT_WRONG, DeliveryState
from stipt.runner.background import Background
from stipt.runner.deliveries.underway import UnderWay
from stipt.runner.lease import Lease
from stipt.runner.loop import Loop
from stipt.services import links, log_files
from stipt.services.context import Context
from stipt.timeline.durations import Duration, roughly
from stipt.timeline.instants import Instant

log = logging.getLogger("stipt")
T = TypeVar("T")

_RECORDED_AT_ONCE = 1000
_TAKEN_AT_ONCE = 64
"""Or as many as `concurrency`. What is read and finds no place is read again, so more would slow a burst."""
_A_BATCH = 16
_SECONDS_FOR_EACH = 0.0003
"""How long the quick calls of a batch get to end, before any of them is recorded."""


class DeliveryLoop(Loop):
    """Takes the deliveries that are due, makes their calls, and records the outcomes."""

    topics = (Topic.DELIVERIES,)

    def __init__(self, context: Context, lease: Lease, only: Collection[str] | None = None) -> None:
        """With `only`, it takes no deliveries but those with these keys."""
        super().__init__(context.ledger)
        self._only = only
        self._context = context
        self._runner = lease.id
        self._destinations: list[Destinations] = []
        self._foreign: set[str] = set()
        """The destinations that it has met and does not have, which it leaves to other runners."""
        self._tasks = Background()
        self.calls: dict[int, UnderWay] = {}
        """By the id of the delivery."""
        self._last_pieces: list[Piece] = []
        self._load: Counter[str] = Counter()
        self._finished: list[Finished] = []
        self._batch: list[asyncio.Task[None]] = []
        self._one_pass = asyncio.Lock()
        self._in_doubt = False
        """Whether the ledger may hold deliveries under this lease for which no call was started."""
        self._more_at: Instant | None = None
        self.taking = True
        self.repeats_until: Instant | None = None
        self.after_endings: Callable[[Transaction], object] | None = None
        """What else to do in the commit that records outcomes. A pass that follows a fault leaves it out."""
        self.after_asking: Callable[[Transaction, str, str | None], None] | None = None
        """Called with a question's message and the fault of its call, or with None once a repeat succeeds."""

    @property
    def busy(self) -> bool:
        return bool(self.calls or self._finished)

    @asynccontextmanager
    async def open(self) -> AsyncIterator[None]:
        """Allow calls inside this block. Those that outlast it are stopped, and are unknown."""
        try:
            async with self._tasks:
                yield
        finally:
            self.taking = False
            for destinations in self._destinations:
                await destinations.aclose()

    def use(self, destinations: Destinations) -> None:
        """Call these destinations from now on. Calls under way finish on those that they started with."""
        self._destinations.append(destinations)
        self._foreign.clear()
        self.wake()

    async def step(self) -> Instant | None:
        await self._let_the_batch_end()
        async with self._one_pass:
            finished, pieces = self._finished[:_RECORDED_AT_ONCE], self._last_pieces[:]
            then = self.after_endings if self.taking and not self._in_doubt else None

            def record(tx: Transaction) -> Mapping[int, DeliveryState]:
                states = outcomes.record(tx, finished, self._context.chain(tx).held_up) if finished else {}
                output.add(tx, pieces)
                if then:
                    then(tx)
                return states

            states = await self._pass(record)
            del self._finished[: len(finished)], self._last_pieces[: len(pieces)]
        for call in finished:
            _log(call, states.get(call.sending.id))
        return self.clock.now() if self._finished else self._more_at

    async def start_after(self, claim: Callable[[Transaction], T], at: Instant) -> T:
        """Claim and take in one commit, not before `at`. Only that stands between an instant and its call."""
        async with self._one_pass:
            claimed = await self._pass(claim, at, adds_work=True)
        if self._more_at is not None:
            self.wake()
        return claimed

    async def next_ending(self) -> None:
        if self.calls and not self._finished:
            await asyncio.wait(self._call_tasks(), return_when=asyncio.FIRST_COMPLETED)

    async def calls_ended(self) -> None:
        async with self._one_pass:  # A pass that began while it was still taking may yet start calls.
            pass
        if self.calls:
            await asyncio.wait(self._call_tasks())

    async def _let_the_batch_end(self) -> None:
        """Give the quick calls of a large batch a moment to end.

        In a burst this halves the commits, as one then records all of a batch and takes the next.
        """
        batch, self._batch = self._batch, []
        if len(batch) >= _A_BATCH and (running := [task for task in batch if not task.done()]):
            await asyncio.wait(running, timeout=len(batch) * _SECONDS_FOR_EACH)

    def _call_tasks(self) -> list[asyncio.Task[None]]:
        return [call.task for call in self.calls.values() if call.task]

    async def _pass(
        self, first: Callable[[Transaction], T], at: Instant = 0, *, adds_work: bool = False
    ) -> T:
        """Do `first` and take what is due in one commit, not before `at`, and start the calls."""
        load, taking = self._load.copy(), self.taking
        held = [*self.calls, *(call.sending.id for call in self._finished)] if self._in_doubt else None

        def work(tx: Transaction) -> tuple[T, Taken]:
            tx.postpone(at)
            if held is not None:
                outcomes.return_unstarted(tx, self._runner, held)
            result, capacity = first(tx), self._capacity(load, taking)
            taken = dispatch.take(tx, capacity) if capacity.most > 0 else Taken()
            if adds_work and (taken.foreign or self._foreign):  # It may be for another runner's destination.
                tx.wake(Topic.DELIVERIES)
            return result, taken

        self._in_doubt = True
        result, taken = await self.ledger.write_async(work)
        self._in_doubt, self._more_at = False, taken.more_at
        for name in sorted(taken.foreign - self._foreign):
            log.info("there is no destination `%s` here, so its deliveries wait for another runner", name)
        self._foreign |= taken.foreign
        batch = []
        for sending, timeout in taken.started:
            if destination := self._destination(sending.destination):
                self._load[sending.destination] += 1
                self.calls[sending.id] = call = self._prepare(sending, destination)
                call.task = self._tasks.start(self._call(sending, destination, timeout))
                batch.append(call.task)
            else:  # A reload has just removed it.
                self._in_doubt = True
        if taken.started:
            self._batch = batch
            await asyncio.sleep(0)
        return result

    def _capacity(self, load: Counter[str], taking: bool) -> Capacity:
        def traits(name: str) -> CallTraits | None:
            destination = self._destination(name)
            return CallTraits(destination.idempotent, destination.timeout) if destination else None

        room = Room(concurrency := self._context.config.concurrency, load)
        most = min(max(_TAKEN_AT_ONCE, concurrency), room.free) if taking else 0
        closed = room.full() | self._foreign
        return Capacity(self._runner, most, room, traits, closed, self.repeats_until, self._only)

    def _destination(self, name: str) -> Destination | None:
        return self._destinations[-1].get(name)

    def _prepare(self, sending: Sending, destination: Destination) -> UnderWay:
        context, path = self._context, None
        if context.config.log_dir:
            with suppress(StiptError):  # `check` and the start of a runner have said what is wrong.
                path = log_files.path_for(context, sending)
        stop = Stop(sending.kill_after) if destination.heeds_stop else None
        return UnderWay(sending, self.clock.now(), Output(context.redact, path), stop)

    async def _call(self, sending: Sending, destination: Destination, job_timeout: Duration | None) -> None:
        started_at, own = self.clock.now(), self.calls[sending.id]
        deadline = call_deadline(sending, job_timeout, destination.timeout, started_at)
        about = (sending.key, sending.body, deadline, sending.attempts, self.clock, sending.destination)
        outcome, made = None, False
        try:
            if is_too_late(sending, started_at):
                outcome = Outcome(Result.NOT_TAKEN, "its time ran out before the call could start")
            else:
                outcome, made = await self._make(destination, Call(*about, own.stop, own.output), sending)
        finally:
            if outcome is None:
                outcome = own.if_stopped
            elif outcome.was_stopped:
                outcome, made = (
                    replace(own.if_stopped, output=outcome.output, exit_code=outcome.exit_code),
                    False,
                )
            if own.pieces:
                self._last_pieces += own.next_piece(last=True)
            if self.calls.get(sending.id) is own:
                del self.calls[sending.id]
            self._load[sending.destination] -= 1
            if not self._load[sending.destination]:
                del self._load[sending.destination]
            self._finished.append(
                Finished(sending, outcome, started_at, self.clock.now(), destination.confirms_reading, made)
            )
            self.wake()

    async def _make(self, destination: Destination, call: Call, sending: Sending) -> tuple[Outcome, bool]:
        """The outcome of a call, and whether it was made."""
        if not (sending.report and links.asks(call.body)):
            return await make_call(destination, call, self._context.redact), True
        outcome, made = await self._ask(destination, call)
        fault = None if outcome.result is Result.ACCEPTED else outcome.detail or outcome.result.value
        if self.after_asking and (fault or sending.calls > 1):
            with suppress(StiptError):
                await self.ledger.write_async(self.after_asking, call.body, fault)
        return outcome, made

    async def _ask(self, destination: Destination, call: Call) -> tuple[Outcome, bool]:
        """Send a question, which gets its link only now."""
        try:
            body, key = await self.ledger.read_async(links.with_answer_link, self._context.config, call.body)
        except StiptError as fault:
            return Outcome(Result.NOT_TAKEN, f"its link cannot be made: {fault.message}"), False
        return await make_call(destination, replace(call, body=body), self._context.redact.plus([key])), True


def _log(call: Finished, state: DeliveryState | None) -> None:
    level = logging.INFO if state is DeliveryState.DELIVERED else logging.WARNING
    if state in WENT_WRONG and call.sending.origin is not Origin.ALERT:  # Its alert has been logged.
        level = logging.DEBUG
    if not log.isEnabledFor(level):
        return
    sending, outcome = call.sending, call.outcome
    late = (call.started_at or call.finished_at) - sending.scheduled_at
    what = {DeliveryState.PENDING: "will be repeated", None: "was taken over by another runner"}.get(
        state, state
    )
    timing = f"{roughly(late)} late" if sending.calls == 1 else f"call {sending.calls}, after {roughly(late)}"
    why = timing if state is DeliveryState.DELIVERED else outcome.detail or "stopped"
    facts = {
        "job": sending.job,
        "destination": sending.destination,
        "key": sending.key,
        "state": state,
        "lateness_ms": late,
    }
    subject = sending.job or sending.origin
    log.log(
        level,
        "%s → %s: %s (%s) %s",
        subject,
        sending.destination,
        what,
        why,
        sending.key,
        extra={"facts": facts},
    )
