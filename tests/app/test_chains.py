"""Jobs that wait, from Python."""

import sys
from datetime import date, time, timedelta

import pytest

from stipt import App, Schedule, StiptError
from stipt.testing import simulate

NIGHTLY = Schedule.kairos("bizDay |> at(T05:00)", tz="Europe/London", calendar="holidays:GB-ENG")


@pytest.fixture
def app(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with App("night", database=tmp_path / "stipt.db") as app:
        yield app


def test_simulate_runs_a_chain_in_order_whichever_job_is_declared_first(app, tmp_path):
    ran = []

    @app.job(after=["load"], finish_by=time(7, 30))
    def report(firing):
        ran.append(("report", firing.date, firing.previous_at.date()))

    @app.job(NIGHTLY, wait_for={"glob": "{date}.csv"}, wait_until=timedelta(minutes=5))
    def load(firing):
        ran.append(("load", firing.waited_for["paths"]))

    (tmp_path / "2027-05-04.csv").touch()
    week = simulate(app, "2027-05-01", "2027-05-06")
    assert ran == [
        ("load", [str(tmp_path / "2027-05-04.csv")]),
        ("report", date(2027, 5, 4), date(2027, 4, 30)),
    ]
    assert [firing.job for firing in week] == ["load", "report"]
    assert [(each.firing.job, each.firing.date.day) for each in week.failures] == [("load", 5), ("report", 5)]
    assert "waited in vain for 2027-05-05.csv" in week.failures[1].error


def test_a_function_is_retried_for_the_code_that_it_exits_with(app):
    codes = [75, 75, 1, 0]
    app.job(NIGHTLY, name="load", retry={"attempts": 5, "on": [75]})(lambda firing: sys.exit(codes.pop(0)))
    simulate(app, "2027-05-04", "2027-05-05")
    assert codes == [0]


def test_simulate_lists_a_chain_in_the_order_in_which_it_ran(app):
    app.job(NIGHTLY, name="z")(print)
    app.job(after="z", name="a")(print)
    assert [firing.job for firing in simulate(app, "2027-05-04", "2027-05-05")] == ["z", "a"]


def test_simulate_does_not_wait_for_what_lies_before_its_start_nor_run_a_command(app, tmp_path):
    app.job(Schedule.cron("0 23 * * *", tz="UTC"), name="load")(print)
    app.job(Schedule.cron("0 1 * * *", tz="UTC"), name="report", after="load", wait_for={"run": "touch ran"})(
        print
    )
    day = simulate(app, "2027-05-04", "2027-05-05")
    assert [firing.job for firing in day] == ["report", "load"] and not day.failures
    assert not (tmp_path / "ran").exists()


def test_a_job_that_was_put_follows_the_schedule_of_its_leader(app):
    app.put_job("load", NIGHTLY, to=["x"])
    app.put_job("report", after=["load"], to=["x"])
    app.put_job("mail", after=["report"], to=["x"])
    app.put_job("load", Schedule.cron("0 6 * * *", tz="UTC"), to=["x"])
    assert {job.schedule for job in app.jobs()} == {"0 6 * * *"}
    assert app.jobs()[2].after == ("load",)


def test_what_cannot_be_waited_for_is_refused(app):
    app.put_job("load", NIGHTLY, to=["x"])
    app.put_job("report", after=["load"], to=["x"])
    for change, refusal in (
        (lambda: app.put_job("mail", after=["repot"], to=["x"]), "there is no job `repot`"),
        (lambda: app.put_job("load", NIGHTLY, after=["report"], to=["x"]), "would wait for itself"),
        (lambda: app.put_job("mail", to=["x"]), "its schedule is no Schedule"),
        (lambda: app.remove_job("load"), "`report` waits for the job `load`"),
    ):
        with pytest.raises(StiptError, match=refusal):
            change()


@pytest.mark.parametrize(
    ("awaited", "refusal"), [("nobody", "there is no job `nobody`"), ("a", "for itself")]
)
def test_a_program_whose_jobs_cannot_all_run_does_not_start(app, awaited, refusal):
    app.job(after="b", name="a")(print)
    app.job(after=awaited, name="b")(print)
    with pytest.raises(StiptError, match=refusal):
        app.run(once=True)
