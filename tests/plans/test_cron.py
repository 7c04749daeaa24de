import random
from datetime import UTC, datetime, timedelta
from itertools import takewhile

import pytest
from cronsim import CronSim, CronSimError

from stipt.errors import ScheduleError
from stipt.plans.build import build_plan, restore_plan
from stipt.plans.snapshot import Definition
from stipt.timeline.durations import DAY, MINUTE
from stipt.timeline.instants import from_datetime, parse_instant, to_datetime
from tests.support.plans import CLOCK_CHANGES, assert_consistent, written


def cron(text, tz="UTC"):
    return build_plan(Definition("cron", text, tz))


def days(text, start, end):
    return [point[:10] for point in written(cron(text), start, end)]


def test_a_fixed_time_that_the_clock_skips_fires_at_the_change():
    assert written(cron("10 2 * * *", "Europe/Paris"), "2027-03-28", "2027-03-29") == [
        "2027-03-28T03:00+02:00"
    ]


def test_several_skipped_times_are_made_up_once():
    assert written(cron("0,30 2,3 * * *", "Europe/Paris"), "2027-03-28", "2027-03-29") == [
        "2027-03-28T03:00+02:00",
        "2027-03-28T03:30+02:00",
    ]


def test_a_fixed_time_that_the_clock_repeats_fires_the_first_time_only():
    assert written(cron("10 2 * * *", "Europe/Paris"), "2027-10-31", "2027-11-01") == [
        "2027-10-31T02:10+02:00"
    ]


def test_a_search_from_inside_the_repeated_hour_does_not_fire_again():
    plan = cron("10 2 * * *", "Europe/Paris")
    lo = parse_instant("2027-10-31T02:05+01:00")
    assert plan.first(lo, lo + 2 * DAY) == parse_instant("2027-11-01T02:10+01:00")


@pytest.mark.parametrize(
    ("day", "end", "count"), [("2027-03-14", "2027-03-15", 23), ("2027-11-07", "2027-11-08", 25)]
)
def test_an_hourly_job_follows_the_clock(day, end, count):
    assert len(written(cron("@hourly", "America/Denver"), day, end)) == count


def test_a_star_in_the_minute_field_is_enough_to_follow_the_clock():
    assert written(cron("*/30 2 * * *", "America/Denver"), "2027-03-14", "2027-03-15") == []


def test_a_seconds_field_does_not_change_how_a_fixed_time_is_made_up():
    plan = cron("0 10 2 * * *", "Europe/Paris")
    assert written(plan, "2027-03-28", "2027-03-29") == ["2027-03-28T03:00+02:00"]


def test_the_midnight_after_a_short_day_is_kept():
    assert written(cron("0 0 * * 1", "Europe/Paris"), "2027-03-27", "2027-03-30") == [
        "2027-03-29T00:00+02:00"
    ]


def test_a_day_without_midnight_fires_when_it_begins():
    assert written(cron("@daily", "America/Havana"), "2024-03-10", "2024-03-11") == ["2024-03-10T01:00-04:00"]


def test_a_change_of_half_an_hour_loses_nothing():
    day = ("2027-10-03", "2027-10-04")
    assert written(cron("5 2 * * *", "Australia/Lord_Howe"), *day) == ["2027-10-03T02:30+11:00"]
    assert [point[11:16] for point in written(cron("0 */6 * * *", "Australia/Lord_Howe"), *day)] == [
        "00:00", "06:00", "12:00", "18:00",
    ]  # fmt: skip


def test_a_change_of_three_hours_or_more_is_not_made_up():
    assert written(cron("0 9 * * *", "Pacific/Apia"), "2011-12-29", "2012-01-01") == [
        "2011-12-29T09:00-10:00",
        "2011-12-31T09:00+14:00",
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0 0 10 * fri", [5, 10, 12, 19, 26]),
        ("0 0 */2 * fri", [5, 19]),
        ("0 0 1-7 * */7", [7]),
        ("0 0 31 2 fri", [5, 12, 19, 26]),
        ("0 0 * * 0", [7, 14, 21, 28]),
        ("0 0 * * 7", [7, 14, 21, 28]),
        ("0 0 * * 1", [1, 8, 15, 22]),
        ("0 0 * FEB,mar Sat-SUN", [6, 7, 13, 14, 20, 21, 27, 28]),
        ("0 0 * february friday", [5, 12, 19, 26]),
        ("0 0 L * *", [28]),
        ("0 0 1,lw * *", [1, 26]),
        ("0 0 * * 3L", [24]),
        ("0 0 * * tue#2,7#1", [7, 9]),
        ("0 0 * * mon#5", []),
        ("0 0 20/4 * *", [20, 24, 28]),
        ("@monthly", [1]),
        ("@WEEKLY", [7, 14, 21, 28]),
    ],
)
def test_the_day_fields_pick_these_days_of_a_february(text, expected):
    assert days(text, "2027-02-01", "2027-03-01") == [f"2027-02-{day:02}" for day in expected]


def test_leap_days_follow_the_century_rule():
    assert days("0 0 29 2 *", "2197-01-01", "2205-01-01") == ["2204-02-29"]
    assert days("0 0 L 2 *", "2400-01-01", "2402-01-01") == ["2400-02-29", "2401-02-28"]


def test_the_first_of_six_fields_is_the_second():
    lo = parse_instant("2027-01-01T00:00Z")
    assert cron("5 6 7 * * *").first(lo, lo + DAY) == parse_instant("2027-01-01T07:06:05Z")


