"""Jobs that wait, on the command line: `check`, `diff`, `previous`, the controls and proofs."""

import json
import re
import shlex
from pathlib import Path

import pytest

from tests.support.chains import LOAD, after, daily
from tests.support.cli import stipt

RUN = 'run = "true"\n'


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def configure(name="stipt.toml", **jobs):
    Path(name).write_text(
        "".join(f"[jobs.{job}]\n{text}\n{RUN * ('run =' not in text)}" for job, text in jobs.items())
    )


@pytest.mark.parametrize(
    ("report", "refusal"),
    [
        (after("lod"), "jobs.report.after: there is no job `lod`\n  hint: did you mean `load`?"),
        (after("report"), "it would wait for itself: report → report"),
        (after("load") + 'tz = "Asia/Tokyo"', "it has the schedule of `load`, and so its zone"),
        (daily("05:00") + 'wait_until = "06:00"', "only goes with `after` or `wait_for`"),
        (after("load") + 'wait_until = "25:00"', "neither a duration nor a time of day"),
        (after("load") + "finish_by = 730", "neither a duration nor a time of day"),
        (
            after("load") + "retry = { attempts = 11 }",
            "retry.attempts: input should be less than or equal to 10",
        ),
        (after("load") + "retry = { tries = 2 }", "retry.tries: unknown key"),
        (after("load") + "retry = { on = [0] }", "0 is neither the exit code"),
        (after("load") + 'wait_for = { glob = "{dat}.csv" }', "unknown placeholder {dat}"),
        (after("load") + 'wait_for = { glob = "{date:%Q}" }', "has an unknown % code"),
        (after("load") + 'wait_for = { glb = "x" }', "did you mean `glob`?"),
        (after("load") + 'wait_for = { probe = "none" }', "there is no probe `none`"),
        (after("load") + 'wait_for = { glob = "${NOT_SET}/x" }', "that environment variable is not set"),
    ],
)
def test_check_refuses(report, refusal):
    configure(load=LOAD, report=report)
    outcome = stipt("check")
    assert outcome.code == 1 and refusal in outcome.err


def test_check_warns_of_days_with_nothing_to_wait_for():
    configure(load=LOAD, report=daily("06:00") + after("load") + "finish_by = 07:30:00", mail=after("report"))
    outcome = stipt("check", "--json")
    warnings = {each["job"]: each["warnings"] for each in outcome.json["checked"]}
    assert outcome.code == 0 and warnings["mail"] == []
    assert "it has nothing to wait for in `load`, and so will expire, at 20" in warnings["report"][0]


@pytest.mark.parametrize(("own", "other", "warns"), [("05:00", "05:30", True), ("01:00", "23:00", False)])
def test_check_warns_of_a_job_that_comes_just_before_the_one_that_it_waits_for(own, other, warns):
    configure(bank=daily(own), fx=daily(other), report='after = ["bank", "fx"]')
    assert ("an earlier day's `fx`, and does not wait for the one at 05:30" in stipt("check").err) is warns


def test_downstream_names_the_step_that_it_leaves_out_as_it_is_under_way():
    configure(a=daily("00:00"), b=after("a"))
    for job in "ab":
        stipt("backfill", job, "--from", "2026-01-05", "--to", "2026-01-06")
    stipt("run", "--once")
    again = stipt("trigger", "b", "--at", "2026-01-05", "--json").json["deliveries"][0]["key"]
    stipt("release", again)
    assert (
        "b is under way, so it was left out"
        in stipt("trigger", "a", "--at", "2026-01-05", "--downstream").err
    )


def test_diff_shows_a_changed_gate_and_the_points_that_it_strands():
    configure("old.toml", load=LOAD, report=daily("06:00"))
    configure("new.toml", load=LOAD, report=daily("06:00") + after("load"))
    outcome = stipt("diff", "old.toml", "new.toml", "--from", "2027-04-30", "--to", "2027-05-05", "--json")
    assert outcome.code == 1
    assert outcome.json["regated"] == [{"job": "report", "setting": "after", "old": None, "new": ["load"]}]
    assert [each["scheduled_at"][:10] for each in outcome.json["stranded"]] == [
        f"2027-05-0{n}" for n in (1, 2, 3)
    ]
    assert stipt("diff", "new.toml", "new.toml").code == 0


def test_previous_counts_back_and_leaves_out_its_own_instant():
    configure(load=LOAD, report=after("load"))
    asked = ("previous", "--job", "report", "--from", "2027-05-04T05:00", "-n", 2)
    assert stipt(*asked).out == "2027-04-30T05:00\n2027-04-29T05:00\n"
    assert (stipt(*asked, "--json").json["command"], stipt(*asked, "--json").json["found"]) == ("previous", 2)
    assert stipt("previous", "--rrule", "DTSTART:20990101T000000Z").code == 2


