"""`wait_for` with each kind of probe, and text that must stay text."""

import json
import os

import pytest
from sqlalchemy import text

from stipt import Schedule
from stipt.app.base import context_of
from tests.support.chains import after, daily
from tests.support.world import ANSWERS

EVE = "2027-05-04T04:59"
PROBE = "tests.support.world:probe"
ODD = "$(touch owned) `touch owned` '\" ;*[a] ${HOME} {date} é"


def waits(probe, until="5m"):
    return daily("05:00") + f'wait_for = {{ {probe} }}\nwait_until = "{until}"\n'


def labelled(world, probe):
    (world.folder / "days.json").write_text(json.dumps([{"date": "2027-05-04", "label": ODD}]))
    table = '[tables.days]\nsource = "file:days.json"\ncovering = "2027..2099"\n'
    return table, f'kairos = "days |> at(T05:00)"\ntz = "UTC"\nwait_for = {{ {probe} }}\n'


@pytest.mark.parametrize(
    "command",
    ["printf %s {label} >seen", 'printf %s "{label}" >seen', "printf %s '{label}' >seen", None],
)
def test_a_placeholder_never_reaches_a_shell_as_code(world, chains, command):
    command = command or ["sh", "-c", 'printf %s "$0" >seen', "{label}"]
    table, job = labelled(world, f"run = {json.dumps(command)}")

    @world.story(EVE, table + chains.jobs(a=job))
    async def _():
        async with world.running():
            await world.until("05:05")
        assert (world.folder / "seen").read_text() == ODD and not (world.folder / "owned").exists()


def test_a_label_in_a_pattern_matches_only_itself(world, chains):
    table, job = labelled(world, 'glob = "in/{label}*"')

    @world.story(EVE, table + chains.jobs(a=job))
    async def _():
        chains.drop(ODD.replace("*[a]", "xa"))
        path = chains.drop(f"{ODD}.csv")
        async with world.running():
            await world.until("05:05")
        assert chains["a"].field("waited_for")[0]["paths"] == [path]


@pytest.mark.parametrize("name", [f"{ODD}\n-x.csv", os.fsdecode(b"caf\xe9.csv")])
def test_a_files_name_reaches_the_command_as_it_is(world, chains, name):
    job = (
        "[jobs.a]\n"
        + waits('glob = "in/*.csv"')
        + """run = 'cp "$STIPT_FILE" "$STIPT_DATE.$STIPT_PREVIOUS_DATE"'"""
    )

    @world.story(EVE, job)
    async def _():
        chains.drop(name, "payments")
        async with world.running():
            await world.until("05:05")
        assert (world.folder / "2027-05-04.2027-05-03").read_text() == "payments"
        assert not (world.folder / "owned").exists() and chains.states("a") == ["delivered"]


def test_a_file_that_is_still_being_written_is_not_ready(world, chains):
    @world.story(EVE, chains.jobs(a=waits('glob = "in/*.csv", every = "1m"', "1h")))
    async def _():
        chains.drop("done.csv")
        async with world.running():
            for minute in range(10):
                chains.drop("growing.csv", "x" * minute)
                await world.until(f"05:0{minute}:30")
            await world.until("05:30")
        assert chains.starts("a") == ["05:10"]


def test_a_named_probe_gets_its_parameters(world, chains):
    probes = '[probes.export]\nfile = "in/{day}.csv"\n'

    @world.story(
        EVE, probes + chains.jobs(a=waits('probe = "export", params = { day = "{previous_date:%d.%m}" }'))
    )
    async def _():
        path = chains.drop("03.05.csv")
        async with world.running():
            await world.until("05:05")
        assert chains["a"].field("waited_for")[0]["paths"] == [path]


def test_a_signal_can_be_extended_and_resolved(world, chains):
    @world.story(EVE, chains.jobs(a=waits("signal = true") + 'lookback = "5m"'))
    async def _():
        async with world.running():
            await world.until("05:01")
            (watch,) = world.app.watches()
            assert f"`stipt resolve {watch.id}`" in chains.last("a").detail
            world.app.extend(watch.id, expires_in="1h")
            await world.until("05:30")
            world.app.resolve(watch.id)
            await world.until("05:40")
        assert chains.starts("a") == ["05:30"] and chains.alerts() == []


