"""Seeded histories of chains, under crashes, edits, pauses, failing steps and an operator who mends them.

For many more: STIPT_TEST_HISTORIES=2000 uv run pytest -n auto tests/runner/gates/test_histories.py
"""

import asyncio
import os
from collections import Counter
from contextlib import suppress
from random import Random

import pytest

from stipt.errors import Conflict
from stipt.rules.deliveries.delivery import Result
from stipt.rules.jobs import gate
from stipt.timeline.instants import from_datetime
from tests.support.chains import Chains, after
from tests.support.world import ANSWERS, World, at

pytestmark = pytest.mark.slow

HISTORIES = int(os.environ.get("STIPT_TEST_HISTORIES", "8")) // 2
RESULTS = [Result.ACCEPTED] * 9 + [Result.NOT_TAKEN, Result.ERROR, Result.UNKNOWN]
AFTER = {"top": (), "left": ("top",), "right": ("top",), "end": ("left", "right")}
PROBE = "tests.support.world:probe"
MINUTELY = 'cron = "* * * * *"\ntz = "UTC"\n'


def config(chains, random):
    def settings():
        wait, overlap = random.choice([20, 45, 100]), random.choice(["queue", "allow"])
        return f'wait_until = "{wait}s"\nlookback = "2m"\ncatch_up = "all"\noverlap = "{overlap}"\n'

    jobs = {name: after(*awaited) + settings() for name, awaited in AFTER.items()}
    jobs["top"] += MINUTELY + f'wait_for = {{ python = "{PROBE}", every = "7s", linger = "30s" }}'
    jobs["end"] += 'finish_by = "50s"'
    return chains.jobs(**jobs)


async def live(world, chains, random):
    """Gives how often somebody asked for each point of each job again."""
    nodes, asked = [], Counter()

    def crash_some_time():
        steps = iter(range(random.randrange(1, 40), -1, -1))
        return lambda: next(steps, 1) == 0

    for _ in range(12):
        nodes = [node for node in nodes if not node.dead]
        acts = ["start", "start", "kill", "doom", "doom", "edit", "pause", "mend", "mend", "again"]
        match random.choice(acts) if nodes else "start":
            case "start" if len(nodes) < 3:
                nodes.append(await world.start())
            case "kill":
                for _ in range(random.randrange(60)):
                    await asyncio.sleep(0)
                random.choice(nodes).kill()
            case "doom":
                random.choice(nodes).at_commit = crash_some_time()
            case "edit":
                world.configure(config(chains, random))
            case "pause":
                random.choice([world.app.pause, world.app.resume, world.app.resume])("left")
            case "mend":
                for each in world.app.logs(random.choice([*AFTER])):
                    if each.state in ("failed", "unknown"):
                        with suppress(Conflict):  # A trigger has made it good.
                            world.app.resend(each.key)
                            asked[each.job, each.scheduled_at] += 1
            case "again":
                with suppress(Conflict, IndexError):
                    point = random.choice(world.app.logs("top")).scheduled_at
                    made = world.app.trigger("top", at=point, downstream=random.random() < 0.5)
                    asked.update((each.job, each.scheduled_at) for each in made)
        await world.clock.sleep_until((world.clock.now() // 20_000 + random.randrange(1, 3)) * 20_000)
    for node in nodes:
        node.kill()
    for box in world.boxes.values():
        box.answer = Result.ACCEPTED
    async with world.running():
        await world.sleep("30s")
        world.app.pause("top")
        await world.sleep("5m")
        for job in AFTER:
            world.app.pause(job)
    return asked


def judge(world, chains, asked):
    audit = world.app.audit()
    assert not {"unplanned", "waiting", "pending", "sending"} & audit.summary.keys()
    planned = Counter((row.job, row.scheduled_at) for row in audit.rows if row.verdict != "manual")
    assert set(planned.values()) <= {1}, "a point has one verdict"
    logs = {job: world.app.logs(job, limit=1000) for job in AFTER}
    successes = [
        (job, each.scheduled_at, from_datetime(call.finished_at))
        for job in AFTER
        for each in logs[job]
        for call in each.calls
        if call.outcome == "delivered"
    ]
    for job, awaited in AFTER.items():
        runs = Counter(at(each.message["scheduled_at"]) for each in chains[job].arrivals)
        again = {from_datetime(point): count for (name, point), count in asked.items() if name == job}
        assert all(count <= 1 + again.get(point, 0) for point, count in runs.items()), "run twice unasked"
        for arrival in chains[job].arrivals:
            point = at(arrival.message["scheduled_at"])
            done = {name for name, its, end in successes if from_datetime(its) == point and end <= arrival.at}
            assert done >= set(awaited), "started too early"
    assert all(each.message["waited_for"] for each in chains["top"].arrivals)
    alerts = " ".join(each.message["text"] for each in world.ops.arrivals)
    for row in audit.rows:
        assert row.verdict not in ("failed", "expired", "unknown", "missed") or row.job in alerts, row
        assert not (row.late and row.key) or "end is late" in alerts, row
    assert not world.app.watches(state="waiting") and not world.app.status().waiting


def play(folder, database, seed):
    random, chains = Random(seed), Chains(world := World(folder, database))
    world.hears_at_once, world.ops.idempotent = False, True
    text = config(chains, random)
    for job in AFTER:
        chains[job].answer, chains[job].takes = (
            lambda: random.choice(RESULTS),
            random.choice([0, 300, 17_000]),
        )
    ANSWERS[PROBE] = lambda: random.choice([None, None, "there", OSError("no")])

    @world.story("2026-07-01T09:00:50", text, beat="10s")
    async def _():
        judge(world, chains, await live(world, chains, random))
        world.app.prune(f"{random.randrange(1, 600)}s")


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_no_step_too_early_or_twice_and_no_chain_stops_in_silence(tmp_path, seed):
    play(tmp_path, f"sqlite:///{tmp_path}/stipt.db", seed)


@pytest.mark.parametrize("seed", range(max(HISTORIES // 10, 1)))
def test_the_same_on_postgresql(tmp_path, postgres_url, seed):
    play(tmp_path, postgres_url, 10**6 + seed)


def test_the_histories_catch_a_gate_that_waits_for_only_one_of_two(tmp_path, monkeypatch):
    worst_of = gate.worst_of
    monkeypatch.setattr(gate, "worst_of", lambda awaited: worst_of(awaited[:1]))

    def finding(seed):
        (folder := tmp_path / str(seed)).mkdir()
        try:
            play(folder, f"sqlite:///{folder}/stipt.db", seed)
        except AssertionError as error:
            return str(error)
        return ""

    assert any(finding(seed).startswith("started too early") for seed in range(10))
