import itertools
from pathlib import Path

import pytest

from stipt import App, Schedule, StiptError
from stipt.errors import Conflict
from tests.support.cli import stipt

DAILY = Schedule.cron("0 9 * * *", tz="UTC")


@pytest.fixture
def app(tmp_path, database, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("stipt.services.jobs.programs._PUT_AT_ONCE", 3)
    config = '[destinations.out]\nfile = "out"\n[jobs.declared]\ncron = "0 9 * * *"\ntz = "UTC"\nto = "out"'
    (tmp_path / "stipt.toml").write_text(f'database = "{database}"\n{config}')
    with App.from_file("stipt.toml") as app:
        yield app


def job(name, **more):
    return {"name": name, "schedule": DAILY, "to": "out", **more}


def stored(app):
    return [each.name for each in app.jobs() if each.state != "unpublished"]


def test_jobs_are_stored_in_their_order_and_a_repeat_changes_nothing(app):
    jobs = [job("a"), job("b", tags=["old"]), job("b", tags=["new"]), job("c", schedule=None, after="b")]
    app.put_jobs(iter(jobs), reason="the import")
    assert [(it.name, it.tags) for it in app.jobs(limit=3)] == [("a", ()), ("b", ("new",)), ("c", ())]
    history = app.history()
    assert {each.reason for each in history} == {"the import"}
    app.put_jobs([jobs[0], *jobs[2:]])
    assert app.history() == history


@pytest.mark.parametrize(
    "bad, error, words",
    [
        (job("bad", to="nowhere"), StiptError, "job `bad`: there is no destination `nowhere`"),
        (job("bad", lookback="soon"), StiptError, "job `bad`"),
        (job("declared"), Conflict, "`declared` is declared in a config"),
        ({"schedule": DAILY}, StiptError, "a job needs a name"),
        (("bad", DAILY), StiptError, "a job needs a name"),
    ],
)
def test_those_before_one_that_is_refused_have_been_stored_and_none_after_it(app, bad, error, words):
    with pytest.raises(error, match=words):
        app.put_jobs([*map(job, "abce"), bad, job("f")])
    assert stored(app) == list("abce")


def test_the_command_lists_them_page_by_page_in_one_order_on_every_database(app, monkeypatch):
    monkeypatch.setattr("stipt.cli.jobs._PAGE", 2)
    names = ["B", "a", "a-b", "a.a", "aa", "z", "é"]
    app.put_jobs(job(name, tags=["t"] * (name != "aa")) for name in reversed(names))

    def listed(*options):
        return [each["name"] for each in stipt("jobs", "--json", *options).json["jobs"]]

    assert listed() == sorted([*names, "declared"])
    assert listed("--tag", "t") == [name for name in names if name != "aa"]
    assert listed("--after", "a", "-n", "3") == ["a-b", "a.a", "aa"]
    assert listed("--after", "é") == []
    assert all(f"\n{name} " in stipt("jobs").out for name in names)
    assert stipt("jobs", "-n", "2").err.endswith("add --after a\n") and not stipt("jobs", "-n", "8").err


def test_a_job_from_a_slow_source_does_not_wait_for_its_batch(app, monkeypatch):
    monkeypatch.setattr("stipt.services.jobs.programs.monotonic", itertools.count().__next__)

    def source():
        yield job("a")
        assert stored(app) == ["a"]
        yield job("b")

    app.put_jobs(source())


def test_status_says_to_start_the_program_where_the_command_would_lack_its_destinations(app, database):
    app.put_jobs([job("a")])
    assert app.status().problems[0].text.endswith("Start one with `stipt run`.")
    with App(app.name, database=database) as bare:
        assert "Start the program that has the jobs' destinations" in bare.status().problems[0].text


def test_a_job_gives_back_its_data(app):
    app.put_job("a", DAILY, to="out", data={"customer": 17})
    assert [each.data for each in app.jobs()] == [{"customer": 17}, None]


@pytest.mark.parametrize("slip", [{"to": print}, {"after": [print]}])
def test_a_function_in_place_of_a_name_is_refused_with_the_cure(app, slip):
    with pytest.raises(StiptError, match=r"not a function\n.*@app.destination"):
        app.put_job("a", DAILY, **slip)


def test_no_calendar_may_be_given_as_none(app):
    assert app.schedule(cron="0 9 * * *", tz="UTC", calendar=None) == DAILY


def test_a_runner_says_once_that_it_lacks_a_destination(app, database, caplog):
    with App(app.name, database=database) as program:
        program.put_job("a", DAILY, to="mail")
        program.trigger("a"), program.trigger("a")
    with caplog.at_level("INFO", "stipt"):
        app.run(once=True)
    assert caplog.text.count("there is no destination `mail` here") == 1


def test_an_edit_of_a_job_that_was_put_has_no_bearing_on_the_time_before_it_began(app, caplog):
    app.put_job("a", DAILY, to="out")
    app.put_job("a", Schedule.cron("0 10 * * *", tz="UTC"), to="out")
    assert "changes the past month" not in caplog.text
    app.run(once=True)
    Path("stipt.toml").write_text(Path("stipt.toml").read_text().replace("0 9 ", "0 10 "))
    with App.from_file("stipt.toml") as edited:
        edited.run(once=True)
    assert "changes the past month" in caplog.text and "The job only began at" in caplog.text
