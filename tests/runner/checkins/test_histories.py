"""Seeded histories of pings, to runners that crash at any commit.

For many more: STIPT_TEST_HISTORIES=2000 uv run pytest -n auto tests/runner/checkins/test_histories.py
"""

import os
from collections import Counter
from contextlib import suppress
from random import Random
from uuid import UUID

import pytest

from stipt.app.base import context_of
from stipt.app.pings import Pings
from stipt.errors import LedgerUnavailable
from tests.support.world import World

pytestmark = pytest.mark.slow

HISTORIES = int(os.environ.get("STIPT_TEST_HISTORIES", "8")) // 4
JOBS = ("a", "b")
CONFIG = "".join(
    f'[jobs.{job}]\ncron = "* * * * *"\ntz = "UTC"\ncheckin = true\nfinish_by = "30s"\nlookback = "2m"\n'
    'timeout = "2m"\n'
    for job in JOBS
)


async def live(world, random):
    """Gives the key and the exit code of each ending that was acknowledged."""
    nodes, started, acknowledged = [await world.start()], [], []

    def crash_some_time():
        steps = iter(range(random.randrange(1, 12), -1, -1))
        return lambda: next(steps, 1) == 0

    async def send(job, action, rid):
        with suppress(LedgerUnavailable):
            heard = await Pings(context_of(random.choice(nodes).app)).take(job, action, "key", rid, "", False)
            if action != "start" and not (rid and (heard.key, int(action)) in acknowledged):
                acknowledged.append((heard.key, int(action)))

    for code in range(1, 40):
        nodes = [node for node in nodes if not node.dead]
        match random.choice(["up", "kill", "doom", *["start", "end"] * 4]) if nodes else "up":
            case "up" if len(nodes) < 3:
                nodes.append(await world.start())
            case "kill":
                random.choice(nodes).kill()
            case "doom":
                random.choice(nodes).at_commit = crash_some_time()
            case "start":
                started.append((random.choice(JOBS), random.choice([None, str(UUID(int=code))])))
                await send(started[-1][0], "start", started[-1][1])
            case "end":
                job, rid = (
                    started.pop(random.randrange(len(started))) if started else (random.choice(JOBS), None)
                )
                await send(job, str(random.choice([0, code])), rid)
        await world.sleep(f"{random.choice([1, 5, 20, 45])}s")
    for node in nodes:
        node.kill()
    async with world.running():
        await world.sleep("30s")
        for job in JOBS:
            world.app.pause(job)
        await world.sleep("4m")
    return acknowledged


def play(folder, database, seed):
    world = World(folder, database)
    world.ops.idempotent = True

    @world.story("2026-07-01T09:00:50", CONFIG, beat="10s")
    async def _():
        acknowledged = await live(world, Random(seed))
        logs = [each for job in JOBS for each in world.app.logs(job, limit=1000)]
        recorded = Counter((each.key, call.exit_code) for each in logs for call in each.calls)
        assert not Counter(acknowledged) - recorded, "a ping that was acknowledged is lost"
        audit = world.app.audit()
        assert not {"tampered", "waiting", "pending", "sending"} & audit.summary.keys()
        unplanned = {each.key for each in logs if each.origin == "unplanned"}
        assert {row.key for row in audit.rows if row.verdict == "unplanned"} == unplanned
        planned = Counter((row.job, row.scheduled_at) for row in audit.rows if row.key not in unplanned)
        assert set(planned.values()) == {1}, "a point has one verdict"
        alerted = {(each.message["event"], each.message["job"]) for each in world.ops.arrivals}
        assert {
            (row.verdict, row.job) for row in audit.rows if row.verdict not in ("delivered", "skipped")
        } <= alerted
        world.app.prune("3m")


@pytest.mark.parametrize("seed", range(HISTORIES))
def test_a_ping_that_was_acknowledged_is_never_lost_and_each_point_has_one_verdict(tmp_path, seed):
    play(tmp_path, f"sqlite:///{tmp_path}/stipt.db", seed)


@pytest.mark.parametrize("seed", range(max(HISTORIES // 10, 1)))
def test_the_same_on_postgresql(tmp_path, postgres_url, seed):
    play(tmp_path, postgres_url, 10**6 + seed)