def test_a_probe_that_fails_fails_the_firing_and_holds_the_chain(world, chains):
    @world.story(EVE, chains.jobs(a=waits(f'python = "{PROBE}", fail_if = "broken"'), b=after("a")))
    async def _():
        ANSWERS[PROBE] = {"broken": True}
        async with world.running():
            await world.until("05:10")
            assert (chains.states("a"), chains.alerts()) == (["failed"], [("failed", "a")])
            assert chains.alerts("failed")[0].endswith("(the work failed: `broken` held). That holds up b.")
            world.app.release("a")
            await world.until("05:20")
        assert (chains.starts("a"), chains.starts("b")) == (["05:10"], ["05:11"])


def test_cancelling_its_watch_ends_the_firing_aloud(world, chains):
    @world.story(EVE, chains.jobs(a=waits('file = "never"')))
    async def _():
        async with world.running():
            await world.until("05:01")
            world.app.cancel(world.app.watches()[0].id)
            await world.until("05:02")
        assert (chains.states("a"), chains.alerts()) == (["expired"], [("expired", "a")])


def test_the_looking_starts_once_the_jobs_before_it_are_done(world, chains):
    @world.story(
        EVE, chains.jobs(a=daily("05:00"), b=after("a") + f'wait_for = {{ python = "{PROBE}" }}', takes="9m")
    )
    async def _():
        ANSWERS[PROBE] = "there"
        async with world.running():
            await world.until("05:05")
            assert world.app.watches() == []
            await world.until("05:30")
        assert chains.starts("b") == ["05:09"]


def test_tomorrows_file_is_no_late_answer_for_today(world, chains):
    @world.story(EVE, chains.jobs(a=waits('file = "in/latest.csv"', "1h")))
    async def _():
        async with world.running():
            await world.until("2027-05-05T05:10")
            chains.drop("latest.csv")
            await world.until("07:00")
        assert chains.states("a") == ["expired", "delivered"] and chains.alerts() == [("expired", "a")]


def test_a_header_reaches_the_server_and_not_the_ledger(world, chains, receiver):
    probe = f'http = "{receiver.url}/{{scheduled_at}}", headers = {{ Authorization = "Bearer hush-hush" }}'

    @world.story(EVE, chains.jobs(a=waits(probe)))
    async def _():
        async with world.running():
            await world.until("05:05")
        assert receiver.requests[0].headers["Authorization"] == "Bearer hush-hush"
        assert "%2B00" in receiver.requests[0].path and chains.states("a") == ["delivered"]
        with context_of(world.app).ledger.read() as tx:
            for table in ("revisions", "watches", "events", "deliveries"):
                assert "hush" not in str(tx.execute(text(f"select * from stipt_{table}")).all())


def test_on_postgresql_a_runner_runs_its_own_configs_command_but_not_one_from_the_ledger(world, chains):
    @world.story(EVE, chains.jobs(own=waits('run = "touch own"')))
    async def _():
        path = world.folder / "stipt.toml"
        path.write_text(path.read_text().replace("run_stored_commands = true", ""))
        stored = {"to": ["out"], "wait_for": {"run": "touch put"}, "wait_until": "1m"}
        world.app.put_job("put", Schedule.cron("0 5 * * *", tz="UTC"), **stored)
        async with world.running():
            await world.until("05:00:30")
            with context_of(world.app).ledger.write() as tx:
                tx.execute(text("update stipt_watches set commands = false"))
            await world.until("09:10")
        assert (world.folder / "own").exists()
        assert (world.folder / "put").exists() == world.database.startswith("sqlite")


def test_a_probe_that_keeps_failing_is_alerted_long_before_the_wait_is_over(world, chains):
    @world.story(EVE, chains.jobs(a=waits(f'python = "{PROBE}"', "1h")))
    async def _():
        ANSWERS[PROBE] = OSError("cannot log in")
        async with world.running():
            await world.until("05:05")
        assert chains.alerts() == [("degraded", "a")]
        assert chains.last("a").detail.endswith("but cannot look (OSError: cannot log in)")


def test_a_file_that_never_settles_is_named_as_such_and_is_what_release_hands_on(world, chains):
    @world.story(EVE, chains.jobs(a=waits('glob = "in/*.csv", stable_for = "1h"')))
    async def _():
        path = chains.drop("slow.csv")
        async with world.running():
            await world.until("05:10")
            assert "(it was there, but still being written)" in chains.alerts("expired")[0]
            world.app.release("a")
            await world.until("05:20")
        assert chains.states("a") == ["delivered"] and chains["a"].field("waited_for")[0]["paths"] == [path]
