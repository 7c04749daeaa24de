"""Commands that take long, in real processes: deploys, kills and their output."""

import json
import os
import socket
import stat
import subprocess
from contextlib import ExitStack

import pytest
from sqlalchemy import text

from stipt import App
from stipt.app.base import context_of
from tests.support.runners import STIPT, command, is_gone, logged, runner
from tests.support.servers import ROOT, eventually, free_port, process, program

pytestmark = pytest.mark.slow

UNTIL_TOLD = "touch began; while ! test -e go; do sleep 0.05; done"


def configure(folder, run, keys="", top=""):
    job = f'[jobs.long]\ncron = "0 0 1 1 *"\ntz = "UTC"\nrun = {json.dumps(run)}\n{keys}\n'
    (folder / "stipt.toml").write_text(f"{top}\n{job}")
    return App.from_file(folder / "stipt.toml")


def ended(app):
    return eventually(lambda: next((each for each in app.logs("long") if each.finished_at), None))


def test_a_rolling_deploy_in_the_middle_of_a_long_job_loses_and_doubles_nothing(tmp_path, database):
    ticks = '[jobs.tick]\ncron = "* * * * * *"\ntz = "UTC"\nto = "ticks"\ncatch_up = "all"\n'
    ticks += '[destinations.ticks]\nfile = "ticks"'
    top, listen = f'database = "{database}"\ndrain = "1h"', ("--listen", f"127.0.0.1:{free_port()}")
    with configure(tmp_path, f"echo run >> runs; {UNTIL_TOLD}", ticks, top) as app, ExitStack() as stack:
        old = stack.enter_context(runner(tmp_path, *listen))
        app.trigger("long"), app.trigger("long")
        eventually(lambda: (tmp_path / "began").exists() and "listening" in logged(tmp_path))
        old.terminate()
        eventually(lambda: "for the calls under way: long (f_" in logged(tmp_path))
        eventually(lambda: "stale_runner" in [each.kind for each in app.status().problems])
        new = stack.enter_context(runner(tmp_path, *listen))
        eventually(lambda: logged(tmp_path).count("listening") == 2)
        eventually(lambda: any(f":{new.pid}:" in (each.runner or "") for each in app.logs("tick")))
        assert [each.draining for each in app.status().runners] == [True, False]
        assert sorted(each.state for each in app.logs("long")) == ["pending", "sending"]
        (tmp_path / "go").touch()
        assert old.wait() == 0
        eventually(lambda: {each.state for each in app.logs("long")} == {"delivered"})
        app.pause("tick")
        eventually(lambda: app.audit("tick").summary.keys() <= {"delivered", "skipped"})
    keys = [json.loads(line)["key"] for line in (tmp_path / "ticks").read_text().splitlines()]
    assert len(keys) == len(set(keys)) and (tmp_path / "runs").read_text() == "run\n" * 2


TIDY = "(trap 'sleep 3; echo tidied; exit' TERM; touch began; while :; do sleep 0.05; done) 2>/dev/null; :"
"""A shell that dies at once, and a child of it that takes longer than the usual grace."""


def test_when_the_drain_is_over_a_command_has_its_kill_after_and_systemd_is_told_how_long_that_is(tmp_path):
    with (
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager,
        configure(tmp_path, TIDY, 'kill_after = "1m"', 'drain = "100ms"') as app,
    ):
        manager.bind(str(tmp_path / "notify"))
        with runner(tmp_path, env=os.environ | {"NOTIFY_SOCKET": str(tmp_path / "notify")}) as running:
            assert manager.recv(99) == b"READY=1"
            app.trigger("long")
            eventually((tmp_path / "began").exists)
            running.terminate()
            assert manager.recv(99) == b"STOPPING=1\nEXTEND_TIMEOUT_USEC=90100000"
            assert running.wait() == 0
        assert (ended(app).state, ended(app).output) == ("unknown", "tidied\n")
    assert "the drain of 100ms is over, so it breaks off long" in logged(tmp_path)


def test_kill_reaches_another_runner_and_the_call_is_never_repeated(tmp_path, database):
    stubborn = "trap '' TERM; echo $$ > pid; echo so far; touch began; sleep 600"
    keys = 'kill_after = "200ms"\nretry = { delay = "1s", on = [1, 137] }'
    with configure(tmp_path, stubborn, keys, f'database = "{database}"') as app, runner(tmp_path):
        app.trigger("long")
        eventually((tmp_path / "began").exists)
        assert command(tmp_path, "kill", "long", "--reason", "wrong file").returncode == 0
        killed = ended(app)
        assert (killed.state, killed.attempts, killed.output) == ("failed", 1, "so far\n")
        assert killed.detail.startswith("killed by ") and killed.detail.endswith(": wrong file")
        assert is_gone(int((tmp_path / "pid").read_text())) and app.audit().tampered == []
        assert "is not running" in command(tmp_path, "kill", "long").stderr


