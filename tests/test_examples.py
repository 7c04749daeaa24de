"""The examples, run as their readers would, each in a copy."""

import json
import shlex
import shutil
import subprocess
import sys
import time
import tomllib
from datetime import date
from urllib.request import Request, urlopen

import httpx2
import jmespath
import pytest
from a2a.types import TaskState
from openpyxl import Workbook
from sqlalchemy import text

from stipt import App
from stipt.app.base import context_of
from stipt.services.context import open_context
from stipt.testing.clock import SimulatedClock
from stipt.timeline.durations import DAY
from tests.support.cli import stipt
from tests.support.served import serve
from tests.support.servers import ROOT, eventually, free_port, listens, process, program
from tests.support.world import at

pytestmark = pytest.mark.slow


@pytest.fixture
def example(tmp_path, monkeypatch):
    def copy(name):
        shutil.copytree(
            ROOT / "examples" / name,
            tmp_path / name,
            ignore=shutil.ignore_patterns("*.db*", "*.jsonl", "*.txt"),
        )
        monkeypatch.chdir(tmp_path / name)
        return tmp_path / name

    return copy


def output(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_demo(example):
    shown = output(sys.executable, example("demo") / "demo.py")
    assert all(
        words in shown
        for words in (
            "T07:00",
            "T09:00",
            "4,812 rows",
            "expired w_",
            "against 2026-05-22",
            "lateness p50",
            "?token=",
        )
    )


def test_a_summer_of_solar_terms_with_two_stops_and_a_move(example, monkeypatch):
    folder, clock = example("solar-terms"), SimulatedClock(at("2026-07-13T00:30+09:00"), beat=DAY)
    with (folder / "stipt.toml").open("a") as config:
        for name, times in (("hourly", "0 *"), ("office", "0,20 7-11")):
            config.write(f'[jobs.{name}]\ncron = "{times} 15,20 7 *"\ntz = "Asia/Tokyo"\n')
            config.write('catch_up = "all"\nto = ["ops"]\n')

    def opened(database):
        return App._of(open_context(None, database, clock))

    async def run(start, end, database=None):
        await clock.sleep_until(at(f"2026-{start}+09:00"))
        with opened(database) as app:
            async with app.running():
                forecast = app.jobs(after="office")[0]
                await clock.sleep_until(at(f"2026-{end}+09:00"))
        return forecast.next_at.isoformat(), forecast.next_label

    async def summer():
        for up in (
            ("07-13T00:30", "07-15T17:30"),
            ("07-15T21:30", "07-20T06:30"),
            ("07-20T11:30", "07-20T11:31"),
        ):
            assert await run(*up) == ("2026-07-23T07:00:00+09:00", "大暑")
        await run("07-20T11:32", "08-07T08:00")
        with opened(None) as app:
            app.move("moved.db")
        monkeypatch.setenv("TZ", "UTC")
        time.tzset()
        with opened("moved.db") as app, context_of(app).ledger.write() as tx:
            tx.execute(text(f"update stipt_revisions set cursor = cursor - {DAY} where job = 'terms'"))
        await run("08-07T08:30", "09-08T00:00", "moved.db")

    try:
        clock.run(summer())
    finally:
        monkeypatch.undo()
        time.tzset()
    traits = ["大暑", "立秋", "処暑", "白露"]
    assert (folder / "terms.txt").read_text(encoding="utf-8").split() == traits
    fed = [json.loads(line) for line in (folder / "feed.jsonl").read_bytes().splitlines()]
    days = ["07-23", "08-07", "08-23", "09-07"]
    assert [(each["label"], each["scheduled_at"]) for each in fed] == [
        (term, f"2026-{day}T07:00:00+09:00") for term, day in zip(traits, days, strict=True)
    ]
    others = [json.loads(line) for line in (folder / "alerts.jsonl").read_bytes().splitlines()]
    assert len({each["key"] for each in others}) == len(others) and {each["type"] for each in others} == {
        "firing"
    }
    recovered = [each["job"] for each in others if each["recovered"]]
    assert (recovered.count("hourly"), recovered.count("office")) == (9, 10)


def test_the_import_is_waited_for_and_the_lead_is_told(example):
    shown = output(example("import-watch") / "run.sh")
    assert shown.startswith("4812 rows imported\n") and "completed" in shown


def test_the_night_waits_for_the_file_and_then_runs_in_order(example):
    shown = output(example("nightly") / "run.sh")
    assert "report is waiting for load, which is waiting for in/BANK_20260526*.csv" in shown
    assert shown.endswith("report for 2026-05-26, against 2026-05-22: 5000 in all\n")


def test_a_ci_run_an_authenticated_api_and_a_database_row(example):
    lines = output(sys.executable, example("probes") / "run.py").splitlines()
    assert [line.split()[1] for line in lines] == ["completed"] * 3
    assert lines[-1].endswith("3SABC123")


def test_a_planner_that_is_killed_finds_its_place_and_both_sides_hear_of_a_late_answer(example, tmp_path):
    shown = output(sys.executable, example("agents") / "run.py", tmp_path)
    before, after = shown.split("-- the planner starts again")
    assert "planner: takes the hare's $40" in before.partition("-- the planner is killed")[0]
    assert "planner: ships A-17 with the hare for $40" in after and "asks the hare" not in after
    assert "tortoise: is told that this answer is late" in shown
    assert "planner: hears that the tortoise quoted $25 for A-17, too late" in shown
    with App.from_file(tmp_path / "stipt.toml") as app:
        approval, group, *questions = app.watches()
        assert app.inbox("planner") == []
    assert [(each.ask, each.state, each.answer, each.answered_by) for each in (*questions, approval)] == [
        ("inbox:tortoise", "expired", "$25", "tortoise"),
        ("inbox:hare", "completed", "$40", "hare"),
        ("manager", "completed", "Approve", "link:manager"),
    ]
    assert (group.state, json.loads(group.answer)) == ("completed", {questions[1].id: "$40"})
    assert len((tmp_path / "manager.jsonl").read_text().splitlines()) == 1
    assert "late_answer" in output(*shlex.split(shown.rpartition("for the record: ")[2]))


def test_an_a2a_task_that_needs_input_is_reported_and_one_that_expires_is_cancelled(example):
    folder, page = example("a2a"), (ROOT / "docs" / "a2a.md").read_text()
    shown = output(sys.executable, folder / "run.py")
    assert shown.splitlines() == [
        "watch failed, task TASK_STATE_INPUT_REQUIRED: Into which language? Dutch.",
        "watch completed, task TASK_STATE_COMPLETED: Goedemorgen",
        "watch failed, task TASK_STATE_INPUT_REQUIRED: Into which language? Etruscan.",
        "watch expired, task TASK_STATE_CANCELED",
    ]
    assert shown in page and (folder / "stipt.toml").read_text().partition("\n\n")[2] in page


def test_the_a2a_probe_knows_every_state_of_the_sdk():
    probe = tomllib.loads((ROOT / "examples" / "a2a" / "stipt.toml").read_text())["probes"]["a2a-task"]
    going_on = {
        state
        for state in TaskState.keys()  # noqa: SIM118
        if not any(jmespath.search(probe[key], {"status": {"state": state}}) for key in ("until", "fail_if"))
    }
    assert going_on == {"TASK_STATE_UNSPECIFIED", "TASK_STATE_SUBMITTED", "TASK_STATE_WORKING"}


def test_the_a2a_page_s_request_over_http_cancels_a_task_with_its_watch(example, monkeypatch):
    folder = example("a2a")
    config = (folder / "stipt.toml").read_text() + '[tokens]\nplanner = { token = "planner" }'
    request = (ROOT / "docs" / "a2a.md").read_text().partition("```json")[2].partition("```")[0]
    with process(sys.executable, "translator.py", stdout=subprocess.PIPE, text=True) as translator:
        monkeypatch.setenv("A2A_URL", url := translator.stdout.readline().strip())
        with (
            serve(folder, config, a_function_raises=True) as served,
            httpx2.Client(base_url=url, headers={"A2A-Version": "1.0"}, timeout=60) as agent,
        ):

            def send(text, **options):
                message = {"messageId": text, "role": "ROLE_USER", "parts": [{"text": text}], **options}
                body = {"message": message, "configuration": {"returnImmediately": bool(options)}}
                return agent.post("/message:send", json=body).json()["task"]["id"]

            def cancelled_watch(task):
                watch = served.watch("planner", **json.loads(request.replace("TASK_ID", task))).json()["id"]
                assert served.call("planner", "POST", f"watches/{watch}/cancel").is_success

            cancelled_watch(task := send("Etruscan", taskId=send("Good morning")))
            eventually(lambda: not served.app.inbox("planner"))
            assert agent.get(f"/tasks/{task}").json()["status"]["state"] == "TASK_STATE_CANCELED"

            cancelled_watch("lost")
            eventually(lambda: any(each.event == "failed" for each in served.app.history()))
            assert [each.event for each in served.app.inbox("planner")] == ["cancelled"]


def test_dutch_payroll_from_a_csv_and_from_a_workbook(example):
    folder, question = (
        example("dutch-payroll"),
        ("list", "--job", "payroll", "--from", "2026-12-01", "--json"),
    )
    dates = stipt(*question).json["results"][0]["dates"]
    assert (dates[0], dates[6]) == ("2026-12-23T09:00", "2027-06-24T09:00")
    book = Workbook()
    for row in (
        ["Sluitingsdagen"],
        ["Datum", "Reden"],
        [date(2026, 12, 24), "Kerst"],
        [date(2027, 6, 25), "Uitje"],
    ):
        book.active.append(row)
    book.save("closures.xlsx")
    (folder / "stipt.toml").write_text(
        (folder / "stipt.toml").read_text().replace("closures.csv", "closures.xlsx")
    )
    assert stipt(*question).json["results"][0]["dates"] == dates


def test_reminders_under_four_uvicorn_workers(example):
    folder, port = example("reminders"), free_port()
    assert "1 passed" in output(sys.executable, "-m", "pytest", "-q")
    with process(sys.executable, "-m", "uvicorn", "reminders:api", "--workers", 4, "--port", port) as server:
        try:
            eventually(lambda: listens(port))
            urlopen(
                Request(f"http://127.0.0.1:{port}/reminders/7?tz=UTC&cron=*+*+*+*+*+*", method="PUT")
            ).close()
            sent = folder / "sent.txt"
            eventually(lambda: sent.exists() and len(sent.read_text().splitlines()) >= 3)
        finally:
            server.terminate()
            server.wait()
    assert len(set(lines := sent.read_text().splitlines())) == len(lines)


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_installed_elsewhere_with_no_extras_it_fires_a_job(tmp_path, way):
    uv, installed = program("uv"), tmp_path / "venv" / "bin" / "stipt"
    source = f"git+{ROOT.as_uri()}"
    if way == "wheel":
        output(uv, "build", "--wheel", "--out-dir", tmp_path, ROOT)
        (source,) = tmp_path.glob("*.whl")
    elif not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    output(uv, "venv", "--python", sys.executable, tmp_path / "venv")
    output(uv, "pip", "install", "--python", tmp_path / "venv", source)
    job = '[jobs.j]\nkairos = "bizDay"\ncalendar = "holidays:NL?through=2099"\ntz = "UTC"\nlookback = "9d"\n'
    (tmp_path / "stipt.toml").write_text(f'{job}starts_at = "2026-01-01"\nrun = "touch fired"')
    output(installed, "run", "--once", "--config", tmp_path / "stipt.toml")
    assert (tmp_path / "fired").exists()
    refused = subprocess.run(
        [installed, "run", "--listen", "0"], cwd=tmp_path, capture_output=True, text=True
    )
    assert "`server` extra" in refused.stderr
