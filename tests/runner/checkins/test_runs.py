"""A backup that something else runs at 02:30 on business days. Monday 3 May 2027 is a bank holiday."""

from uuid import UUID

import pytest

from stipt.errors import Conflict, NotFound
from stipt.services.audits import verify
from tests.support.chains import after

BACKUP = """
[jobs.backup]
cron = "30 2 * * *"
tz = "UTC"
calendar = "holidays:GB-ENG?through=2099"
checkin = true
finish_by = "45m"
"""
EVE = "2027-05-04T01:00"
FIRST, SECOND = str(UUID(int=1)), str(UUID(int=2))


def rows(world):
    return [(row.verdict, row.late) for row in world.app.audit("backup").rows]


async def ping(world, when, **what):
    await world.until(when)
    return world.app.checkin("backup", **what)


def test_a_run_on_time_is_delivered_with_its_duration_and_nothing_is_alerted(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await ping(world, "02:30:01", start=True)
            assert chains.states("backup") == ["sending"]
            run = await ping(world, "02:50", exit_code=0, output="12 GB")
            await world.until("12:00")
            assert world.problems() == []
        (call,) = run.calls
        assert (run.destination, run.output, (call.finished_at - call.started_at).seconds) == (
            "backup",
            "12 GB",
            1199,
        )
        assert rows(world) == [("delivered", False)] and chains.alerts() == []


def test_a_bank_holiday_raises_no_alert_but_a_run_on_it_is_unplanned(world, chains):
    @world.story("2027-04-30T02:00", BACKUP)
    async def _():
        async with world.running():
            await ping(world, "02:40")
            await world.until("2027-05-03T12:00")
            assert chains.alerts() == [] and world.app.audit().ok
            await ping(world, "12:30"), await ping(world, "12:40")
            await ping(world, "2027-05-04T02:40")
            await world.until("04:00")
        assert [verdict for verdict, _ in rows(world)] == ["delivered", "unplanned", "unplanned", "delivered"]
        (alert,) = chains.alerts("unplanned")
        assert "its latest point, 2027-04-30T02:30:00+00:00, lies more than 1d back" in alert
        assert "is no business day" in world.app.why("backup", "2027-05-03").revisions[0].story[0]


def test_no_word_is_missed_at_finish_by_and_a_late_success_mends_it(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await world.until("03:14")
            assert chains.states("backup") == ["waiting"] and world.problems() == []
            await world.until("04:00")
            assert chains.alerts() == [("missed", "backup")] and chains.alerted_at("missed") == ["03:15"]
            assert "no word came by 03:15" in chains.alerts("missed")[0]
            assert rows(world) == [("missed", True)] and "missed" in world.problems()
            await ping(world, "05:00")
            await world.until("06:00")
            assert "missed" not in world.problems()
        assert rows(world) == [("delivered", True)] and len(chains.alerts()) == 1


def test_a_run_that_starts_and_never_ends_is_late_and_then_unknown(world, chains):
    @world.story(EVE, BACKUP + 'timeout = "3h"')
    async def _():
        async with world.running():
            await ping(world, "02:31", start=True)
            await world.until("04:00")
            assert chains.alerts() == [("late", "backup")] and rows(world) == [("sending", True)]
            await world.until("08:00")
            assert "started and never ended" in chains.alerts("unknown")[0]
        assert rows(world) == [("unknown", True)]


def test_a_failure_keeps_its_output_and_a_second_run_is_of_the_same_point(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            failed = await ping(world, "02:35", exit_code=2, output="disk full")
            assert (failed.state, failed.exit_code, failed.output) == ("failed", 2, "disk full")
            mended = await ping(world, "02:45")
            await world.until("04:00")
        assert mended.key == failed.key and [call.outcome for call in mended.calls] == ["failed", "delivered"]
        assert chains.alerts() == [("failed", "backup")] and "exit code 2" in chains.alerts("failed")[0]
        assert rows(world) == [("delivered", False)]


@pytest.mark.parametrize(
    ("rids", "states"), [((FIRST, SECOND), ["delivered", "failed"]), ((None, None), ["failed", "delivered"])]
)
def test_of_two_runs_that_overlap_an_ending_closes_that_of_its_rid_or_else_the_oldest(
    world, chains, rids, states
):
    @world.story(EVE, BACKUP.replace("30 2 ", "30,40 2 "))
    async def _():
        async with world.running():
            await ping(world, "02:30:01", start=True, rid=rids[0])
            await ping(world, "02:40:01", start=True, rid=rids[1])
            await ping(world, "02:45", fail=True, rid=rids[1])
            await ping(world, "02:50", rid=rids[0])
        assert chains.states("backup") == states


def test_a_second_run_beside_an_open_one_is_unplanned_and_a_repeated_ping_is_nothing(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            for rid in (FIRST, FIRST, SECOND):
                await ping(world, "02:31", start=True, rid=rid)
            for rid in (SECOND, FIRST, FIRST):
                await ping(world, "02:40", rid=rid)
        assert rows(world) == [("delivered", False), ("unplanned", False)]
        assert [len(each.calls) for each in world.app.logs("backup")] == [1, 1]


@pytest.mark.parametrize(
    ("start", "verdicts"), [("02:29", ["delivered"]), ("02:24", ["unplanned", "missed"])]
)
def test_a_clock_that_is_a_minute_fast_is_allowed_for_and_one_of_six_is_not(world, chains, start, verdicts):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await ping(world, start, start=True)
            await world.sleep("20s")
            world.app.checkin("backup")
            await world.until("04:00")
        assert [verdict for verdict, _ in rows(world)] == verdicts


@pytest.mark.parametrize("down", ["02:00", "02:40"])
def test_where_no_runner_was_up_to_hear_the_alert_does_not_blame_the_job(world, chains, down):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await world.until(down)
        await world.until("03:00")
        async with world.running():
            await world.until("04:00")
        (alert,) = chains.alerts("missed")
        assert "no runner was up to hear" in alert and "no word came" not in alert


def test_a_check_in_that_is_written_while_no_runner_is_up_counts(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await world.until("02:00")
        await ping(world, "02:40")
        await world.until("2027-05-05T02:00")
        async with world.running():
            await world.sleep("10m")
        assert rows(world) == [("delivered", False)] and chains.alerts() == []


def test_a_paused_job_owes_no_word_and_its_pings_are_only_noted(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            world.app.pause("backup")
            assert await ping(world, "02:40", fail=True) is None
            await world.until("2027-05-05T12:00")
        assert chains.alerts() == [] and world.app.audit().ok
        assert "heard_while_paused" in [each.event for each in world.app.history("backup")]


def test_a_job_that_stops_checking_in_owes_no_word(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await world.until("02:40")
            world.configure(BACKUP.replace("checkin = true", 'to = ["out"]'))
            await world.until("04:00")
        assert chains.states("backup") == ["skipped"] and chains.alerts("missed") == []


def test_another_job_can_wait_for_it(world, chains):
    @world.story(EVE, BACKUP + chains.jobs(verify=after("backup")))
    async def _():
        async with world.running():
            await world.until("04:00")
            assert "That holds up verify" in chains.alerts("missed")[0]
            await ping(world, "04:10")
            await world.until("05:00")
        assert chains.starts("verify") == ["04:10"]


def test_a_measured_finish_by_follows_its_own_runs(world, chains):
    @world.story("2027-05-04T01:30", BACKUP.replace("30 2 ", "0 * ").replace('"45m"', '"measured"'))
    async def _():
        async with world.running():
            for hour in range(2, 14):
                await ping(world, f"{hour:02}:00:01", start=True)
                await ping(world, f"{hour:02}:02")
            await world.until("14:30")
        (when,) = chains.alerted_at("missed")
        assert "14:02" <= when < "14:30"


def test_stipt_cannot_run_it_and_no_other_job_checks_in(world, chains):
    @world.story(EVE, BACKUP + chains.jobs(verify=after("backup")))
    async def _():
        async with world.running():
            key = (await ping(world, "02:40", fail=True)).key
            for control, arguments in (
                (world.app.trigger, ["backup"]),
                (world.app.resend, [key]),
                (world.app.backfill, ["backup", "2027-04-01", "2027-05-01"]),
            ):
                with pytest.raises(Conflict, match="something else runs"):
                    control(*arguments)
            with pytest.raises(NotFound, match="no check-in job"):
                world.app.checkin("verify")


def test_its_proof_holds_whatever_became_of_its_runs(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await ping(world, "02:29", start=True), await ping(world, "02:40"), await ping(world, "09:00")
            await ping(world, "2027-05-06T02:40", fail=True)
            await world.until("2027-05-07T02:45")
        world.app.prove(world.folder / "proof.json", start="2027-05-01", end="2027-05-08")
        found = verify(world.folder / "proof.json")
        assert found.ok and found.summary == dict.fromkeys(
            ("delivered", "unplanned", "missed", "failed", "waiting"), 1
        )


def test_a_first_run_whose_point_came_before_the_job_is_not_told_as_a_backfill(world, chains):
    @world.story("2027-05-04T02:31", BACKUP)
    async def _():
        claim = world.app.checkin("backup").events[0]
        assert (claim.event, claim.detail) == ("claimed", "for 2027-05-04T02:30:00+00:00, to backup")
        assert world.app.audit("backup").ok and rows(world) == [("delivered", False)]


def test_its_proof_tells_of_a_run_that_was_delivered_but_late(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await ping(world, "02:30", start=True), await ping(world, "03:20")
        world.app.prove(world.folder / "proof.json", start="2027-05-04", end="2027-05-05")
        found = verify(world.folder / "proof.json")
        assert found.ok and found.summary == {"delivered": 1}
        assert found.notes == [
            "Job backup was not done by its `finish_by` for 1 point, at 2027-05-04T02:30:00+00:00."
        ]


def test_its_proof_names_the_job_that_failed(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            await ping(world, "02:30", fail=True)
        world.app.prove(world.folder / "proof.json", start="2027-05-04", end="2027-05-05")
        assert verify(world.folder / "proof.json").notes == [
            "Job backup has the verdict `failed` for 1 point, at 2027-05-04T02:30:00+00:00."
        ]


def test_the_alert_of_a_changed_plan_advises_no_backfill(world, chains):
    @world.story(EVE, BACKUP)
    async def _():
        async with world.running():
            world.configure(BACKUP.replace("30 2", "40 2"))
            await world.sleep("2m")
        (text,) = world.ops.field("text")
        assert "changes the past month" in text and "backfill" not in text
