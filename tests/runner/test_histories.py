"""Seeded histories of crashes, clock steps, edits and failing receivers.

For many more: STIPT_TEST_HISTORIES=5000 uv run pytest -n auto tests/runner/test_histories.py
"""

import asyncio
import os
from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from sqlalchemy import update

from stipt.app.base import context_of
from stipt.calls.call import Call, Destination
from stipt.ledger.db.schema.firing import revisions
from stipt.ledger.deliveries import dispatch
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.runner.deliveries.loop import DeliveryLoop
from stipt.timeline.instants import from_datetime
from tests.support.history import against, sealing
from tests.support.world import ANSWERS, World, at, job

HISTORIES = int(os.environ.get("STIPT_TEST_HISTORIES", "8"))
RESULTS = [Result.ACCEPTED] * 8 + [Result.NOT_TAKEN, Result.ERROR, Result.UNKNOWN]
ENDINGS = ("completed", "failed", "expired", "cancelled")


def config(random):
    def settings():
        catch_up, overlap = random.choice(["all", "latest"]), random.choice(["queue", "allow", "skip"])
        return f'catch_up = "{catch_up}"\noverlap = "{overlap}"\nlookback = "{random.choice([30, 120])}s"'

    plain = job("plain", f"*/{random.choice([15, 20, 30])} * * * * *", settings())
    return (
        plain
        + job("safe", "*/30 * * * * *", settings()).replace('"out"', '"other"')
        + sealing("vault", "40s")
    )


def scramble_the_index(world, random):
    """Now and then an entry is thrown away, too early or too late."""
    if random.random() < 0.2:
        world.scrambles = True
        wrong = random.choice([0, 1, world.clock.now() + 50_000])
        with context_of(world.app).ledger.write() as tx:
            tx.execute(
                update(revisions).where(revisions.c.id % 2 == random.randrange(2)).values(due_at=wrong)
            )


