"""Seeded histories of agents that ask, answer, withdraw and remind, while runners crash around them."""

import asyncio
from collections import Counter, defaultdict
from contextlib import suppress
from datetime import datetime
from random import Random

import pytest

from stipt.app.base import context_of
from stipt.errors import Conflict
from stipt.services.watches.service import WatchService
from stipt.timeline.instants import from_datetime
from tests.runner.test_histories import ENDINGS, HISTORIES
from tests.support.world import ANSWERS, World


class Fleet:
    """`agent` asks and `bob` answers. What they were told had worked is kept, to be judged by."""

    def __init__(self, world, random):
        self.world, self.random = world, random
        self.bob = WatchService(context_of(world.app), "bob", admin=False)
        self.members, self.promised, self.reminders, self.acts = {}, {}, [], []

    def make(self):
        random, app = self.random, self.world.app
        ids = [each.id for each in app.watches()]
        some = random.sample(ids, min(len(ids), 3))
        kinds = [{"ask": "inbox:bob", "question": "?"}] * 3 + [{"python": "tests.support.world:probe"}]
        kinds += [{kind: some, "cancel_rest": random.random() < 0.5} for kind in ("all_of", "any_of") if some]
        settings = random.choice(kinds) | {"parent": random.choice([None, None, *some[:1]])}
        if (parent := settings["parent"] and app.show(settings["parent"])) and (
            parent.ended_at or from_datetime(parent.expires_at) <= self.world.clock.now()
        ):
            return
        made = app.watch(
            requester="agent", name="it", expires_in=f"{random.choice([10, 20, 40])}s", **settings
        )
        self.members[made.id] = {kind: settings[kind] for kind in ("all_of", "any_of") if kind in settings}
        self.acts += [asyncio.create_task(self.race(made)) for _ in range(random.randrange(3))]

    async def race(self, watch):
        """Act on the very deadline, or near it."""
        await self.world.clock.sleep_until(
            from_datetime(watch.expires_at) + self.random.choice([-9000, -1, 0, 0, 0, 1, 3000])
        )
        for _ in range(self.random.randrange(20)):
            await asyncio.sleep(0)
        acts = [self.world.app.cancel] + [lambda id_: self.bob.resolve(id_, "yes"), self.bob.reject] * bool(
            watch.ask
        )
        with suppress(Conflict):
            state = self.random.choice(acts)(watch.id).state
            assert self.promised.setdefault(watch.id, state) == state

    def remind(self):
        when = self.random.choice(
            [{"delay": "10s"}, {"delay": "25s"}, {"cron": "*/20 * * * * *", "tz": "UTC"}]
        )
        self.reminders.append(self.world.app.remind("now", requester="clock", **when))


async def live(world, random):
    fleet, nodes = Fleet(world, random), []
    ANSWERS["it"] = lambda: random.choice([None] * 4 + ["found"])
    for _ in range(10):
        nodes = [node for node in nodes if not node.dead]
        match random.choice(["start", "kill", "doom", "doom", "remind"]) if nodes else "start":
            case "start" if len(nodes) < 2:
                nodes.append(await world.start())
            case "kill":
                random.choice(nodes).kill()
            case "doom":
                steps = iter(range(random.randrange(1, 20), -1, -1))
                random.choice(nodes).at_commit = lambda steps=steps: next(steps, 1) == 0
            case "remind":
                fleet.remind()
        for _ in range(random.randrange(3)):
            fleet.make()
        await world.clock.sleep_until((world.clock.now() // 10_000 + 1) * 10_000)
    for node in nodes:
        node.kill()
    async with world.running():
        await asyncio.gather(*fleet.acts)
        await world.sleep("2m")
    return fleet


def judge_watches(app, fleet):
    heard = {name: defaultdict(list) for name in ("agent", "bob")}
    for name, events in heard.items():
        for report in app.inbox(name):
            events[report.watch.id].append(report.event)
    watches = {watch.id: watch for watch in app.watches()}
    for watch in watches.values():
        assert [event for event in heard["agent"][watch.id] if event in ENDINGS] == [watch.state]
        assert fleet.promised.get(watch.id, watch.state) == watch.state
        if watch.ask:
            unanswered = watch.state in ("expired", "cancelled")
            assert heard["bob"][watch.id] == ["asked"] + ["withdrawn"] * unanswered
            assert ("late_answer" in heard["agent"][watch.id]) == (unanswered and watch.answer == "yes")
        assert not watch.parent or watch.ended_at <= watches[watch.parent].ended_at
        for kind, ids in fleet.members[watch.id].items():
            done = (all if kind == "all_of" else any)(watches[id_].state == "completed" for id_ in ids)
            if watch.state != "cancelled":
                assert done == (watch.answer is not None)


def judge_reminders(app, fleet):
    assert Counter(report.watch.id for report in app.inbox("clock")) == {it.id: 1 for it in fleet.reminders}
    for reminder in fleet.reminders:
        told = [event for event in app.history(reminder.id) if event.event == "reminded"]
        points = [datetime.fromisoformat(event.facts["scheduled_at"]) for event in told]
        assert points == sorted(set(points)), "twice"
        assert all(event.at >= point for event, point in zip(told, points, strict=True)), "early"
        assert len(points) == 1 or reminder.language == "cron"


def play(folder, database, seed):
    world = World(folder, database)

    @world.story("2026-07-01T09:00:00", beat="20s")
    async def _():
        fleet = await live(world, Random(seed))
        judge_watches(world.app, fleet)
        judge_reminders(world.app, fleet)


@pytest.mark.parametrize("seed", range(max(HISTORIES // 2, 1)))
def test_one_ending_and_both_sides_hear_the_same(tmp_path, seed):
    play(tmp_path, f"sqlite:///{tmp_path}/stipt.db", seed)


@pytest.mark.parametrize("seed", range(max(HISTORIES // 20, 1)))
def test_the_same_on_postgresql(tmp_path, postgres_url, seed):
    play(tmp_path, postgres_url, 10**6 + seed)
