"""`finish_by` and `retry`."""

import pytest

from stipt.rules.deliveries.delivery import Result
from stipt.timeline.durations import MINUTE
from tests.support.chains import FILE, after, daily

EVE = "2027-05-04T04:00"
RETRY = daily("05:00") + 'retry = { attempts = 3, delay = "5m" }\n'


def test_at_risk_comes_when_the_usual_durations_no_longer_fit(world, chains):
    load = daily("05:00") + FILE.replace("06:00", "07:00")
    config = chains.jobs(load=load, report=after("load") + 'finish_by = "07:30"', takes="55m")

    @world.story("2027-05-03T04:00", config)
    async def _():
        chains.drop("BANK_20270503.csv")
        async with world.running():
            await world.until("2027-05-04T05:50")
            assert world.problems() == ["at_risk"]
        assert chains.alerted_at("at_risk") == ["05:40"]
        assert chains.alerts("at_risk")[0].startswith(
            "report is at risk for 07:30: load has not started, and the two usually take 1h50m."
        )


def test_at_risk_does_not_wait_for_the_jobs_own_point(world, chains):
    report = daily("07:00") + after("load") + 'finish_by = "08:00"'

    @world.story(
        "2027-05-03T04:00",
        chains.jobs(load=daily("05:00") + FILE.replace("06:00", "07:00"), report=report, takes="50m"),
    )
    async def _():
        chains.drop("BANK_20270503.csv")
        async with world.running(), world.running():
            await world.until("2027-05-04T07:45")
        assert chains.alerted_at("at_risk") == ["06:20"]


def test_a_run_that_goes_on_past_finish_by_is_late_at_that_instant_and_is_not_stopped(world, chains):
    @world.story(EVE, chains.jobs(a=daily("05:00") + 'finish_by = "45m"', takes="13h"))
    async def _():
        async with world.running():
            await world.until("06:00")
            assert world.problems() == ["late"]
            assert [(row.verdict, row.late) for row in world.app.audit().rows] == [("sending", True)]
            await world.until("19:00")
            assert world.problems() == []
        assert chains.alerts("late") == [
            "a is late: its firing at 2027-05-04T05:00:00+00:00 had to be done by 05:45, and is running."
        ]
        assert chains.alerted_at("late") == ["05:45"] and chains.states("a") == ["delivered"]
        assert not world.app.audit().ok


def test_what_was_done_in_time_is_not_made_late_by_a_resend(world, chains):
    @world.story(EVE, chains.jobs(a=daily("05:00") + 'finish_by = "45m"'))
    async def _():
        async with world.running():
            await world.until("09:00")
            world.app.resend(chains.last("a").key)
            await world.until("10:00")
        assert world.app.audit().ok and chains.alerts() == []


def test_a_trigger_that_mends_a_point_in_time_keeps_it_from_being_late(world, chains):
    @world.story(EVE, chains.jobs(a=daily("05:00") + 'finish_by = "45m"'))
    async def _():
        chains["a"].answer = Result.ERROR
        async with world.running():
            await world.until("05:20")
            chains["a"].answer = Result.ACCEPTED
            world.app.trigger("a", at="2027-05-04")
            await world.until("10:00")
        assert chains.alerts() == [("failed", "a")] and world.app.audit().late == 0


def test_a_missed_point_is_late_in_the_audit(world, chains):
    @world.story(EVE, chains.jobs(a=daily("05:00") + 'finish_by = "45m"'))
    async def _():
        async with world.running():
            pass
        for time, late in (("05:30", False), ("06:00", True)):
            await world.until(time)
            assert [(row.verdict, row.late) for row in world.app.audit().rows] == [("missed", late)]


def test_a_measured_finish_by_follows_the_jobs_own_durations(world, chains):
    @world.story(EVE, chains.jobs(a=daily("05:00") + 'finish_by = "measured"', takes="10m"))
    async def _():
        async with world.running():
            await world.until("2027-05-07T04:00")
            chains["a"].takes = 120 * MINUTE
            await world.until("09:00")
        assert world.app.logs("a")[-1].finish_by is None, "there was nothing to go by"
        assert chains.alerted_at("late") == ["05:30"]


def test_a_failure_is_retried_and_only_the_last_is_alerted(world, chains):
    @world.story(EVE, chains.jobs(a=RETRY, b=after("a")))
    async def _():
        chains["a"].answer = Result.ERROR
        async with world.running():
            await world.until("05:10")
            assert world.problems() == [] and chains.alerts() == []
            await world.until("06:00")
            assert chains.starts("a") == ["05:00", "05:06", "05:12"] and chains.alerts() == [("failed", "a")]
            answers = iter([Result.ERROR, Result.ERROR, Result.ACCEPTED])
            chains["a"].answer = lambda: next(answers)
            world.app.resend(chains.last("a").key)
            await world.until("07:00")
        assert chains.starts("a")[3:] == ["06:00", "06:06", "06:12"] and chains.starts("b") == ["06:13"]
        assert len({str(each.message) for each in chains["a"].arrivals}) == 1


def test_retry_is_no_licence_to_repeat_an_unknown_call(world, chains):
    @world.story(EVE, chains.jobs(a=RETRY))
    async def _():
        chains["a"].answer = Result.UNKNOWN
        async with world.running():
            await world.until("06:00")
        assert (chains.starts("a"), chains.states("a")) == (["05:00"], ["unknown"])


@pytest.mark.parametrize("cause", ["pause", "downtime"])
def test_a_retry_that_is_not_made_leaves_a_failure_and_not_a_doubt(world, chains, cause):
    @world.story(EVE, chains.jobs(a=RETRY + 'lookback = "1h"\ntimeout = "1h"'), beat="5m")
    async def _():
        chains["a"].answer = Result.ERROR
        async with world.running():
            await world.until("05:03")
        if cause == "pause":
            world.app.pause("a")
        else:
            await world.until("08:00")
        async with world.running():
            await world.sleep("30m")
        assert (chains.starts("a"), chains.states("a")) == (["05:00"], ["failed"])
        assert chains.alerts() == [("failed", "a")]
