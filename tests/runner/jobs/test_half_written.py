"""A config that is caught in the middle of being written."""

import shlex

import pytest

from stipt import App
from tests.support.cli import stipt
from tests.support.world import job

NINE = "2026-03-02T09:00:01"
KEPT = job("kept", "*/2 * * * * *")
TICK = job("tick", "*/2 * * * * *")


def missed_alerts(world):
    return [each.message["text"] for each in world.ops.arrivals if each.message["event"] == "missed"]


def test_the_points_of_a_job_that_is_back_within_moments_are_missed_and_alerted(world):
    @world.story(NINE, KEPT + TICK, beat="1s")
    async def _():
        async with world.running():
            await world.until("09:00:11")
            world.configure(KEPT)
            await world.sleep("6s")
            world.configure(KEPT + TICK)
            await world.until("09:00:31")
        assert (world.verdicts("kept"), world.verdicts("tick")) == (
            {"delivered": 15},
            {"delivered": 12, "missed": 3},
        )
        (text,) = missed_alerts(world)
        assert "missed 3 firings, from 2026-03-02T09:00:12+00:00 to 2026-03-02T09:00:16+00:00" in text
        assert world.problems() == ["missed", "stale_runner"]

        stipt(
            "prove",
            "--from",
            "2026-03-02",
            "--to",
            "2026-03-02T09:00:31",
            "-o",
            "proof.json",
            "--database",
            world.database,
        )
        assert "27 delivered, 3 missed" in stipt("verify", "proof.json").out
        world.app.backfill("tick", start="2026-03-02T09:00:12", end="2026-03-02T09:00:17")
        async with world.running():
            await world.sleep("1s")
        assert "missed" not in world.verdicts("tick")


def test_a_job_that_comes_back_after_five_minutes_was_removed_on_purpose(world):
    minutely = job("tick", "* * * * *")

    @world.story(NINE, minutely)
    async def _():
        async with world.running():
            world.configure()
            await world.sleep("301s")
            world.configure(minutely)
            await world.until("09:07:30")
        assert (world.verdicts(), missed_alerts(world)) == ({"delivered": 2}, [])


def test_a_runner_that_starts_on_a_half_written_file_alerts_what_that_cost(world):
    @world.story(NINE, KEPT + TICK, beat="1s")
    async def _():
        async with world.running():
            await world.until("09:00:05")
        await world.until("09:00:09")
        world.configure(KEPT)
        async with world.running():
            await world.until("09:00:13")
            world.configure(KEPT + TICK)
            await world.until("09:00:15")
        assert world.verdicts("tick") == {"delivered": 3, "missed": 4}
        assert "missed 4 firings" in missed_alerts(world)[0]


def test_a_paused_job_is_still_paused_when_it_is_back(world):
    @world.story(NINE, KEPT + TICK, beat="1s")
    async def _():
        async with world.running():
            world.app.pause("tick")
            world.configure(KEPT)
            await world.sleep("6s")
            world.configure(KEPT + TICK)
            await world.sleep("6s")
        assert (world.verdicts("tick"), missed_alerts(world)) == ({"skipped": 6}, [])


def test_firings_that_were_waiting_when_the_job_vanished_are_named_in_the_alert(world):
    world.out.takes = 25_000
    slow = job("tick", "*/10 * * * * *", 'catch_up = "all"')

    @world.story(NINE, slow, beat="1s")
    async def _():
        async with world.running():
            await world.until("09:00:31")
            world.configure()
            await world.sleep("2s")
            world.configure(slow)
            await world.sleep("5s")
        assert "missed 2 deliveries that were waiting" in missed_alerts(world)[0]


@pytest.mark.parametrize("content", ["", " \n", "\ufeff", "# The night's jobs\n", "\0" * 50, None], ids=repr)
def test_an_empty_or_missing_file_is_broken_and_removes_nothing(world, content):
    @world.story(NINE, TICK, beat="1s")
    async def _():
        path = world.folder / "stipt.toml"
        async with world.running():
            path.unlink() if content is None else path.write_text(content, encoding="utf-8")
            await world.sleep("6s")
            assert world.problems() == ["reload_failed"]
            world.configure(TICK)
            await world.sleep("4s")
            assert world.problems() == []
        assert (world.verdicts(), world.ops.field("event")) == ({"delivered": 5}, ["reload_failed"])


def test_the_line_that_the_alert_suggests_removes_every_job(world):
    @world.story(NINE, TICK, beat="1s")
    async def _():
        async with world.running():
            (world.folder / "stipt.toml").write_text("[jobs]\n")
            await world.sleep("5s")
        with App("stipt", database=world.database) as app:
            assert app.jobs() == []


def test_a_runner_that_starts_and_stops_on_a_blank_file_does_not_lose_points_in_silence(world):
    @world.story(NINE, TICK, beat="1s")
    async def _():
        async with world.running():
            await world.until("09:00:05")
        (world.folder / "stipt.toml").write_text("")
        async with world.running():
            await world.until("09:00:09")
        world.configure(TICK)
        async with world.running():
            await world.until("09:00:11")
        assert world.verdicts("tick") == {"delivered": 3, "missed": 2}


def test_the_backfill_that_status_suggests_runs_as_printed(world, monkeypatch):
    monkeypatch.setenv("STIPT_DATABASE", world.database)

    @world.story(NINE, job("tick", "*/2 * * * * *", 'lookback = "3s"'), beat="1s")
    async def _():
        async with world.running():
            await world.until("09:00:05")
        await world.until("09:00:21")
        async with world.running():
            await world.sleep("1s")
            (problem,) = world.app.status().problems
        assert "missed" in world.verdicts()
        assert stipt(*shlex.split(problem.text.split("`stipt ")[1].partition("`")[0])).code == 0
        assert "missed" not in world.verdicts()
