"""The timetable on a real Airflow. `make airflow` runs this file, whose name keeps it out of `make test`."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pendulum
import pytest
import time_machine

from stipt import Schedule, StiptError

WORKDAYS = Schedule.kairos("bizDay |> at(T09:00)", tz="Europe/London", calendar="holidays:GB-ENG")
DAG_FILE = """
from datetime import UTC, datetime

from airflow.providers.standard.operators.empty import EmptyOperator
from airflow.sdk import DAG

from stipt import Schedule
from stipt.integrations.airflow import StiptTimetable

workdays = Schedule.kairos("bizDay |> at(T09:00)", tz="Europe/London", calendar="holidays:GB-ENG")
dates = {"start_date": datetime(2025, 4, 16, tzinfo=UTC), "end_date": datetime(2025, 4, 23, tzinfo=UTC)}
with DAG("easter", schedule=StiptTimetable(workdays), catchup=True, **dates):
    EmptyOperator(task_id="nothing")
ended = Schedule.rrule("DTSTART:20250417T080000Z\\nRRULE:FREQ=DAILY;INTERVAL=5;COUNT=2")
with DAG("by_hand", schedule=StiptTimetable(ended), is_paused_upon_creation=True):
    EmptyOperator(task_id="nothing")
"""


@pytest.fixture(scope="module", autouse=True)
def home(tmp_path_factory):
    """An Airflow that has nothing of the developer's, serves nothing and reports to nobody."""
    folder = tmp_path_factory.mktemp("airflow")
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("AIRFLOW")]:
            patch.delenv(name)
        patch.setenv("AIRFLOW_HOME", str(folder))
        patch.setenv("AIRFLOW__CORE__PARALLELISM", "1")
        patch.setenv("DO_NOT_TRACK", "1")
        patch.setenv("SCARF_ANALYTICS", "false")
        for switch in (
            "CORE__LOAD_EXAMPLES",
            "CORE__DAGS_ARE_PAUSED_AT_CREATION",
            "METRICS__OTEL_ON",
            "METRICS__STATSD_ON",
            "TRACES__OTEL_ON",
            "SENTRY__SENTRY_ON",
            "SCHEDULER__ENABLE_HEALTH_CHECK",
        ):
            patch.setenv(f"AIRFLOW__{switch}", "False")
        yield folder


@pytest.fixture(scope="module")
def airflow(home):
    """Airflow reads its settings when it is first imported, so that waits for `home`."""
    from airflow.timetables.base import DataInterval, TimeRestriction

    from stipt.integrations.airflow import StiptTimetable

    return SimpleNamespace(Timetable=StiptTimetable, Interval=DataInterval, Restriction=TimeRestriction)


@pytest.fixture
def following(airflow):
    """The next data interval, with each time as text in UTC."""

    def ask(schedule=WORKDAYS, last=None, start=None, end=None, catchup=True):
        info = airflow.Timetable(schedule).next_dagrun_info(
            last_automated_data_interval=last and airflow.Interval(*map(at, last)),
            restriction=airflow.Restriction(start and at(start), end and at(end), catchup),
        )
        assert info is None or info.run_after == info.data_interval.end
        return info and shown(info.data_interval)

    return ask


@pytest.fixture(scope="module")
def deployed(home):
    (home / "dags").mkdir()
    (home / "dags" / "dags.py").write_text(DAG_FILE)
    command("db", "migrate")
    command("dags", "reserialize")
    (home / "dags" / "dags.py").unlink()  # From here on, there is only what was serialised.


