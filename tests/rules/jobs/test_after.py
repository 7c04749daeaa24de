import pytest

from stipt.rules.jobs import after
from stipt.rules.jobs.claim import LOOK_BACK
from tests.support.rules import Listed, at, cron, policy, revision

PLANS = {"hourly": cron("0 * * * *"), "half past": cron("30 * * * *")}
EDITED = [
    revision(fingerprint="hourly", starts_at=at("03:00"), ends_at=at("06:10")),
    revision(fingerprint="half past", starts_at=at("06:10"), policy=policy(ends_at=at("09:00"))),
]
ALWAYS = (0, at("2100-01-01"))


def latest(lo, hi):
    return after.latest_point(EDITED, PLANS.get, at(lo), at(hi))


def test_a_firing_seeks_after_its_previous_point_and_up_to_its_own():
    assert after.stretch_before(PLANS["hourly"], at("06:00")) == (at("05:00") + 1, at("06:00") + 1)


def test_a_trigger_between_points_and_a_first_point_seek_as_far_back_as_there_is():
    for plan, point in ((PLANS["hourly"], at("06:00") - 1), (Listed([at("06:00")]), at("06:00"))):
        assert after.stretch_before(plan, point) == (point - LOOK_BACK, point + 1)


def test_each_point_is_that_of_the_revision_that_owned_it():
    assert (latest("04:00", "06:20"), latest("04:00", "06:40")) == (at("06:00"), at("06:30"))
    assert after.earliest_point(EDITED, PLANS.get, at("05:10"), at("08:00")) == at("06:00")
    assert after.earliest_point(EDITED, PLANS.get, at("06:05"), at("08:00")) == at("06:30")


def test_there_is_no_point_past_a_jobs_end():
    assert (
        latest("09:00", "12:00") is after.earliest_point(EDITED, PLANS.get, at("09:00"), at("12:00")) is None
    )


def test_before_a_job_was_added_its_newest_plan_speaks_as_for_a_backfill():
    assert (latest("01:00", "02:50"), latest("01:00", "03:45")) == (at("02:30"), at("03:00"))
    assert after.earliest_point(EDITED, PLANS.get, at("02:40"), at("08:00")) == at("03:00")


def test_a_point_has_one_owner_or_none():
    owners = [after.owner_of(EDITED, at(time)) for time in ("02:59", "03:00", "06:10", "09:00")]
    assert owners == [None, *EDITED, None]


def test_a_circle_is_given_in_the_order_of_the_waiting():
    assert after.circle_in({"a": ["b"], "b": ["c"], "c": ["a"]}) == ["a", "b", "c", "a"]
    assert after.circle_in({"end": ["left", "right"], "left": ["top"], "right": ["top"]}) is None


def test_a_point_has_nothing_to_wait_for_if_the_other_has_had_none_since_the_one_before():
    points, other = (
        [at(f"0{hour}:00") for hour in range(3, 8)],
        Listed([at("02:00"), at("04:00"), at("05:01")]),
    )
    idle = after.with_nothing_to_wait_for(PLANS["hourly"], other, points, ALWAYS)
    assert idle == [at("03:00"), at("05:00"), at("07:00")]
    bounded = after.with_nothing_to_wait_for(PLANS["hourly"], other, points, (at("04:01"), at("05:01")))
    assert bounded == points
    assert after.with_nothing_to_wait_for(PLANS["hourly"], other, [], ALWAYS) == []


@pytest.mark.parametrize(
    ("other", "too_early_for"),
    [
        ("30 5 * * *", "05:30"),
        ("59 16 * * *", "16:59"),
        ("0 17 * * *", None),
        ("0 5 * * *", None),
        ("0 0,6 * * *", None),
        ("0,30 5 * * *", None),
        ("0 1 * * 4", None),
    ],
)
def test_a_firing_comes_too_early_for_a_point_of_that_day_that_is_nearer_than_yesterdays(
    other, too_early_for
):
    plan = cron(other)
    assert after.comes_too_early(at("05:00"), plan.zone, plan) == (too_early_for and at(too_early_for))


def test_the_newest_plan_speaks_for_the_time_before_the_first_however_many_revisions_there_are():
    first = EDITED[0]
    assert after.latest_point([first], PLANS.get, at("01:00"), at("02:50")) == at("02:00")
    assert after.latest_point([first, first, EDITED[1]], PLANS.get, at("01:00"), at("02:50")) == at("02:30")
    assert after.latest_point([], PLANS.get, at("01:00"), at("02:50")) is None


@pytest.mark.parametrize(
    ("other", "idle"), [(at("02:00") + 1, ["04:00"]), (at("03:00"), ["04:00"]), (at("03:00") + 1, ["03:00"])]
)
def test_a_point_of_the_other_serves_the_first_firing_at_or_after_it(other, idle):
    found = after.with_nothing_to_wait_for(
        PLANS["hourly"], Listed([other]), [at("03:00"), at("04:00")], ALWAYS
    )
    assert found == [at(each) for each in idle]


def test_a_chain_is_all_the_jobs_that_after_connects_in_either_direction():
    awaited = {"report": ["load"], "alone": [], "mail": ["report", "fetch"], "archive": ["load"]}
    assert list(after.chains_in(awaited)) == [["archive", "fetch", "load", "mail", "report"], ["alone"]]


def test_a_firing_is_too_early_for_a_point_a_moment_after_it_and_never_for_one_before_it():
    just_after = Listed([at("2026-06-30T05:00"), at("05:00") + 1])
    assert after.comes_too_early(at("05:00"), just_after.zone, just_after) == at("05:00") + 1
    just_before = Listed([at("00:00") - 1])
    assert after.comes_too_early(at("00:00"), just_before.zone, just_before) is None


def test_a_revision_owns_its_period_to_the_last_moment():
    assert after.owner_of(EDITED, at("06:10") - 1) == EDITED[0]
