"""A night: wait for the bank's file until 06:00, load it, and have the report out by 07:30."""

import re

import pytest

from stipt.app.base import context_of
from stipt.errors import Conflict, StiptError
from stipt.rules.deliveries.delivery import Result
from stipt.rules.runners import Role
from stipt.runner.runner import Runner
from stipt.services.audits import verify
from tests.support.chains import FILE, LOAD, after, daily

EVE = "2027-05-04T04:00"
"""The Tuesday after a bank holiday."""
REPORT = after("load") + 'finish_by = "07:30"\n'


@pytest.fixture
def night(chains):
    return chains.jobs(load=LOAD + FILE, report=REPORT, takes="20m")


def test_on_time(world, chains, night):
    @world.story(EVE, night)
    async def _():
        async with world.running():
            await world.until("05:45:30")
            assert (chains.states("load"), chains.states("report")) == (["waiting"], ["waiting"])
            assert [each.text for each in world.app.status().waiting] == [
                "load is waiting for in/BANK_20270504*.csv until 06:00",
                "report is waiting for load",
            ]
            assert "report is waiting for load, which is waiting for in/BANK_" in chains.why(
                "report", "2027-05-04"
            )
            chains.drop("BANK_20270430.csv")
            paths = [chains.drop("BANK_20270504_a.csv"), chains.drop("BANK_20270504_b.csv")]
            await world.until("09:00")
            assert world.problems() == []
        assert (chains.starts("load"), chains.starts("report")) == (["05:47"], ["06:07"])
        load, report = chains["load"].arrivals[0].message, chains["report"].arrivals[0].message
        assert load["waited_for"] == {"id": world.app.watches()[0].id, "paths": paths}
        assert report["waited_for"] is None
        for message in (load, report):
            assert (message["date"], message["previous_at"]) == ("2027-05-04", "2027-04-30T05:00:00+00:00")
        assert chains.alerts() == [] and world.app.audit().ok
        assert "report waited for load, which waited for in/BANK_20270504*.csv until 05:47." in chains.why(
            "report", "2027-05-04"
        )
        assert world.app.inbox("load") == []


def test_the_file_is_late_and_the_alert_says_how_to_run_the_job_after_all(world, chains, night):
    @world.story(EVE, night)
    async def _():
        async with world.running():
            await world.until("06:30")
            assert (chains.states("load"), chains.states("report")) == (["expired"], ["waiting"])
            assert chains.alerts("expired") == [
                "Job load: its firing at 2027-05-04T05:00:00+00:00 expired: it waited in vain for "
                "in/BANK_20270504*.csv until 06:00. That holds up report."
            ]
            path = chains.drop("BANK_20270504.csv")
            await world.until("06:55")
            assert chains.starts("load") == []
            (key,) = re.findall(r"`stipt resend (\w+)`", chains.alerts("late_answer")[0])
            assert world.app.resend(key).state == "waiting"
            await world.until("09:00")
            assert world.problems() == []
        assert chains["load"].field("waited_for")[0]["paths"] == [path]
        assert chains.states("report") == ["delivered"]
        assert [event for event, _ in chains.alerts()] == ["expired", "late_answer", "late"]
        assert "load, which waited in vain for in/BANK_" in chains.why("report", "2027-05-04")


def test_the_file_never_comes(world, chains, night):
    @world.story(EVE, night)
    async def _():
        async with world.running():
            await world.until("07:31")
            assert world.problems() == ["expired", "late"]
            await world.until("2027-05-05T05:00:01")
        assert chains.alerts() == [("expired", "load"), ("late", "report"), ("expired", "report")]
        assert chains.alerted_at("late") == ["07:30"]
        assert "for load, which waited in vain for in/BANK_20270504*.csv" in chains.alerts("expired")[1]
        assert chains.states("report") == ["expired", "waiting"] and chains.starts("report") == []