def test_only_the_exit_codes_that_are_named_are_retried_and_a_killed_command_never():
    retry = 'retry = {{ delay = "0s"{} }}\nrun = "echo >>{}; {}"'.format
    jobs = {
        "named": retry(", on = [75]", "named", "exit 75"),
        "other": retry(", on = [75]", "other", "exit 1"),
        "killed": retry("", "killed", "kill -9 $$"),
    }
    configure(**{name: daily("05:00") + text for name, text in jobs.items()})
    for name in jobs:
        stipt("trigger", name)
    for _ in range(4):
        stipt("run", "--once")
    assert [len(Path(name).read_text()) for name in jobs] == [3, 1, 1]


def test_each_hint_runs_as_printed_and_the_proof_holds():
    configure(
        load=LOAD + 'wait_for = { file = "never" }\nwait_until = "0s"',
        report=after("load") + 'finish_by = "1h"',
    )
    (hint,) = stipt("trigger", "load", "--at", "2026-05-25").err.split("`")[3::2]
    assert stipt(*shlex.split(hint)[1:], "--downstream").code == 0
    stipt("run", "--once"), stipt("run", "--once")
    (problem,) = (each for each in stipt("status", "--json").json["problems"] if each["kind"] == "expired")
    assert stipt(*shlex.split(problem["text"].split("`")[-2])[1:]).code == 0
    stipt("run", "--once")
    assert (
        "waited for load, which was released by"
        in stipt("logs", "report", "--json").json["deliveries"][0]["gate"]
    )
    assert stipt("prove", "--from", "2026-05-01", "--to", "2099-01-01", "-o", "proof.json").code == 0
    assert stipt("verify", "proof.json").code == 0
    assert json.loads(Path("proof.json").read_text())["jobs"][1]["revisions"][0]["policy"]["after"] == [
        "load"
    ]


def test_a_glob_watch_answers_with_the_paths(tmp_path):
    for name in ("b.csv", "a.csv", ".hidden.csv"):
        Path(name).touch()
    outcome = stipt("watch", "--glob", "*.csv", "--every", "20ms", "--expires-in", "1m", "--wait")
    assert json.loads(outcome.out) == [str(tmp_path / "a.csv"), str(tmp_path / "b.csv")]


def test_why_says_that_a_trigger_waits_at_its_gate_and_that_nothing_is_published_before():
    configure(load=daily("05:00") + 'starts_at = 2020-01-01\nwait_for = { file = "never" }')
    assert ", published" not in stipt("why", "load", "2020-01-02").out
    stipt("trigger", "load", "--at", "2020-01-02")
    told = stipt("why", "load", "2020-01-02").out
    assert told.startswith("load is waiting to fire on 2020-01-02.") and ", published" in told


NIGHTLY = 'cron = "0 5 * * *"\ntz = "UTC"\n'


@pytest.mark.parametrize(
    ("of_load", "of_report", "warned"),
    [
        ("", 'lookback = "2m"', True),
        ("", 'lookback = "3m"', False),
        ("", 'lookback = "2m"\nwait_until = "1h"', False),
        ("", 'lookback = "1h"\nfinish_by = "07:30"', True),
        ("", 'lookback = "1h"\nfinish_by = "measured"', False),
        ('wait_for = { signal = true }\nwait_until = "06:01"', 'lookback = "1h"', True),
        ('wait_for = { signal = true }\nwait_until = "06:00"', 'lookback = "1h"', False),
    ],
)
def test_check_warns_of_a_lookback_that_cuts_a_wait_short(of_load, of_report, warned):
    Path("stipt.toml").write_text(
        f'[jobs.load]\n{NIGHTLY}run = "true"\n{of_load}\n'
        f'[jobs.report]\nafter = "load"\nrun = "true"\n{of_report}'
    )
    done = stipt("check")
    assert done.code == 0 and ("it waits for only" in done.out + done.err) == warned


def test_dismissing_a_failure_says_what_still_waits_for_it():
    Path("stipt.toml").write_text(
        f'[jobs.load]\n{NIGHTLY}run = "false"\n[jobs.report]\nafter = "load"\nrun = "touch reported"'
    )
    stipt("trigger", "load", "--at", "2026-05-26", "--downstream"), stipt("run", "--once")
    (hint,) = re.findall("`stipt (.*)`", stipt("dismiss", "load").err)
    stipt(*hint.split()), stipt("run", "--once")
    assert Path("reported").exists() and stipt("dismiss", "load").err == ""


def test_a_proof_of_all_time_can_be_verified():
    configure(once='at = "2027-01-01T00:00"\ntz = "Pacific/Kiritimati"')
    assert stipt("prove", "--from", "0001-01-01", "--to", "9999-12-31T23:59", "-o", "all.json").code == 0
    assert "It covers once, from 0001-01-01" in stipt("verify", "all.json").out