def test_the_first_and_last_years_have_their_points_and_no_others_do():
    plan = cron("@yearly")
    assert to_datetime(plan.first(-(2**62), 2**62)).year == 1
    assert to_datetime(plan.last(-(2**62), 2**62)).year == 9999


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0 0 31 4,6 *", "never fires: there is no day 31 in April or June"),
        ("0 0 */31 * 1#3", "never fires"),
        ("1-5/0 * * * *", "step of zero"),
        ("* * *", "3 fields"),
        ("", "0 fields"),
        ("60 * * * *", "minute field is not between 0 and 59"),
        ("0 0 0 * *", "day-of-month field is not between 1 and 31"),
        ("0 22-2 * * *", "22-23,0-2"),
        ("0 0 * * thur", "did you mean `thu`"),
        ("0 0 * * 1#6", "from 1 to 5"),
        ("0 0 12 * * ?", "Quartz"),
        ("0 0 15W * *", "nearest weekday"),
        ("0, 5 * * * *", "stray comma"),
        ("٣ * * * *", "cannot be read"),
        ("@reboot", "not a time"),
        ("@dayly", "did you mean `@daily`"),
        ("1," * 600 + "1 * * * *", "limit"),
    ],
)
def test_a_faulty_expression_is_refused_with_its_cause(text, cause):
    with pytest.raises(ScheduleError) as refusal:
        cron(text)
    assert cause in str(refusal.value)


def test_an_expression_needs_a_zone():
    with pytest.raises(ScheduleError, match="time zone"):
        cron("@daily", None)


def test_a_window_with_too_many_points_is_refused():
    with pytest.raises(ScheduleError, match="shorter window"):
        cron("* * * * * *").points(0, 36_500 * DAY)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("0 9 * * 1-5", "at 09:00 on Monday to Friday"),
        ("* * * * *", "every minute"),
        ("*/5 * * * *", "every 5 minutes"),
        ("*/7 * * * *", "at minutes 0, 7, 14, … 56 of every hour"),
        ("@hourly", "every hour"),
        ("0 */2 * * *", "every 2 hours"),
        ("5 9-17 * * *", "at minute 5 of hours 9 to 17"),
        ("@daily", "at 00:00 every day"),
        ("*/15 9-17 * * sat,sun", "every 15 minutes during hours 9 to 17 on Saturday and Sunday"),
        ("*/10 * * * * *", "every 10 seconds"),
        ("15 10 9 * * *", "at 09:10:15 every day"),
        (
            "30 8,18 L,1 1,7 *",
            "at 08:30 and 18:30 on day 1 and the last day of the month, in January and July",
        ),
        ("0 9 13 * fri", "at 09:00 on day 13 of the month, and also on Friday"),
        ("0 9 */2 * mon", "at 09:00 on days 1, 3, 5, … 31 of the month, if that is Monday"),
        ("0 9 1-31 * mon", "at 09:00 every day"),
        ("0 9 * * 5L,1#1", "at 09:00 on the first Monday and the last Friday of the month"),
    ],
)
def test_an_expression_is_said_in_words(text, words):
    assert cron(text).describe() == words


def test_a_restored_snapshot_gives_the_same_points():
    plan = cron("30 2 * * *", "Europe/Paris")
    assert (
        restore_plan(plan.snapshot).points(0, 20_000 * DAY).tolist() == plan.points(0, 20_000 * DAY).tolist()
    )


def any_field(rng, lowest, highest, extras=()):
    def term():
        start, end = sorted(rng.choices(range(lowest, highest + 1), k=2))
        return rng.choice(
            [f"{start}", f"{start}", f"{start}-{end}", f"{start}-{end}/{rng.randint(1, 9)}", *extras]
        )

    return rng.choice(["*", f"*/{rng.randint(2, highest)}", term(), f"{term()},{term()}"])


def any_expression(rng):
    every_day = rng.random() < 0.5
    day_fields = [
        any_field(rng, 1, 31, ("L", "LW")),
        any_field(rng, 1, 12),
        any_field(rng, 0, 7, (f"{rng.randint(0, 7)}L", f"{rng.randint(0, 7)}#{rng.randint(1, 5)}")),
    ]
    hour = any_field(rng, 0, rng.choice((3, 23)))
    return " ".join([any_field(rng, 0, 59), hour, *(["*"] * 3 if every_day else day_fields)])


@pytest.mark.parametrize(
    "tz", ["UTC", "America/New_York", "Europe/Dublin", "America/Santiago", "Asia/Kolkata"]
)
def test_generated_expressions_agree_with_cronsim(tz):
    rng = random.Random(tz)
    compared = 0
    for _ in range(120):
        text = any_expression(rng)
        month, day = rng.choice([(3, 7), (3, 28), (4, 4), (9, 5), (10, 24), (10, 31)])
        start = datetime(2026, month, day, 18, tzinfo=UTC)
        end = from_datetime(start + timedelta(days=1 if text.endswith("* * *") else 400))
        try:
            plan = cron(text, tz)
        except ScheduleError:
            with pytest.raises((CronSimError, StopIteration)):
                next(CronSim(text, start))
            continue
        ours = plan.points(from_datetime(start) + 1, end)[:150].tolist()
        theirs = map(from_datetime, CronSim(text, start.astimezone(plan.zone.tzinfo)))
        stop = ours[-1] + 1 if len(ours) == 150 else end
        assert ours == list(takewhile(stop.__gt__, theirs)), text
        compared += len(ours)
    assert compared > 5000


@pytest.mark.parametrize(("tz", "change"), CLOCK_CHANGES)
def test_any_way_of_asking_gives_the_same_points_around_a_clock_change(tz, change):
    rng = random.Random(tz)
    for text in ["*/20 * * * *", "0,15,59 0-23 * * *", "30 0-2 * * *", "0 0 * * *", "0 */4 * * *"]:
        assert_consistent(cron(text, tz), parse_instant(change), 5 * MINUTE, rng)
