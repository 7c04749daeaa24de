import subprocess
import sys
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from stipt import Schedule, StiptError
from stipt.integrations.apscheduler import StiptTrigger

WORKDAYS = Schedule.kairos("bizDay |> at(T09:00)", tz="Europe/London", calendar="holidays:GB-ENG")
LAST = WORKDAYS.previous(datetime(2900, 1, 1))
STORE = """
from datetime import UTC, datetime
from apscheduler.events import EVENT_JOB_EXECUTED
from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
from apscheduler.schedulers.background import BackgroundScheduler

scheduler = BackgroundScheduler(jobstores={"default": SQLAlchemyJobStore("sqlite:///jobs.db")}, timezone=UTC)
scheduler.start(paused=True)
"""
ADD = """
from stipt import Schedule
from stipt.integrations.apscheduler import StiptTrigger

schedule = Schedule.kairos("bizDay |> at(T09:00)", tz="Europe/London", calendar="holidays:GB-ENG")
scheduler.add_job(
    "time:time", StiptTrigger(schedule), coalesce=False, misfire_grace_time=None,
    next_run_time=datetime(2025, 4, 16, 8, tzinfo=UTC),
)
"""
RESUME = """
import queue

fired = queue.Queue()
scheduler.add_listener(fired.put, EVENT_JOB_EXECUTED)
scheduler.resume()
print(*(fired.get().scheduled_run_time.isoformat() for _ in range(3)))
scheduler.shutdown()
"""


def utc(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def test_another_process_fires_the_stored_job_at_each_point_that_was_missed(tmp_path):
    subprocess.run([sys.executable, "-c", STORE + ADD], cwd=tmp_path, check=True)
    fired = subprocess.check_output([sys.executable, "-c", STORE + RESUME], cwd=tmp_path, text=True)
    assert fired.split() == [f"2025-04-{day}T08:00:00+00:00" for day in (16, 17, 22)]


def test_a_new_job_fires_at_the_first_point_that_is_not_past():
    trigger, point = StiptTrigger(WORKDAYS), utc("2025-04-17 08:00")
    assert trigger.get_next_fire_time(None, point) == point
    assert trigger.get_next_fire_time(None, point + timedelta(microseconds=1)) == utc("2025-04-22 08:00")


def test_the_hour_that_repeats_is_told_apart():
    trigger = StiptTrigger(Schedule.cron("0 * * * *", tz="Europe/London"))
    first = trigger.get_next_fire_time(None, utc("2025-10-26 00:00"))
    again = datetime(2025, 10, 26, 1, fold=1, tzinfo=ZoneInfo("Europe/London"))
    assert trigger.get_next_fire_time(None, again) - first == timedelta(hours=1)


def test_it_takes_only_a_schedule():
    with pytest.raises(StiptError, match="takes a Schedule, not str"):
        StiptTrigger("0 9 * * *")


@pytest.mark.parametrize(
    ("previous", "warning"),
    [
        (LAST, "nothing more will run"),
        (LAST - timedelta(days=20), "will soon run out of data"),
        (utc("1700-01-01"), "may have wrong or missing points"),
    ],
)
def test_a_calendar_that_runs_out_is_logged(caplog, previous, warning):
    following = StiptTrigger(WORKDAYS).get_next_fire_time(previous, previous)
    assert (following is None) == (previous == LAST)
    [record] = caplog.records
    assert record.levelname == "WARNING"
    assert warning in record.message and "holidays:GB-ENG covers only" in record.message


def test_nothing_is_logged_while_the_data_lasts_or_when_a_schedule_simply_ends(caplog):
    early = LAST - timedelta(days=60)
    assert StiptTrigger(WORKDAYS).get_next_fire_time(early, early) > early
    once = Schedule.rrule("DTSTART:20250601T090000Z\nRRULE:FREQ=DAILY;COUNT=1")
    assert StiptTrigger(once).get_next_fire_time(None, utc("2025-06-02")) is None
    assert not caplog.records
