"""What a runner makes of the time in which none was running."""

import itertools

import pytest

from tests.support.world import ANSWERS, job

EVENING = "2026-07-01T20:00"


async def requests_by(world, receiver, *times):
    """How many have come by each of these times, at which one runner gives way to a new one."""
    counts = []
    for until in times:
        async with world.running():
            await world.until(until)
        counts.append(len(receiver.requests))
    return counts


@pytest.mark.parametrize(("back_at", "late"), [("20:09:59.500", False), ("20:10:00.500", True)])
def test_an_answer_is_late_if_no_runner_was_there_at_the_deadline_however_soon_one_comes(
    world, back_at, late
):
    @world.story(EVENING)
    async def _():
        watch = world.watch(expires_in="10m", every="1h")
        async with world.running():
            await world.sleep("1m")
        await world.until(back_at)
        ANSWERS["it"] = "there"
        async with world.running():
            await world.sleep("1m")
        found = world.app.show(watch)
        assert (found.state, found.looks, found.late) == ("completed", 2, late)


def test_a_restart_does_not_forget_how_the_checks_are_spread_over_the_time_left(world):
    @world.story(EVENING, beat="10m")
    async def _():
        changes, spent = itertools.count(), []
        ANSWERS["it"] = lambda: str(next(changes))
        watch = world.watch(every="5m", expires_in="135m", linger="0s", budget=8, check="exit 75")
        for until in ("20:18", "20:43", "20:53", "21:13", "21:33", "22:13", "22:18"):
            async with world.running():
                await world.until(until)
            spent.append(world.app.show(watch).budget_used)
        assert (spent, world.events()) == ([4, 4, 5, 5, 6, 7, 8], ["expired"])


def test_a_restart_does_not_forget_a_probe_s_retry_after(world, receiver):
    receiver.answer = (429, "", {"Retry-After": "1800"})

    @world.story(EVENING)
    async def _():
        world.watch(http=receiver.url, every="5m", expires_in="2h")
        assert await requests_by(world, receiver, "20:10", "20:29", "20:32") == [1, 1, 2]


def test_a_restart_does_not_forget_a_destination_s_retry_after(world, receiver):
    receiver.answer = (429, "", {"Retry-After": "1800"})
    hook = f'[destinations.hook]\nwebhook = "{receiver.url}"\n'

    @world.story(
        "2026-07-01T19:59", hook + job("report", "0 20 * * *", 'lookback = "2h"').replace("out", "hook")
    )
    async def _():
        assert await requests_by(world, receiver, "20:10", "20:29", "20:32") == [1, 1, 2]


def test_a_restart_at_the_new_year_does_not_fire_a_week_twice(world):
    @world.story("2026-12-31T08:00", job("weekly", "0 9 * * *", 'once_per = "week"'))
    async def _():
        for day in ("2026-12-31", "2027-01-01", "2027-01-04"):
            await world.until(f"{day}T08:59")
            async with world.running():
                await world.until("09:01")
        assert world.out.times == ["12-31T09:00", "01-04T09:00"]
