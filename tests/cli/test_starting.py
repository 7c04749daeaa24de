"""What the commands of agents and cron import, and that starting quickly leaves the process whole."""

import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest

from stipt import App
from tests.support.cli import stipt
from tests.support.runners import STIPT

pytestmark = pytest.mark.slow

CONFIG = """
[tables.bank]
source = "holidays:NL"

[calendars.office]
closed = ["bank", "holidays:DE"]

[destinations.payroll]
webhook = "https://payroll.example.com/hooks/stipt"

[jobs.payday]
kairos = "monthEnd |> roll(Preceding, on: bizDay) |> at(T09:00)"
tz = "Europe/Amsterdam"
calendar = "office"
to = ["payroll"]

[jobs.backup]
cron = "0 2 * * *"
tz = "Europe/Amsterdam"
calendar = "office"
checkin = true
"""
HEAVY = {
    "numpy",
    "alembic",
    "aiohttp",
    "holidays",
    "sqlalchemy.dialects.postgresql",
    "stipt.app.blocking",
    "stipt.runner.runner",
    "stipt.proof",
}
WATCH = "watch --signal --expires-in 1h --requester me"


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("STIPT_DATABASE", str(tmp_path / "stipt.db"))
    Path("stipt.toml").write_text(CONFIG)
    with App.from_file() as app:
        app.watches()
        yield app


def imported_by(command):
    program = "import sys, stipt.__main__\ntry: stipt.__main__.main()\nfinally: print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, *command.split()], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "sqlite3" in loaded
    return loaded


@pytest.mark.parametrize(
    "command",
    [
        WATCH,
        "resolve {waiting}",
        "reject {waiting}",
        "progress {waiting} 40%",
        "show {waiting}",
        "cancel {waiting}",
        "extend {waiting} --expires-in 2h",
        "wait {ended}",
        "watches",
        "inbox me",
        "inbox me --for 1s",
        "ack {report}",
        "remind look --delay 1h --requester me",
    ],
)
def test_an_agent_s_command_imports_nothing_heavy(app, command):
    waiting, ended = (app.watch(signal=True, expires_in="1h", requester="me").id for _ in range(2))
    app.resolve(ended)
    report = app.inbox("me")[0].id
    assert not imported_by(command.format(waiting=waiting, ended=ended, report=report)) & HEAVY


def test_nor_does_a_watch_with_no_config_or_inside_a_call(app, monkeypatch):
    Path("stipt.toml").unlink()
    monkeypatch.setenv("STIPT_DEADLINE", "2999-01-01T00:00:00Z")
    assert not imported_by(WATCH) & HEAVY


@pytest.mark.parametrize("command", ["checkin backup", "exec backup -- true"])
def test_a_check_in_needs_only_numpy_to_find_its_point(app, command):
    app.checkin("backup")  # The first one publishes the job, with its holidays.
    assert imported_by(command) & HEAVY == {"numpy"}


def test_a_fault_in_a_part_of_the_config_that_a_command_does_not_use_is_still_refused(app):
    Path("stipt.toml").write_text(CONFIG.replace('"bank", ', '"bnak", '))
    done = subprocess.run([*STIPT, *WATCH.split()], capture_output=True, text=True)
    assert done.returncode == 1
    assert "there is no table `bnak`" in done.stderr


def test_the_ledger_is_closed_at_exit(app):
    app.close()
    subprocess.run([*STIPT, *WATCH.split()], capture_output=True, check=True)
    assert [path.name for path in Path().glob("stipt.db*")] == ["stipt.db"]


def test_users_code_runs_with_the_collector_and_has_its_files_flushed_at_exit(app):
    Path("careless.py").write_text(
        "import gc, stipt.errors\n"
        "log = open('log', 'w')\n"
        "def look(watch):\n"
        "    return log.write(f'collecting: {gc.isenabled()}') > 0\n"
        "stipt.errors.StiptError.kept_by_a_frozen_class = look\n"
    )
    Path("stipt.toml").write_text('[probes.careless]\npython = "careless:look"')
    command = "watch --probe careless --expires-in 1m --wait"
    subprocess.run([*STIPT, *command.split()], env=os.environ | {"PYTHONPATH": "."}, check=True)
    assert Path("log").read_text() == "collecting: True"


def test_a_wrapped_command_does_not_inherit_numpy_s_one_thread(app, monkeypatch):
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    done = subprocess.run([*STIPT, "exec", "backup", "--", "env"], capture_output=True, text=True, check=True)
    assert "OPENBLAS_NUM_THREADS" not in done.stdout


def test_the_collector_of_another_program_is_left_alone(app):
    frozen = gc.get_freeze_count()
    assert stipt(*WATCH.split()).code == 0
    assert gc.get_freeze_count() <= frozen
