"""The shipping runner on a real ledger and a simulated clock, with receivers that live in memory."""

import asyncio
import json
import shutil
from collections import defaultdict
from contextlib import asynccontextmanager, closing, contextmanager, suppress
from datetime import UTC
from typing import NamedTuple

import pytest

from stipt.app import App
from stipt.app.base import context_of
from stipt.calls.call import Destination
from stipt.config.load import load_config
from stipt.errors import LedgerUnavailable, ScheduleError
from stipt.ledger.db.database import Ledger
from stipt.ledger.jobs import revisions
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.rules.runners import Role
from stipt.runner.runner import Runner
from stipt.services.context import make_context
from stipt.testing.clock import SimulatedClock
from stipt.timeline.durations import parse_duration
from stipt.timeline.instants import format_instant, parse_instant
from tests.support.history import tampering

ANSWERS = {}
"""What `probe` does for the watch of each name: a value, an exception, or a function that gives one."""


def probe(watch):
    answer = ANSWERS.get(watch.name)
    answer = answer() if callable(answer) else answer
    if isinstance(answer, Exception):
        raise answer
    return answer


def at(text):
    return parse_instant(text, UTC)


def hidden_by_the_index(app):
    context, hidden = context_of(app), []
    with context.ledger.read() as tx:
        for revision, entry in revisions.unfinished_after(tx, 0, 1000):
            with suppress(ScheduleError):
                lo, hi = revision.window(revision.cursor, min(entry, tx.now + 400 * 86_400_000))
                if lo < hi and context.plans.get(revision.fingerprint).first_firing(lo, hi) is not None:
                    hidden.append(revision.job)
    return hidden


class Arrival(NamedTuple):
    at: int
    message: dict
    deadline: int


class Mailbox:
    """`answer` is a result or a function that gives one. A call that is not taken leaves no arrival."""

    def __init__(self):
        self.answer, self.takes, self.idempotent = Result.ACCEPTED, 0, False
        self.calls, self.arrivals, self.timeout = [], [], Destination.timeout

    def field(self, name):
        return [arrival.message.get(name) for arrival in self.arrivals]

    @property
    def times(self):
        return [each[5:16] for each in self.field("scheduled_at")]


class _Wire(Destination):
    def __init__(self, box, node):
        self._box, self._node, self.idempotent = box, node, box.idempotent
        self.timeout = box.timeout

    async def send(self, call):
        box = self._box
        if self._node.dead:
            return Outcome(Result.UNKNOWN, "dead")
        result = box.answer() if callable(box.answer) else box.answer
        box.calls.append(call.clock.now())
        if result is not Result.NOT_TAKEN:
            box.arrivals.append(Arrival(call.clock.now(), json.loads(call.body), call.deadline))
        if box.takes:
            await asyncio.sleep(min(box.takes, call.deadline - call.clock.now()) / 1000)
        if call.clock.now() >= call.deadline:
            return Outcome(Result.UNKNOWN, "timed out")
        return Outcome(result, result.value)


class Node:
    """A runner's process. Once it is dead or cut off, nothing that it does reaches the ledger."""

    def __init__(self, world):
        self.dead = self.cut_off = self.disk_full = False
        self.at_commit = lambda: False
        """Asked before and after each commit. If it says so, the process dies there."""
        self.app = world.open(self)
        ledger = context_of(self.app).ledger
        read, write = ledger.read, ledger.write

        def check(dies=False):
            if dies:
                self.kill()
            if self.dead or self.cut_off:
                raise LedgerUnavailable("the ledger is out of reach")

        @contextmanager
        def reading():
            check()
            with read() as tx:
                yield tx

        @contextmanager
        def writing(**options):
            check()
            with write(**options) as tx:
                yield tx
                if self.disk_full:
                    raise LedgerUnavailable("database or disk is full")
                check(self.at_commit())
            check(self.at_commit())

        ledger.read, ledger.write = reading, writing
        self.runner, self._up = Runner(context_of(self.app)), asyncio.Event()
        self.task = asyncio.create_task(self._run())

    async def _run(self):
        try:
            async with self.runner.running():
                self._up.set()
                await self.runner.stop_asked.wait()
        except LedgerUnavailable:
            if not self.dead:
                raise
        finally:
            self._up.set()

    async def started(self):
        await self._up.wait()
        if self.task.done():
            self.task.result()
        return self

    def kill(self):
        self.dead = True
        self.runner.stop_asked.set()

    async def stop(self):
        self.runner.stop_asked.set()
        await self.task


