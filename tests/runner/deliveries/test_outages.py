"""What a destination's trouble does to deliveries: its own, and those of other jobs."""

import itertools
import json

import pytest

from stipt.rules.deliveries.delivery import Result
from tests.support.world import at, job

NINE = "2026-03-02T09:00:01"


def test_jobs_whose_messages_are_rejected_cost_a_good_job_on_the_same_webhook_nothing(world, receiver):
    receiver.answer = lambda request: 200 if json.loads(request.body)["job"] == "good" else 400
    jobs = "".join(job(name, "*/5 * * * * *") for name in ("good", "a", "b", "c", "d"))
    config = f'[destinations.hook]\nwebhook = "{receiver.url}"\n' + jobs.replace('"out"', '"hook"')

    @world.story(NINE, config, beat="5s")
    async def _():
        async with world.running():
            await world.until("09:01:13")
        assert (world.verdicts("good"), world.verdicts("a")) == ({"delivered": 14}, {"failed": 14})
        assert "unhealthy" not in world.ops.field("event")


@pytest.mark.parametrize("idempotent", [False, True])
def test_no_repeat_of_a_call_that_was_not_taken_starts_after_lookback(world, idempotent):
    world.out.answer, world.out.idempotent = Result.NOT_TAKEN, idempotent

    @world.story(NINE, job("pay", "1 9 * * *", 'lookback = "20s"\ntimeout = "1h"'), beat="5s")
    async def _():
        async with world.running():
            await world.until("09:01:21")
            world.out.answer = Result.ACCEPTED
            await world.sleep("10m")
        assert len(world.out.calls) > 2 and max(world.out.calls) <= at("2026-03-02T09:01:20")
        assert world.verdicts() == {"expired": 1}


@pytest.mark.parametrize(("seconds", "within"), [(3, 30), (120, 200)])
def test_what_an_outage_held_up_arrives_soon_after_with_no_storm_while_it_lasts(world, seconds, within):
    due = at("2026-03-02T09:01")
    over = due + seconds * 1000
    world.out.answer = lambda: Result.ACCEPTED if world.clock.now() >= over else Result.NOT_TAKEN

    @world.story(NINE, "".join(job(f"j{n}", "1 9 * * *") for n in range(200)), beat="5s")
    async def _():
        async with world.running():
            await world.clock.sleep_until(due + within * 1000)
        assert world.verdicts() == {"delivered": 200}
        assert len([call for call in world.out.calls if due < call < over]) <= 5
        assert len([call for call in world.out.calls if call < over]) <= 200 + 5
        first = min(arrival.at for arrival in world.out.arrivals)
        assert len([arrival for arrival in world.out.arrivals if arrival.at < first + 1000]) <= 5


@pytest.mark.parametrize("fault", [503, 502])
def test_jobs_whose_messages_a_webhook_chokes_on_cost_a_good_job_only_the_first_cool_downs(
    world, receiver, fault
):
    receiver.answer = lambda request: 200 if json.loads(request.body)["job"] == "good" else fault
    jobs = "".join(job(name, "*/5 * * * * *") for name in ("a", "b", "good", "c", "d", "e"))
    config = f'[destinations.hook]\nwebhook = "{receiver.url}"\n' + jobs.replace('"out"', '"hook"')

    @world.story(NINE, config, beat="5s")
    async def _():
        async with world.running():
            await world.until("09:01:13")
        assert world.verdicts("good")["delivered"] >= 12
        assert "unhealthy" not in world.problems()


def test_an_outage_that_answers_with_errors_drains_soon_too(world):
    due = at("2026-03-02T09:01")
    world.out.idempotent = True
    world.out.answer = lambda: Result.ACCEPTED if world.clock.now() >= due + 3000 else Result.ERROR

    @world.story(NINE, "".join(job(f"j{n}", "1 9 * * *", 'timeout = "1h"') for n in range(200)), beat="5s")
    async def _():
        async with world.running():
            await world.clock.sleep_until(due + 30_000)
        assert world.verdicts() == {"delivered": 200}
        assert len([call for call in world.out.calls if call < due + 3000]) <= 200 + 20 + 5


def test_a_destination_that_fails_now_and_then_keeps_to_its_budget(world):
    due, answers = at("2026-03-02T09:01"), itertools.cycle([Result.ERROR, Result.ERROR, Result.ACCEPTED])
    world.out.idempotent, world.out.answer = True, lambda: next(answers)

    @world.story(NINE, "".join(job(f"j{n}", "1 9 * * *") for n in range(200)), beat="5s")
    async def _():
        async with world.running():
            await world.clock.sleep_until(due + 55_000)
        assert 200 < len(world.out.calls) <= 200 + 20 + 5
