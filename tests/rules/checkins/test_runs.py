import pytest

from stipt import Schedule
from stipt.rules.checkins import runs
from stipt.rules.checkins.runs import KnownRun, Ping, Signal
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.timeline.durations import DAY
from stipt.timeline.zones import load_zone
from tests.support.rules import at, policy

ZONE = load_zone("Europe/Amsterdam")
KNOWN = [
    KnownRun("newer", "sending", None, 4),
    KnownRun("plain", "sending", None, 3),
    KnownRun("named", "sending", "a", 2),
    KnownRun("ended", "failed", "b", 1),
    KnownRun("given up", "unknown", "c", 0),
    KnownRun("long ago", "failed", "b", 0),
]


@pytest.mark.parametrize(
    ("signal", "rid", "key"),
    [
        (Signal.START, None, None),
        (Signal.START, "new", None),
        (Signal.START, "a", "named"),
        (Signal.SUCCESS, None, "named"),
        (Signal.FAILURE, "new", "plain"),
        (Signal.FAILURE, "b", "ended"),
        (Signal.SUCCESS, "b", None),
        (Signal.START, "b", None),
        (Signal.SUCCESS, "c", "given up"),
        (Signal.START, "c", None),
    ],
)
def test_a_ping_is_of_the_run_with_its_rid_or_else_ends_the_oldest_open_one(signal, rid, key):
    run = runs.run_of(Ping("job", signal, rid), KNOWN)
    assert (run and run.key) == key
    assert runs.run_of(Ping("job", signal, rid), []) is None


def test_a_ping_is_a_repeat_only_if_it_says_what_is_on_record():
    repeats = {
        (signal, state)
        for signal in Signal
        for state in ("sending", "unknown", "failed", "delivered")
        if runs.is_repeat(Ping("job", signal), KnownRun("key", state, None, 0))
    }
    assert repeats == {(Signal.START, "sending"), (Signal.SUCCESS, "delivered"), (Signal.FAILURE, "failed")}
    assert not runs.is_repeat(Ping("job", Signal.FAILURE, exit_code=2), KnownRun("key", "failed", None, 0, 1))


@pytest.mark.parametrize(
    ("start", "before", "coming", "point"),
    [
        ("05:55", "05:00", "06:00", "06:00"),
        ("05:54:59.999", "05:00", "06:00", "05:00"),
        ("05:59", "05:58", "06:00", "06:00"),
        ("05:58:59.999", "05:58", "06:00", "05:58"),
        ("05:55", None, "06:00", "06:00"),
        ("05:54", None, "06:00", None),
        ("05:59", "05:00", None, "05:00"),
    ],
)
def test_a_run_may_be_five_minutes_early_or_half_the_gap(start, before, coming, point):
    assert runs.point_of(at(start), before and at(before), coming and at(coming)) == (point and at(point))


@pytest.mark.parametrize(
    ("after", "state", "why"),
    [
        (DAY, "failed", None),
        (0, None, None),
        (DAY + 1, "missed", "lies more than 1d back"),
        (0, "delivered", "has already succeeded"),
        (0, "sending", "is being run"),
    ],
)
def test_a_run_is_unplanned_if_its_point_is_taken_or_too_far_back(after, state, why):
    point = at("2027-05-04T05:00")
    expected = why and f"its latest point, 2027-05-04T07:00:00+02:00, {why}"
    assert runs.why_unplanned(point + after, point, state, DAY, ZONE) == expected
    assert runs.why_unplanned(point, None, state, DAY, ZONE) == "the job has had no point yet"


@pytest.mark.parametrize(
    ("now", "calendar", "off"),
    [
        ("2027-05-08T00:50", "holidays:NL?through=2099", False),
        ("2027-05-08T00:51", "holidays:NL?through=2099", True),
        ("2027-05-10T09:00", "holidays:NL?through=2099", False),
        ("2027-05-08T09:00", None, False),
    ],
)
def test_a_day_off_begins_once_the_last_point_is_overdue(now, calendar, off):
    plan = Schedule.cron("50 23 * * 1-5", tz="UTC", calendar=calendar)._plan
    assert runs.is_day_off(at(now), at("2027-05-07T23:50"), policy(), plan) is off


def test_unplanned_runs_are_alerted_once_for_each_day_in_the_jobs_zone():
    alert = runs.unplanned("job", at("2027-05-04T23:00"), "why", ZONE)
    assert (alert.event, alert.cause, alert.job) == ("unplanned", "unplanned job 2027-05-05", "job")
    assert alert.text == "Job job ran at 2027-05-05T01:00:00+02:00, outside its plan: why."


def test_an_ending_has_an_outcome():
    assert Ping("job", Signal.SUCCESS, body="out").outcome == Outcome(Result.ACCEPTED, None, "out")
    assert Ping("job", Signal.FAILURE).outcome == Outcome(Result.ERROR, "it said that it failed")
    assert Ping("job", Signal.FAILURE, exit_code=2).outcome == Outcome(Result.ERROR, "exit code 2", None, 2)


def test_a_day_off_begins_after_a_stated_finish_by_also_on_the_eve_of_a_working_day():
    plan = Schedule.cron("50 23 * * 1-5", tz="UTC", calendar="holidays:NL?through=2099")._plan
    friday, sunday = at("2027-05-07T23:50"), at("2027-05-09T06:00")
    for finish_by, last in (("06:00", at("2027-05-08T06:00")), ("30h10m", sunday)):
        off = [runs.is_day_off(now, friday, policy(finish_by=finish_by), plan) for now in (last, last + 1)]
        assert off == [False, True]
