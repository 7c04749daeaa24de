"""`exec`, `checkin`, `due` and `import-crontab --checkin`, with no runner."""

import signal
import socket
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from stipt.cli import wrap
from tests.support.cli import stipt
from tests.support.runners import STIPT, command
from tests.support.servers import free_port

pytestmark = pytest.mark.slow

JOB = '[jobs.backup]\ncron = "0 0 1 1 *"\ntz = "UTC"\nlookback = "400d"\n'
WORKDAYS = ("--cron", "30 2 * * *", "--tz", "Europe/London", "--calendar", "holidays:GB-ENG?through=2028")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("stipt.toml").write_text(JOB + "checkin = true\n")
    return tmp_path


def last(job="backup"):
    run = stipt("logs", job, "--json").json["deliveries"][0]
    return run["state"], run["exit_code"], run["output"]


def test_exec_passes_input_output_and_the_exit_code_through_and_keeps_the_tail(folder):
    done = command(folder, "exec", "backup", "--", "sh", "-c", "cat; seq 20000; exit 3", input="in\n")
    numbers = "".join(f"{number}\n" for number in range(1, 20_001))
    assert (done.returncode, done.stdout, done.stderr) == (3, f"in\n{numbers}", "")
    state, code, output = last()
    assert (
        (state, code) == ("failed", 3) and output.startswith("[earlier") and output.endswith(numbers[-8000:])
    )


def test_exec_passes_a_signal_on_and_records_how_that_ended():
    script = "trap 'echo bye; exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    with subprocess.Popen([*STIPT, "exec", "backup", "--", "sh", "-c", script], stdout=subprocess.PIPE) as it:
        assert it.stdout.readline() == b"ready\n"
        it.send_signal(signal.SIGTERM)
        assert (it.stdout.read(), it.wait()) == (b"bye\n", 9)
    assert last() == ("failed", 9, "ready\nbye\n")


def test_a_child_in_the_background_outlives_exec_and_is_still_heard():
    script = "(while [ ! -e go ]; do sleep 0.05; done; echo later) & echo now"
    with subprocess.Popen([*STIPT, "exec", "backup", "--", "sh", "-c", script], stdout=subprocess.PIPE) as it:
        assert it.wait() == 0
        Path("go").touch()
        assert it.stdout.read() == b"now\nlater\n"


def test_output_that_cannot_be_written_fails_the_run():
    with Path("/dev/full").open("w") as full:
        assert subprocess.run([*STIPT, "exec", "backup", "--", "echo", "x"], stdout=full).returncode == 1
    assert last()[:2] == ("failed", 1) and "No space left" in last()[2]


def test_a_command_that_cannot_start_is_a_failed_run(folder):
    assert command(folder, "exec", "backup", "--", "./absent").returncode == 127
    assert last()[:2] == ("failed", 127)


@pytest.mark.parametrize("fault", ["refused", "silent", "config", "ledger"])
def test_the_command_runs_when_stipt_is_out_of_reach(folder, fault):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        flags = {
            "refused": ("--url", f"http://127.0.0.1:{free_port()}/ping/the-key"),
            "silent": ("--url", f"http://127.0.0.1:{silent.getsockname()[1]}/ping/the-key"),
            "config": ("--config", "absent.toml"),
            "ledger": ("--database", "stipt.toml"),
        }[fault]
        done = command(folder, "exec", "backup", *flags, "--if-due", "--", "sh", "-c", "echo ran; exit 5")
    assert (done.returncode, done.stdout) == (5, "ran\n")
    assert done.stderr.count("may not be on record") == 2 and "the-key" not in done.stderr


@pytest.mark.parametrize(("flags", "warnings"), [((), 0), (("--if-due",), 1)])
def test_a_start_that_is_recorded_while_the_command_runs_is_no_cause_to_warn(monkeypatch, flags, warnings):
    """But `--if-due` has then run the command without knowing whether it is due."""
    running = threading.Event()

    def slow(*_):
        running.wait()

    monkeypatch.setattr(wrap, "BEFORE_SECONDS", 0)
    monkeypatch.setattr(wrap, "_to_the_ledger", lambda *_: slow)
    monkeypatch.setattr(wrap, "pass_through", lambda _: (running.set(), (0, ""))[1])
    done = stipt("exec", "backup", *flags, "--", "true")
    assert (done.code, done.err.count("warning")) == (0, warnings)


def test_exec_says_once_that_stipt_has_taken_the_job_over(folder):
    Path("stipt.toml").write_text(JOB + 'run = "true"')
    done = command(folder, "exec", "backup", "--", "echo", "ran")
    assert (done.returncode, done.stdout) == (0, "ran\n")
    assert done.stderr.count("may now run twice (take it out of the other scheduler") == 1


def test_if_due_leaves_a_job_that_stipt_has_taken_over_to_stipt():
    Path("stipt.toml").write_text(JOB + 'run = "true"')
    done = stipt("exec", "backup", "--if-due", "--", "touch", "ran")
    assert (done.code, Path("ran").exists()) == (0, False) and "Stipt runs it itself" in done.err