@pytest.mark.parametrize("mend", ["resend", "trigger"])
def test_the_load_fails_and_is_mended_after_half_past_seven(world, chains, night, mend):
    @world.story(EVE, night)
    async def _():
        chains.drop("BANK_20270504.csv")
        chains["load"].answer = Result.ERROR
        async with world.running():
            await world.until("08:00")
            assert chains.alerts() == [("failed", "load"), ("late", "report")]
            assert chains.alerts("failed")[0].endswith("That holds up report.")
            assert "is waiting for load, which failed (error)" in chains.why("report", "2027-05-04")
            chains["load"].answer = Result.ACCEPTED
            if mend == "resend":
                world.app.resend(chains.last("load").key)
            else:
                world.app.trigger("load", at="2027-05-04")
            await world.until("10:00")
            assert world.problems() == []
        assert len(chains.alerts()) == 2 and chains.starts("report") == ["08:21"]
        first, second = (each.message for each in chains["load"].arrivals)
        assert (first == second) == (mend == "resend") and second["date"] == "2027-05-04"
        world.app.prove(proof := world.folder / "proof.json", start="2027-05-04", end="2027-05-05")
        verified, planned = verify(proof), world.app.audit("load").rows[0]
        assert (planned.verdict, planned.reason) == {
            "resend": ("delivered", None),
            "trigger": ("failed", f"made good by {second['key']}, which was triggered by hand"),
        }[mend]
        said = "Job load was then run by hand, with success, for 1 such point."
        assert (said in verified.notes) == (mend == "trigger")
        assert verified.checked[1] == (
            "It covers load, report, from 2027-05-04T00:00:00+00:00 to 2027-05-05T00:00:00+00:00."
        )
        audit = world.app.audit("report")
        assert (audit.ok, audit.late, [(row.verdict, row.late) for row in audit.rows]) == (
            False,
            1,
            [("delivered", True)],
        )
        assert "load, which failed (error); then load was run again by hand" in chains.why(
            "report", "2027-05-04"
        )


def test_the_runner_is_down_from_four_to_eight(world, chains, night):
    @world.story("2027-05-04T03:00", night)
    async def _():
        async with world.running():
            await world.until("04:00")
        await world.until("08:00")
        async with world.running():
            await world.until("08:40:30")
            assert chains.states("load") == ["waiting"], "it gets its hour anew"
            chains.drop("BANK_20270504.csv")
            await world.until("10:00")
        assert (chains.starts("load"), chains.starts("report")) == (["08:42"], ["09:02"])
        assert chains["report"].field("recovered") == [True]
        assert chains.alerts() == [("late", "report")] and chains.alerted_at("late") == ["08:00"]


def test_a_runner_that_was_down_at_the_deadline_takes_the_file_that_it_finds(world, chains, night):
    @world.story(EVE, night)
    async def _():
        async with world.running():
            await world.until("05:30")
        chains.drop("BANK_20270504.csv")
        await world.until("06:30")
        async with world.running():
            await world.until("08:00")
        assert (chains.starts("load"), chains.starts("report")) == (["06:30"], ["06:50"])


@pytest.mark.parametrize("stays", [True, False])
def test_downtime_in_mid_wait_does_not_cost_the_steps_behind(world, chains, stays):
    @world.story(EVE, chains.jobs(load=LOAD + FILE, report=after("load") + 'wait_until = "07:00"'))
    async def _():
        async with world.running():
            await world.until("05:10")
        chains.drop("BANK_20270504.csv")
        await world.until("08:00")
        if stays:
            async with world.running():
                await world.until("09:00")
        else:
            await Runner(context_of(world.open()), Role.ONCE).once()
        assert chains.states("report") == ["delivered"] and (chains.alerts() == []) == stays


def test_a_past_day_is_run_again(world, chains, night):
    @world.story(EVE, night)
    async def _():
        chains.drop("BANK_20270504.csv"), chains.drop("BANK_20270505.csv")
        async with world.running():
            await world.until("05:10")
            with pytest.raises(Conflict, match="is still sending"):
                world.app.trigger("load", at="2027-05-04")
            await world.until("2027-05-05T12:00")
            for when, refusal in (("2027-05-03", "has no point on"), ("2027-05-06", "has not come yet")):
                with pytest.raises(StiptError, match=refusal):
                    world.app.trigger("load", at=when)
            world.app.trigger("load", at="2027-05-04")
            await world.until("14:00")
            assert len(chains.starts("report")) == 2, "nobody asked for it"
            made = world.app.trigger("load", at="2027-05-04T05:00", downstream=True)
            assert [(each.job, each.state) for each in made] == [("load", "waiting"), ("report", "waiting")]
            await world.until("16:00")
        assert chains.starts("load")[2:] == ["12:01", "14:01"] and chains.starts("report")[2:] == ["14:21"]
        assert chains["report"].field("date") == ["2027-05-04", "2027-05-05", "2027-05-04"]
        assert len(set(chains["load"].field("key"))) == 4
        assert chains.alerts() == [] and world.app.audit().ok