async def live(world, random):
    """Gives each watch's deadline."""
    nodes, deadlines = [], {}

    def crash_some_time():
        steps = iter(range(random.randrange(1, 40), -1, -1))
        return lambda: next(steps, 1) == 0

    for _ in range(8):
        nodes = [node for node in nodes if not node.dead]
        match (
            random.choice(["start", "kill", "doom", "doom", "clock", "edit", "pause", "watch", "watch"])
            if nodes
            else "start"
        ):
            case "start" if len(nodes) < 2:
                nodes.append(await world.start())
            case "kill":
                for _ in range(random.randrange(30)):  # Land on any await of the next firing.
                    await asyncio.sleep(0)
                random.choice(nodes).kill()
            case "doom":
                random.choice(nodes).at_commit = crash_some_time()
            case "clock":
                world.clock.set(world.clock.now() + random.choice([-40_000, -3000, 20_000, 200_000]))
            case "edit":
                world.configure(config(random))
            case "pause":
                random.choice([world.app.pause, world.app.resume])("plain")
            case "watch":
                name = f"watch {len(deadlines)}"
                ANSWERS[name] = lambda: random.choice([None] * 6 + ["answer", OSError("no")])
                made = world.app.show(
                    world.watch(name=name, expires_in=f"{random.randrange(5, 60)}s", linger="20s")
                )
                deadlines[made.id] = made.expires_at
        scramble_the_index(world, random)
        await world.clock.sleep_until((world.clock.now() // 15_000 + random.randrange(1, 3)) * 15_000)
    for node in nodes:
        node.kill()
    for box in world.boxes.values():
        box.answer = Result.ACCEPTED
    async with world.running():
        world.app.pause("plain"), world.app.pause("safe")
        await world.sleep("4m")
    return deadlines


def judge(world, deadlines):
    audit, plain, safe = world.app.audit(), world.out, world.boxes["other"]
    assert not {"unplanned", "pending", "sending"} & audit.summary.keys()
    assert set(Counter((row.job, row.scheduled_at) for row in audit.rows).values()) <= {1}
    assert set(Counter(plain.field("scheduled_at")).values()) <= {1}, "sent twice"
    assert len(set(safe.field("key"))) == len(set(safe.field("scheduled_at")))
    arrived = {each.message["key"]: each for each in (*plain.arrivals, *safe.arrivals)}
    rows = {row.key: row for row in audit.rows}
    for key, arrival in arrived.items():
        assert key in rows and rows[key].verdict in ("delivered", "failed", "unknown"), (
            "sent without a record"
        )
        assert rows[key].claimed_at >= rows[key].scheduled_at
        assert arrival.at >= at(arrival.message["scheduled_at"]), "early"
    alerted = {(each.message["event"], each.message["job"]) for each in world.ops.arrivals}
    for row in audit.rows:
        assert row.verdict != "delivered" or row.key in arrived
        assert (
            row.verdict not in ("failed", "expired", "unknown", "missed") or (row.verdict, row.job) in alerted
        ), row
    endings = Counter(report.watch.id for report in world.app.inbox("agent") if report.event in ENDINGS)
    assert endings == dict.fromkeys(deadlines, 1)
    for watch in world.app.watches():
        assert watch.expires_at == deadlines[watch.id]
        assert watch.state == "completed" or from_datetime(watch.ended_at) >= from_datetime(watch.expires_at)


def play(folder, database, seed, live=live):
    random, world = Random(seed), World(folder, database)
    world.boxes["vault"].idempotent = world.boxes["other"].idempotent = world.ops.idempotent = True
    for box in (world.out, world.boxes["other"]):
        box.answer, box.takes = lambda: random.choice(RESULTS), random.choice([0, 300, 17_000])

    @world.story("2026-07-01T09:00:01", config(random), beat="20s")
    async def _():
        judge(world, await live(world, random))
        seals = world.boxes["vault"].field("text")
        assert against(world.app, *seals) == []
        world.app.prune(f"{random.randrange(1, 400)}s")
        assert against(world.app, *seals) == []


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_nothing_twice_and_nothing_silently_lost(tmp_path, seed):
    play(tmp_path, f"sqlite:///{tmp_path}/stipt.db", seed)


@pytest.mark.parametrize("seed", range(max(HISTORIES // 20, 1)))
def test_the_same_on_postgresql(tmp_path, postgres_url, seed):
    play(tmp_path, postgres_url, 10**6 + seed)


def test_the_histories_catch_a_runner_that_sends_before_it_commits(tmp_path, monkeypatch):
    take, send = dispatch.take, DeliveryLoop._call

    def hasty_pass(self, *arguments, **options):
        def sending_at_once(tx, capacity):
            taken = take(tx, capacity)
            for each, _ in taken.started:
                call = Call(each.key, each.body, tx.now + 60_000, 1, self.clock)
                with suppress(StopIteration):
                    self._destination(each.destination).send(call).send(None)
            return taken

        monkeypatch.setattr(dispatch, "take", sending_at_once)
        return careful_pass(self, *arguments, **options)

    async def only_record(self, sending, destination, limit):
        await send(self, sending, Silent(), limit)

    class Silent(Destination):
        async def send(self, call):
            return Outcome(Result.ACCEPTED)

    careful_pass = DeliveryLoop._pass
    monkeypatch.setattr(DeliveryLoop, "_pass", hasty_pass)
    monkeypatch.setattr(DeliveryLoop, "_call", only_record)

    async def die_at_a_commit(world, random):
        """The part of a history that shows this fault, which a whole one meets only now and then."""
        node = await world.start()
        await world.clock.sleep_until(at("2026-07-01T09:00:29.9"))
        node.at_commit = lambda: world.clock.now() >= at("2026-07-01T09:00:30")
        await world.sleep("1s")
        node.kill()
        async with world.running():
            world.app.pause("plain"), world.app.pause("safe")
            await world.sleep("4m")
        return {}

    def finding(seed):
        (folder := tmp_path / str(seed)).mkdir()
        try:
            play(folder, f"sqlite:///{folder}/stipt.db", seed, die_at_a_commit)
        except AssertionError as error:
            return str(error)
        return ""

    assert any(finding(seed).startswith(("sent twice", "sent without a record")) for seed in range(10))
