import pytest

from stipt.plans.build import build_plan
from stipt.plans.snapshot import Definition
from stipt.plans.table import Calendar
from stipt.rules.jobs.doubts import Bounds, doubts_about
from tests.support.rules import Listed, at, cron, hours

NOW, ALWAYS = at("2026-07-01"), Bounds(None, None)


def on_business_days(text, on_closed, tz="UTC"):
    return build_plan(Definition("cron", text, tz, on_closed=on_closed), None, Calendar())


def test_a_stray_point_is_doubted_but_not_a_schedule_that_once_per_is_meant_to_thin_out():
    stray = Listed([at("2026-07-01T09:00"), at("2026-07-31T09:00"), at("2026-09-01T09:00")])
    assert doubts_about(stray, "month", ALWAYS, NOW) == [
        '2026-07 has two points, and once_per = "month" skips the second'
    ]
    assert doubts_about(stray, "week", ALWAYS, NOW) == doubts_about(stray, "instant", ALWAYS, NOW) == []
    assert doubts_about(stray, "month", Bounds(at("2026-07-02"), None), NOW) == []
    assert doubts_about(cron("0 9 1,15 * *"), "month", ALWAYS, NOW) == []


@pytest.mark.parametrize(
    ("on_closed", "bounds", "lost"),
    [
        (
            "preceding",
            Bounds(at("2026-08-01"), None),
            "2026-07-31T09:00:00+00:00, which is before `starts_at`",
        ),
        ("preceding", Bounds(at("2026-07-31T09:00"), None), None),
        (
            "following",
            Bounds(None, at("2026-08-03T09:00")),
            "2026-08-03T09:00:00+00:00, which is past `ends_at`",
        ),
        ("following", Bounds(at("2026-08-01"), at("2026-08-04")), None),
    ],
)
def test_a_point_that_is_moved_out_of_its_job_s_bounds(on_closed, bounds, lost):
    plan = on_business_days("0 9 1 * *", on_closed)
    expected = [f"`on_closed` moves a point to {lost}, so it does not fire"] * bool(lost)
    assert doubts_about(plan, "instant", bounds, NOW) == expected
    assert doubts_about(plan, "instant", bounds, at("2026-09-01")) == []


@pytest.mark.parametrize(
    ("text", "tz", "drifts"),
    [
        ("14d from 2026-07-03", "Europe/London", True),
        ("14d from 2026-07-03", "Asia/Tokyo", False),
        ("14d", "Europe/London", False),
        ("25h from 2026-07-03", "Europe/London", False),
    ],
)
def test_whole_days_from_a_stated_time_drift_with_summer_time(text, tz, drifts):
    doubts = doubts_about(build_plan(Definition("every", text, tz)), "instant", ALWAYS, NOW)
    assert ["INTERVAL=14 keeps it" in each for each in doubts] == [True] * drifts


@pytest.mark.parametrize(("once_per", "most"), [("week", 54), ("month", 13)])
def test_a_schedule_is_meant_to_be_thinned_out_if_it_has_more_points_than_a_year_touches_periods(
    once_per, most
):
    def doubts(count):
        return doubts_about(Listed([NOW + hours(n) for n in range(count)]), once_per, ALWAYS, NOW)

    assert doubts(most) and not doubts(most + 1)


def test_of_the_points_that_are_moved_out_only_the_first_is_named_in_the_job_s_zone():
    plan = on_business_days("0 9,10 1 * *", "preceding", "Asia/Tokyo")
    (doubt,) = doubts_about(plan, "instant", Bounds(at("2026-08-01"), at("2027-01-01")), NOW)
    assert "2026-07-31T09:00:00+09:00, which is before `starts_at`" in doubt


@pytest.mark.parametrize(
    ("on_closed", "bounds"),
    [("preceding", Bounds(at("2026-08-01"), None)), ("following", Bounds(None, at("2026-08-02")))],
)
def test_a_bound_is_doubted_only_until_it_is_reached(on_closed, bounds):
    plan, bound = on_business_days("0 9 1 * *", on_closed), bounds.starts_at or bounds.ends_at
    assert doubts_about(plan, "instant", bounds, bound - 1)
    assert not doubts_about(plan, "instant", bounds, bound)