def command(*words):
    done = subprocess.run([Path(sys.executable).with_name("airflow"), *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def runs(home, dag):
    query = "select data_interval_start, data_interval_end, state from dag_run where dag_id = ? order by 1"
    with closing(sqlite3.connect(home / "airflow.db")) as database:
        return [(start[:16], end[:16], state) for start, end, state in database.execute(query, [dag])]


def at(text):
    return pendulum.parse(text)


def shown(interval):
    assert all(isinstance(edge, pendulum.DateTime) for edge in interval)
    return tuple(edge.in_timezone("UTC").format("YYYY-MM-DD HH:mm") for edge in interval)


def now_is(text):
    return time_machine.travel(datetime.fromisoformat(text).replace(tzinfo=UTC), tick=False)


def test_the_scheduler_catches_up_over_easter_from_the_serialised_dag(home, deployed):
    command("scheduler", "--skip-serve-logs", "--num-runs", "12")
    assert runs(home, "easter") == [
        ("2025-04-16 08:00", "2025-04-17 08:00", "success"),
        ("2025-04-17 08:00", "2025-04-22 08:00", "success"),
        ("2025-04-22 08:00", "2025-04-23 08:00", "success"),
    ]


def test_a_run_that_is_triggered_by_hand_gets_the_last_whole_interval(home, deployed):
    command("dags", "trigger", "by_hand", "--logical-date", "2025-04-22T12:00:00+00:00")
    assert runs(home, "by_hand") == [("2025-04-17 08:00", "2025-04-22 08:00", "queued")]


@pytest.mark.parametrize("moment", ["2025-04-22 08:00", "2025-04-23 07:59"])
def test_a_manual_interval_is_the_last_that_has_ended(airflow, moment):
    interval = airflow.Timetable(WORKDAYS).infer_manual_data_interval(run_after=at(moment))
    assert shown(interval) == ("2025-04-17 08:00", "2025-04-22 08:00")


def test_it_is_stored_as_json_and_checked_against_its_fingerprint(airflow):
    text = json.dumps(airflow.Timetable(WORKDAYS).serialize())
    assert airflow.Timetable.deserialize(json.loads(text)).schedule == WORKDAYS
    with pytest.raises(StiptError, match="fingerprint"):
        airflow.Timetable.deserialize(json.loads(text.replace("T09:00", "T10:00")))


def test_stored_data_sets_no_attribute_of_the_schedule(airflow):
    data = airflow.Timetable(WORKDAYS).serialize()
    data["schedule"]["attributes"] = {"next": None}
    assert airflow.Timetable.deserialize(data).schedule.next(datetime(2025, 4, 18)).day == 22


def test_it_takes_only_a_schedule(airflow):
    with pytest.raises(StiptError, match="takes a Schedule, not str"):
        airflow.Timetable("0 9 * * *")


def test_the_start_and_end_dates_include_an_interval_that_starts_on_them(following):
    easter = ("2025-04-17 08:00", "2025-04-22 08:00")
    assert following(start="2025-04-17 08:00", end="2025-04-17 08:00") == easter
    assert following(start="2025-04-17 08:00:00.000001")[0] == "2025-04-22 08:00"
    assert following(start="2025-04-17", end="2025-04-17 07:59") is None


def test_a_start_date_that_was_moved_past_the_last_run_holds(following):
    last = ("2025-04-14 08:00", "2025-04-15 08:00")
    assert following(last=last, start="2025-04-18")[0] == "2025-04-22 08:00"


@pytest.mark.parametrize("last", [None, ("2025-01-06 09:00", "2025-01-07 09:00")])
@pytest.mark.parametrize("start", [None, "2025-01-01"])
def test_without_catchup_only_the_last_interval_that_has_ended_runs(following, last, start):
    with now_is("2025-04-22 08:00"):
        assert following(last=last, start=start, catchup=False) == ("2025-04-17 08:00", "2025-04-22 08:00")


def test_without_catchup_no_interval_runs_twice_or_before_the_start_date(following):
    with now_is("2025-04-22 12:00"):
        last = ("2025-04-17 08:00", "2025-04-22 08:00")
        assert following(last=last, catchup=False) == ("2025-04-22 08:00", "2025-04-23 08:00")
        assert following(start="2025-05-03", catchup=False) == ("2025-05-06 08:00", "2025-05-07 08:00")


@pytest.mark.parametrize("now", ["2025-01-01", "2025-06-01 09:00", "2025-06-01 12:00"])
def test_before_any_interval_has_ended_the_first_is_next_and_a_manual_one_is_empty(airflow, following, now):
    june = Schedule.rrule("DTSTART:20250601T090000Z\nRRULE:FREQ=DAILY")
    with now_is(now):
        assert following(june, catchup=False) == ("2025-06-01 09:00", "2025-06-02 09:00")
    assert airflow.Timetable(june).infer_manual_data_interval(run_after=at(now)) == (at(now), at(now))


def test_a_changed_schedule_goes_on_where_the_last_interval_ended(following):
    last = ("2025-04-15 12:00", "2025-04-16 12:00")
    assert following(last=last, start="2025-01-01") == ("2025-04-16 12:00", "2025-04-17 08:00")


def test_after_an_empty_interval_no_run_is_lost_and_no_logical_date_repeats(airflow):
    info = airflow.Timetable(WORKDAYS).next_dagrun_info(
        last_automated_data_interval=airflow.Interval.exact(at("2025-04-16 08:00")),
        restriction=airflow.Restriction(None, None, True),
    )
    assert info.logical_date > at("2025-04-16 08:00")
    assert info.run_after == at("2025-04-17 08:00")


def test_a_calendar_that_has_run_out_is_logged(airflow, following, caplog):
    assert following(start="2900-01-01") is None
    assert "nothing more will run: holidays:GB-ENG covers only" in caplog.text
    caplog.clear()
    airflow.Timetable(WORKDAYS).infer_manual_data_interval(run_after=at("2900-01-01"))
    assert "holidays:GB-ENG covers only" in caplog.text
