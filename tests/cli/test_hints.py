"""Each kind of problem, its hint run as printed, and a green status."""

import os
import pty
import re
import shlex
import subprocess

import pytest

from stipt import App
from stipt.app.base import context_of
from stipt.rules.deliveries.delivery import Result
from tests.support.cli import stipt
from tests.support.runners import STIPT, command
from tests.support.world import job

EIGHT = "2026-03-02T08:30:00"
HOURLY = job("it", "0 * * * *", 'lookback = "10m"')


@pytest.fixture
def follow(world, monkeypatch):
    """Runs the commands of a text that begin with some words, on the world's ledger and clock."""
    monkeypatch.setattr("stipt.app.open_app", lambda *_: world.open())
    monkeypatch.setattr("stipt.services.context.open_context", lambda *_: context_of(world.open()))

    def run(text, *wanted):
        commands = [shlex.split(each)[1:] for each in re.findall(r"`(stipt [^`]+)`", text)]
        assert {*wanted} <= {each[0] for each in commands}, text
        for each in (each for each in commands if each[0] in wanted):
            done = stipt(*each)
            assert done.code == 0, (each, done.err)

    return run


def hint(world, kind):
    (text,) = (each.text for each in world.app.status().problems if each.kind == kind)
    return text


@pytest.mark.parametrize("cure", ["resend", "dismiss"])
@pytest.mark.parametrize(
    ("kind", "result"), [("failed", Result.ERROR), ("unknown", Result.UNKNOWN), ("expired", Result.NOT_TAKEN)]
)
def test_a_delivery_that_went_wrong(world, follow, kind, result, cure):
    @world.story(EIGHT, HOURLY)
    async def _():
        async with world.running():
            world.out.answer = result
            await world.until("09:20")
            world.out.answer = Result.ACCEPTED
            follow(hint(world, kind), "logs", cure)
            await world.until("10:05")
            assert world.problems() == []


def test_missed_points_are_all_fired_and_the_problem_shrinks_until_it_is_gone(world, follow, monkeypatch):
    for module in ("missed", "controls"):
        monkeypatch.setattr(f"stipt.services.jobs.{module}.LONGEST_BACKFILL", 3)

    @world.story(EIGHT, HOURLY)
    async def _():
        async with world.running():
            pass
        await world.until("13:30")
        async with world.running():
            await world.sleep("1m")
            follow(hint(world, "missed"), "backfill")
            assert "which leaves 2" in hint(world, "missed")
            follow(hint(world, "missed"), "backfill")
            await world.sleep("2m")
            assert [each[6:] for each in world.out.times] == ["09:00", "10:00", "11:00", "12:00", "13:00"]
            world.app.prune("1m")
            assert world.problems() == []


def test_a_plan_that_has_changed_the_past(world, follow):
    @world.story(EIGHT, job("it", "0 9 20 * *"))
    async def _():
        async with world.running():
            world.configure(job("it", "0 9 20,25,27 * *"))
            await world.sleep("2m")
            follow(world.ops.field("text")[0], "backfill")
            await world.sleep("2m")
            assert (world.out.times, world.problems()) == (["02-25T09:00", "02-27T09:00"], [])


def test_a_gate_that_stayed_shut_and_a_job_that_is_late(world, follow):
    keys = 'wait_for = { signal = true }\nwait_until = "20m"\nfinish_by = "10m"'

    @world.story(EIGHT, job("it", "0 9 * * *", keys))
    async def _():
        async with world.running():
            await world.until("09:15")
            follow(hint(world, "late"), "why")
            await world.until("09:25")
            follow(hint(world, "expired"), "logs", "release")
            await world.sleep("2m")
            assert (len(world.out.arrivals), world.problems()) == (1, [])