def test_the_hint_of_an_old_alert_does_not_run_a_point_that_has_been_made_good(world, chains, night):
    @world.story(EVE, night)
    async def _():
        async with world.running():
            await world.until("06:30")
            (expired,) = world.app.logs("load")
            chains.drop("BANK_20270504.csv")
            world.app.trigger("load", at="2027-05-04")
            await world.until("09:00")
            for control in (world.app.resend, world.app.release):
                with pytest.raises(Conflict, match=r"has been fired again as f_\w+, which is delivered"):
                    control(expired.key)


def test_a_paused_step_skips_what_waits_behind_it(world, chains):
    @world.story(EVE, chains.jobs(load=LOAD + FILE, report=REPORT, mail=after("report")))
    async def _():
        async with world.running():
            await world.until("05:30")
            world.app.pause("load")
            await world.until("2027-05-05T08:00")
            assert world.problems() == []
        assert chains.states("report") == chains.states("mail") == ["skipped"] * 2
        assert chains.last("mail").detail == (
            "waited for report, which waited for load, which was paused: a pause skips what waits behind it"
        )
        assert [each.state for each in world.app.watches()] == ["cancelled"]
        assert chains.alerts() == [] and world.app.audit().ok


def test_a_chain_that_is_edited_in_mid_night_keeps_tonight_as_it_was(world, chains, night):
    edited = chains.jobs(
        load=LOAD + FILE.replace("BANK_", "NEW_"), check=after("load"), report=after("check"), takes="20m"
    )

    @world.story(EVE, night)
    async def _():
        async with world.running():
            await world.until("05:20:30")
            world.configure(edited)
            await world.until("05:30:30")
            chains.drop("BANK_20270504.csv"), chains.drop("NEW_20270505.csv")
            await world.until("2027-05-05T08:00")
        assert chains.starts("load") == ["05:32", "05:01"]
        assert chains.starts("check") == ["05:21"]
        assert chains.starts("report") == ["05:52", "05:41"]
        assert chains.alerts() == [] and world.app.audit().ok


def test_a_step_that_is_removed_in_mid_night_does_not_strand_the_next_in_silence(world, chains, night):
    @world.story(EVE, night)
    async def _():
        async with world.running():
            await world.until("05:20")
            world.configure(chains.jobs(report=LOAD))
            await world.until("05:25")
        assert chains.alerts() == [("expired", "report")]
        assert "load, which was skipped (the job was removed)" in chains.alerts("expired")[0]


def test_a_diamond(world, chains):
    config = chains.jobs(
        top=daily("05:00"), left=after("top"), right=after("top"), end=after("left", "right")
    )
    chains["right"].takes *= 30

    @world.story(EVE, config)
    async def _():
        async with world.running(), world.running():
            await world.until("09:00")
            world.app.trigger("top", at="2027-05-04", downstream=True)
            await world.until("11:00")
        assert chains.starts("left") == chains.starts("right") == ["05:01", "09:01"]
        assert chains.starts("end") == ["05:31", "09:31"]
        assert "end waited for right, which waited for top" in chains.why("end", "2027-05-04")


@pytest.mark.parametrize(
    ("eve", "gives_up_at", "late_at"),
    [("2027-03-27T23:00", "01:00", "02:00"), ("2027-10-30T22:00", "00:30", "03:00")],
)
def test_a_night_on_which_the_clocks_change(world, chains, eve, gives_up_at, late_at):
    load = daily("00:30", "Europe/London") + FILE.replace("06:00", "01:30")

    @world.story(eve, chains.jobs(load=load, report=after("load") + 'finish_by = "03:00"'))
    async def _():
        async with world.running():
            await world.sleep("6h")
        assert (chains.alerted_at("expired"), chains.alerted_at("late")) == ([gives_up_at], [late_at])


def test_a_summer_point_that_is_run_in_winter_is_told_of_in_winter_time(world, chains):
    @world.story("2027-12-01T12:00", chains.jobs(load=daily("05:00", "Europe/London")))
    async def _():
        world.app.trigger("load", at="2027-07-01")
        await world.run_once()
        for (told,) in (world.app.logs("load"), world.app.why("load", "2027-07-01").deliveries):
            times = (told.scheduled_at, told.started_at, told.events[0].at)
            assert [f"{each:%H:%M%z}" for each in times] == ["05:00+0100", "12:00+0000", "12:00+0000"]