class World:
    def __init__(self, folder, database):
        self.folder, self.database = folder, database
        self.boxes = defaultdict(Mailbox, {name: Mailbox() for name in ("out", "other", "ops")})
        self.out, self.ops = self.boxes["out"], self.boxes["ops"]
        self._apps, self._nodes = [], []
        self.top = ""
        """More keys for the top of the config."""
        self.dead = False
        self.tampers = False
        """Unless a story says that it does, every row must agree with its events at the end."""
        self.scrambles = False
        """Nor may the index hide a point, unless a story says that it writes wrong entries."""
        self.hears_at_once, self.beat = False, "1m"
        """With wake-ups that reach every process at once, a long beat changes little and saves time."""
        ANSWERS.clear()

    def configure(self, text=""):
        """`out`, `other` and `ops` are there already, and `ops` gets the alerts."""
        boxes = "".join(f'[destinations.{name}]\nfile = "unused"\n' for name in self.boxes)
        (self.folder / "stipt.toml").write_text(
            f'alerts = ["ops"]\nrun_stored_commands = true\n{self.top}{boxes}{text}', encoding="utf-8"
        )
        for node in self._nodes:
            node.runner.reload()

    def open(self, node=None):
        path = self.folder / "stipt.toml"
        context = make_context(load_config(path), path, self.database, self.clock)
        context.code_destinations |= {name: _Wire(box, node or self) for name, box in self.boxes.items()}
        if self.hears_at_once and self._apps:
            context.ledger.wakeups._listeners = context_of(self._apps[0]).ledger.wakeups._listeners
        self._apps.append(app := App._of(context))
        return app

    def play(self, start, story, config="", beat="1m"):
        self.clock = SimulatedClock(at(start), beat and parse_duration(beat))
        self._nodes = []
        self.configure(config)
        self.app = self.open()

        async def main():
            try:
                await story()
            finally:
                for node in self._nodes:
                    node.kill()
                await asyncio.gather(*(node.task for node in self._nodes))

        try:
            self.clock.run(main())
            if not self.tampers:
                assert tampering(self.app) == []
                assert self.scrambles or hidden_by_the_index(self.app) == []
        finally:
            for app in self._apps:
                app.close()

    def story(self, start, config="", beat=""):
        """Play the decorated coroutine function at once."""
        return lambda story: self.play(start, story, config, self.beat if beat == "" else beat)

    async def start(self):
        self._nodes.append(node := Node(self))
        return await node.started()

    async def run_once(self):
        await Runner(context_of(self.open()), Role.ONCE).once()

    @asynccontextmanager
    async def running(self):
        node = await self.start()
        yield node
        await node.stop()

    async def until(self, when):
        """A time alone is on the present day."""
        await self.clock.sleep_until(at(when if "-" in when else f"{self.now[:10]}T{when}"))

    async def sleep(self, duration):
        await asyncio.sleep(parse_duration(duration) / 1000)

    @property
    def now(self):
        return format_instant(self.clock.now())

    def watch(self, **settings):
        kind = {} if {"file", "run", "http", "signal", "probe"} & settings.keys() else {"python": probe}
        return self.app.watch(**{"requester": "agent", "name": "it", **kind, **settings}).id

    def events(self, requester="agent"):
        return [report.event for report in self.app.inbox(requester)]

    def problems(self):
        return sorted({problem.kind for problem in self.app.status().problems})

    def verdicts(self, job=None):
        return self.app.audit(job, limit=0).summary


def job(name, cron, extra=""):
    return f'[jobs.{name}]\ncron = "{cron}"\ntz = "UTC"\nto = ["out"]\n{extra}\n'


@pytest.fixture(scope="session")
def empty_ledger(tmp_path_factory):
    """A SQLite ledger to copy, since running the migrations takes longer than many a story."""
    path = tmp_path_factory.mktemp("empty") / "stipt.db"
    with closing(Ledger(f"sqlite:///{path}", "stipt")) as ledger:
        ledger.now()
    return path


@pytest.fixture
def world(tmp_path, database, empty_ledger, monkeypatch):
    monkeypatch.chdir(tmp_path)
    if database == f"sqlite:///{tmp_path}/stipt.db":
        shutil.copy(empty_ledger, tmp_path)
    return World(tmp_path, database)