def test_a_check_in_that_never_came_an_alert_that_did_not_arrive_and_an_unread_report(world, follow):
    @world.story(EIGHT, '[jobs.it]\ncron = "0 9 * * *"\ntz = "UTC"\ncheckin = true\nfinish_by = "5m"')
    async def _():
        async with world.running():
            world.app.resolve(world.watch(signal=True, expires_in="1h"))
            await world.until("09:00")
            world.ops.answer = Result.ERROR
            await world.until("09:10")
            world.ops.answer = Result.ACCEPTED
            follow(hint(world, "missed"), "logs", "dismiss")
            follow(hint(world, "unsent_alert"), "logs", "resend")
            follow(hint(world, "unread"), "inbox", "ack")
            await world.sleep("2m")
            assert world.problems() == []


def test_a_config_that_is_broken_and_a_table_that_runs_out(world, follow):
    reading = job("it", "0 9 * * *", 'calendar = "holidays:NL?covering=2026-01-01..2026-03-31"')

    @world.story(EIGHT, reading)
    async def _():
        async with world.running():
            assert "extend its covering" in hint(world, "runway")
            world.configure(reading + "oops")
            await world.sleep("2m")
            broken = hint(world, "reload_failed")
            world.configure(reading.replace("2026-03-31", "2029-12-31"))
            follow(broken, "check")
            await world.sleep("2m")
            assert world.problems() == []


@pytest.mark.slow
def test_a_hint_carries_the_config_that_was_named_and_with_no_runner_one_pass_will_do(tmp_path):
    (config := tmp_path / "my jobs.toml").write_text(
        '[jobs.it]\ncron = "0 0 1 1 *"\ntz = "UTC"\nrun = "false"'
    )
    (elsewhere := tmp_path / "elsewhere").mkdir()

    def run_hint(text, start):
        return command(elsewhere, *shlex.split(re.search(f"`stipt ({start}[^`]*)`", text)[1]))

    run_hint(command(elsewhere, "trigger", "it", "--config", config).stderr, "run --once")
    run_hint(command(elsewhere, "status", "--config", config).stdout, "dismiss")
    assert command(elsewhere, "status", "--config", config).returncode == 0


@pytest.mark.parametrize(("wrong", "suggested"), [("pause nope", "jobs"), ("show w_0", "watches")])
def test_so_does_the_hint_of_an_error(tmp_path, wrong, suggested):
    (config := tmp_path / "other.toml").write_text("")
    assert f"`stipt {suggested} --config {config}`" in stipt(*wrong.split(), "--config", config).err


def test_a_hint_carries_no_option_that_its_command_would_refuse(tmp_path):
    (config := tmp_path / "other.toml").write_text("")
    assert "`stipt keygen`" in stipt("seal", "--config", config).err


@pytest.mark.parametrize(("typed", "ran"), [(b"\n", False), (b"y\n", True), (None, True)])
def test_a_terminal_is_asked_before_a_test_runs_a_real_job_and_a_script_is_only_warned(tmp_path, typed, ran):
    (tmp_path / "stipt.toml").write_text('[jobs.pay]\ncron = "0 0 1 1 *"\ntz = "UTC"\nrun = "touch paid"')
    keyboard, terminal = pty.openpty()
    os.write(keyboard, typed or b"")
    streams = {"stdin": terminal, "stdout": terminal if typed else subprocess.PIPE, "stderr": subprocess.PIPE}
    done = subprocess.run([*STIPT, "test", "pay"], cwd=tmp_path, text=True, **streams)
    os.close(keyboard), os.close(terminal)
    assert "does the work of pay" in done.stderr
    assert ((tmp_path / "paid").exists(), done.returncode) == (ran, 0 if ran else 1)


@pytest.mark.parametrize("name", ["status", "watches"])
def test_a_command_with_no_config_points_to_the_ledger_that_it_does_not_use(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    assert "--database" not in stipt(name).err
    with App("shop", database="stipt.db") as program:
        program.watches()
    assert "add --database stipt.db" in stipt(name).err
    assert "--database stipt.db" not in stipt(name, "--database", "stipt.db").err
    (tmp_path / "stipt.toml").touch()
    assert "--database" not in stipt(name).err