def test_exec_needs_no_key_and_runs_nothing_before_the_jobs_start(folder):
    Path("stipt.toml").write_text(JOB + 'checkin = "${NOT_SET}"')
    assert command(folder, "exec", "backup", "--", "echo", "ran").stderr == "" and last()[0] == "delivered"
    Path("stipt.toml").write_text(JOB.replace("backup", "later") + "checkin = true\nstarts_at = 2999-01-01")
    assert command(folder, "exec", "later", "--if-due", "--", "echo", "ran").stdout == ""


def test_checkin_is_silent_and_refuses_two_words_at_once():
    assert stipt("checkin", "backup", "--start") == (0, "", "") and last()[0] == "sending"
    assert stipt("checkin", "backup", "--exit-code", 0, "--json").json["state"] == "delivered"
    assert stipt("checkin", "backup", "--start", "--fail").code == 2
    assert "did you mean `backup`" in stipt("checkin", "bakup").err


@pytest.mark.parametrize(("day", "code"), [("2027-03-25", 0), ("2027-03-26", 3), ("2027-03-27", 3)])
def test_due_tells_a_business_day_from_a_holiday_and_a_weekend(day, code):
    assert stipt("due", *WORKDAYS, "--on", day) == (code, "", "")


@pytest.mark.parametrize(
    "arguments",
    [(), ("--wrong",), ("-e", "bizDy"), ("--job", "none"), (*WORKDAYS, "--on", "soon"), ("absent.kairos",)],
)
def test_no_error_of_due_passes_for_not_today(arguments):
    outcome = stipt("due", *arguments)
    assert outcome.code == 255 and outcome.err and "Traceback" not in outcome.err


def test_past_the_calendars_data_due_warns_and_answers_as_a_runner_would():
    outcome = stipt("due", *WORKDAYS, "--on", "2029-12-25")
    assert outcome.code == 0 and "out of coverage" in outcome.err
    held = f'[jobs.x]\ncron = "0 9 * * *"\ntz = "UTC"\ncalendar = "{WORKDAYS[-1]}"\non_uncovered = "hold"\n'
    Path("stipt.toml").write_text(held + "checkin = true")
    assert stipt("due", "--job", "x", "--on", "2029-12-25").code == 255


def test_a_job_is_due_only_between_its_start_and_its_end():
    Path("stipt.toml").write_text(JOB + "checkin = true\nstarts_at = 2027-01-01\nends_at = 2028-01-01")
    assert [stipt("due", "--job", "backup", "--on", f"{year}-01-01").code for year in (2026, 2027, 2028)] == [
        3,
        0,
        3,
    ]


def test_due_opens_no_ledger(folder):
    program = "import sys, stipt.cli\ntry: stipt.cli.main()\nfinally: print('sqlalchemy' in sys.modules)"
    done = subprocess.run([sys.executable, "-c", program, "due", "--job", "backup"], capture_output=True)
    assert done.stdout == b"False\n" and [each.name for each in folder.iterdir()] == ["stipt.toml"]


def test_each_line_of_an_imported_crontab_runs_as_printed_and_checks_in():
    Path("crontab").write_text('MAILTO=me\n* * * * * echo "it\'s $((6 * 7))" | tee out; exit 2\n@reboot up\n')
    imported = stipt("import-crontab", "crontab", "--checkin", "--tz", "UTC", "--json").json
    Path("stipt.toml").write_text(imported["toml"])
    ((job, line),) = imported["lines"].items()
    assert stipt("check").code == 0 and line.startswith("* * * * * /") and len(imported["flags"]) == 1
    done = subprocess.run(["/bin/sh", "-c", line[10:]], capture_output=True, env={"PATH": "/usr/bin:/bin"})
    assert (done.returncode, done.stdout) == (2, b"it's 42\n") and last(job) == ("failed", 2, "it's 42\n")
    Path("crontab").write_text(line)
    assert "checks in already" in stipt("import-crontab", "crontab", "--checkin", "--tz", "UTC").err


@pytest.mark.parametrize(
    ("settings", "refusal"),
    [
        ('checkin = true\nrun = "true"', "both `checkin` and `run`"),
        ("checkin = true\nretry = {}", "retry: something else runs"),
        ("checkin = 1", "expected true, or a key"),
        ('checkin = "a/b"', "a ping's key has"),
        ('checkin = "${NOT_SET}"', "NOT_SET"),
        (f'checkin = "same"\n{JOB.replace("backup", "other")}checkin = "same"', "the same key as that of"),
    ],
)
def test_check_refuses(settings, refusal):
    Path("stipt.toml").write_text(JOB + settings)
    outcome = stipt("check")
    assert outcome.code == 1 and refusal in outcome.err


def test_the_ping_url_is_built_on_the_public_url():
    Path("stipt.toml").write_text(f'public_url = "https://stipt.example/ops/"\n{JOB}checkin = "short"')
    assert stipt("jobs", "--json").json["jobs"][0]["ping_url"] == "https://stipt.example/ops/ping/short"
    assert "short enough to guess" in stipt("check").err


def test_why_does_not_take_a_first_check_in_for_a_backfill():
    point = stipt("checkin", "backup", "--json").json["scheduled_at"]
    told = stipt("why", "backup", point).out
    assert "delivered" in told and "backfill" not in told