def test_the_output_is_followed_from_another_process_and_kept_whole_without_its_secrets(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("API_TOKEN", "hunter2-hunter2")
    run = f"echo first $TOKEN; printf hunter2; {UNTIL_TOLD}; echo -hunter2; seq 5000"
    with (
        configure(tmp_path, run, 'env = { TOKEN = "${API_TOKEN}" }', 'log_dir = "logs"') as app,
        runner(tmp_path),
    ):
        app.trigger("long")
        eventually(lambda: app.logs("long")[0].output == "first ***\n")
        with process(
            *STIPT, "logs", "long", "--follow", cwd=tmp_path, stdout=subprocess.PIPE, text=True
        ) as follower:
            assert follower.stdout.readline() == "first ***\n"
            (tmp_path / "go").touch()
            rest = "***\n" + "".join(f"{n}\n" for n in range(1, 5001))
            assert (follower.stdout.read(), follower.wait()) == (rest, 0)
        (kept,) = (tmp_path / "logs").rglob("*.log")
        assert (
            kept.read_text() == "first ***\n" + rest and str(kept) in command(tmp_path, "logs", "long").stdout
        )
        assert [stat.S_IMODE(each.stat().st_mode) for each in (kept, *kept.parents[:3])] == [0o600] + [
            0o700
        ] * 3
        (other := kept.with_name("notes.log")).touch()
        app.prune("1h")
        assert kept.exists()
        app.prune("0s")
        assert (kept.exists(), other.exists()) == (False, True)


@pytest.mark.parametrize("fault", ["full", "no folder"])
def test_a_log_that_cannot_be_written_does_not_fail_its_job(tmp_path, fault):
    with configure(tmp_path, "seq 300000", top='log_dir = "logs"') as app:
        (made,) = app.trigger("long")
        if fault == "full":
            (folder := tmp_path / "logs/stipt/long").mkdir(parents=True)
            (folder / f"{made.scheduled_at:%Y%m%dT%H%M%SZ}-{made.key}-1.log").symlink_to("/dev/full")
        else:
            (tmp_path / "logs").touch()
        assert command(tmp_path, "run", "--once").stderr.count("lacks the rest of its call's output") == 1
        assert ended(app).state == "delivered" and ended(app).output.endswith("300000\n")


def test_a_flood_of_output_is_kept_whole_and_passed_on_in_part(tmp_path):
    flood = f"head -c 40000000 /dev/zero | tr '\\0' x; echo; echo last; {UNTIL_TOLD}"
    with configure(tmp_path, flood, top='log_dir = "logs"') as app, runner(tmp_path):
        app.trigger("long")
        eventually(lambda: (app.logs("long")[0].output or "").endswith("last\n"))
        (tmp_path / "go").touch()
        ended(app)
        followed = command(tmp_path, "logs", "long", "--follow").stdout
    assert "bytes left out]" in followed and len(followed) < 2_000_000
    assert [each.stat().st_size for each in (tmp_path / "logs").rglob("*.log")] == [40_000_006]


def test_systemd_takes_the_unit(tmp_path):
    unit = (ROOT / "examples/stipt.service").read_text().replace("/srv/stipt/.venv/bin/stipt", STIPT[0])
    (tmp_path / "stipt.service").write_text(unit)
    checked = subprocess.run(
        [program("systemd-analyze"), "verify", tmp_path / "stipt.service"], capture_output=True, text=True
    )
    assert (checked.returncode, checked.stderr) == (0, "")


def test_what_a_call_had_printed_outlasts_its_runner(tmp_path):
    with configure(tmp_path, f"echo posted batch 1; {UNTIL_TOLD}") as app:
        app.trigger("long")
        with runner(tmp_path):
            eventually(lambda: app.logs("long")[0].output)
        with context_of(app).ledger.write() as tx:
            tx.execute(text("update stipt_runners set alive_until = 0"))
        app.run(once=True)
        assert (ended(app).state, ended(app).output) == ("unknown", "posted batch 1\n")
