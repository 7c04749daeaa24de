import re

import pytest

from stipt.errors import ScheduleError
from stipt.plans.plan import EVALUATOR_VERSION
from stipt.rules.deliveries.delivery import Retry
from stipt.rules.jobs.revision import (
    END_OF_TIME,
    backfill_command,
    first_revision,
    moved_points,
    plan_changed,
    policy_from_stored,
    rewound,
    takes_over_at,
)
from stipt.timeline.durations import DAY
from tests.support.rules import Listed, at, hours, policy, revision

NOON = at("12:00")


class Dense(Listed):
    """A plan that gives up on a window of more than an hour."""

    def firings(self, lo, hi):
        if hi - lo > hours(1):
            raise ScheduleError("too much work")
        return super().firings(lo, hi)


class Unevaluable(Listed):
    def firings(self, lo, hi):
        raise ScheduleError("too much work")


def test_a_policy_is_stored_in_one_spelling_and_comes_back_equal():
    settings = policy(to=("out", "other"), data={"b": 1, "a": "é"})
    assert settings.stored() == (
        '{"catch_up":"all","data":{"a":"é","b":1},"ends_at":null,"jitter":0,"label_from":null,'
        '"lookback":3600000,"message":null,"on_uncovered":"fire","once_per":"instant","overlap":"queue",'
        '"starts_at":null,"timeout":null,"title":null,"to":["out","other"]}'
    )
    assert policy_from_stored(settings.stored()) == settings


def test_a_policy_without_its_content_keeps_every_other_setting():
    full = policy(message="Pay Ada", title="Payday", data={"iban": "NL00"}, lookback=hours(2))
    assert full.without_content() == policy(lookback=hours(2))


def test_a_current_revision_owns_all_from_its_start_to_the_last_day_of_9999():
    assert revision(starts_at=NOON).window(at("09:00")) == (NOON, END_OF_TIME)
    assert at("9999-12-31") == END_OF_TIME


def test_a_window_is_cut_to_the_revision_s_period():
    replaced = revision(starts_at=at("09:00"), ends_at=at("17:00"))
    assert replaced.window(at("00:00"), at("23:00")) == (at("09:00"), at("17:00"))
    assert replaced.window(at("10:00"), at("11:00")) == (at("10:00"), at("11:00"))


def test_a_window_is_cut_to_the_job_s_own_bounds():
    bounded = revision(policy=policy(starts_at=at("09:00"), ends_at=at("17:00")))
    assert bounded.window(at("00:00"), at("23:00")) == (at("09:00"), at("17:00"))


def test_a_window_outside_the_period_is_empty_and_not_upside_down():
    assert revision(ends_at=at("09:00")).window(NOON, at("13:00")) == (NOON, NOON)


def test_a_rewound_revision_may_have_claimed_from_its_start_up_to_its_furthest_cursor():
    went_back = revision(starts_at=at("09:00"), furthest_cursor=NOON)
    points = (at("09:00") - 1, at("09:00"), NOON - 1, NOON)
    assert [went_back.reached_before_rewinding(point) for point in points] == [False, True, True, False]
    assert not revision(cursor=NOON).reached_before_rewinding(at("09:00"))


def test_a_new_job_starts_now():
    assert takes_over_at(None, policy(), NOON) == NOON


def test_a_new_job_reaches_back_to_its_own_start_but_does_not_wait_for_it():
    assert takes_over_at(None, policy(starts_at=at("09:00")), NOON) == at("09:00")
    assert takes_over_at(None, policy(starts_at=at("15:00")), NOON) == NOON


def test_an_edit_never_reaches_into_the_past():
    assert takes_over_at(revision(), policy(starts_at=at("09:00")), NOON) == NOON


def test_an_edit_leaves_its_predecessor_what_that_has_already_claimed():
    assert takes_over_at(revision(cursor=NOON + 1), policy(), NOON) == NOON + 1


@pytest.mark.parametrize("starts_at", [None, at("06:00")])
def test_a_job_that_is_added_again_does_not_fire_the_time_that_it_was_away(starts_at):
    removed = revision(policy=policy(starts_at=at("06:00")), ends_at=at("08:00"))
    assert takes_over_at(removed, policy(starts_at=starts_at), NOON) == NOON


def test_a_job_that_is_added_again_with_a_new_start_reaches_back_as_far_as_its_removal():
    removed = revision(ends_at=at("08:00"))
    assert takes_over_at(removed, policy(starts_at=at("09:00")), NOON) == at("09:00")
    assert takes_over_at(removed, policy(starts_at=at("06:00")), NOON) == at("08:00")


def test_a_cursor_is_rewound_to_now_but_not_to_before_its_revision():
    assert rewound(revision(cursor=at("15:00")), NOON) == NOON
    assert rewound(revision(starts_at=NOON + DAY), NOON) == NOON + DAY


def test_a_revision_that_starts_over_a_day_ahead_was_published_by_a_wrong_clock():
    assert rewound(revision(starts_at=NOON + DAY + 1), NOON) == NOON


def test_the_moved_points_are_those_added_and_those_removed_within_the_window():
    old, new = Listed([1, 10, 20, 30]), Listed([10, 25, 26, 40])
    assert moved_points(old, new, 10, 40) == ([25, 26], [20, 30])


def test_a_point_that_moved_in_the_past_month_is_alerted_in_each_plan_s_zone():
    old, new = Listed([at("2026-06-25")]), Listed([at("2026-06-24")], tz="Asia/Tokyo")
    alert = plan_changed("payday", old, new, NOON)
    assert (alert.event, alert.job, alert.standing) == ("plan_changed", "payday", False)
    assert alert.cause == f"plan_changed payday {NOON}"
    assert alert.text == (
        "Job payday: its new revision changes the past month: it adds 2026-06-24T09:00:00+09:00, "
        "and removes 2026-06-25T00:00:00+00:00. "
        "The past is not fired by itself; "
        "`stipt backfill payday --from 2026-06-24T00:00:00+00:00 --to 2026-06-24T00:00:00.001+00:00` "
        "does that. Do not backfill what has only moved and has already run, or it may run twice."
    )


def test_the_hint_for_added_points_takes_in_no_other_and_none_from_before_the_job_s_start():
    def hints(kept, added, **bounds):
        old, new = Listed([at(each) for each in kept]), Listed([at(each) for each in kept + added])
        return re.findall(
            r"--from \S+T(..):\S+ --to \S+T(..):[^ `]+( --dry-run)?",
            plan_changed("j", old, new, NOON, **bounds).text,
        )

    assert hints(["03:00"], ["01:00", "02:00", "04:00"]) == [("01", "02", ""), ("04", "04", "")]
    assert hints(["03:00"], ["01:00", "04:00"], starts_at=at("02:00")) == [("04", "04", "")]
    assert hints([f"0{n}:30" for n in range(6)], [f"0{n}:00" for n in range(6)]) == [
        ("00", "05", " --dry-run")
    ]


def test_the_hint_says_so_if_it_would_fire_points_from_before_the_job_began():
    old, new = Listed([]), Listed([at("01:00"), at("04:00")])
    assert (
        "The job only began at 2026-07-01T02:00:00+00:00, so you may not want the points before that. The"
        in plan_changed("j", old, new, NOON, began=at("02:00") + 1).text
    )
    assert "began" not in plan_changed("j", old, new, NOON, began=at("01:00")).text


@pytest.mark.parametrize("more", [1, 2])
def test_of_several_moved_points_the_latest_is_named(more):
    new = Listed([at("09:00") - hours(n) for n in range(more + 1)])
    text = plan_changed("payday", Listed([]), new, NOON).text
    assert f": it adds 2026-07-01T09:00:00+00:00 and {more} more. " in text


@pytest.mark.parametrize(
    ("point", "alerted"),
    [(NOON - 31 * DAY - 1, False), (NOON - 31 * DAY, True), (NOON - 1, True), (NOON, False)],
)
def test_only_the_past_thirty_one_days_count(point, alerted):
    assert bool(plan_changed("payday", Listed([point]), Listed([]), NOON)) is alerted


def test_a_schedule_too_dense_for_a_month_is_compared_over_an_hour():
    text = plan_changed("tick", Dense([at("10:30"), at("11:30")]), Dense([]), NOON).text
    assert ": it removes 2026-07-01T11:30:00+00:00." in text


def test_plans_that_cannot_be_compared_do_not_stop_a_revision():
    assert plan_changed("tick", Unevaluable([]), Listed([at("11:30")]), NOON) is None


def test_a_setting_that_has_a_default_is_stored_only_if_it_is_set():
    added = {
        "after": ("load",),
        "follows": True,
        "wait_for": {"file": "a"},
        "wait_until": "1h",
        "finish_by": "2h",
        "tags": ("money",),
        "alerts": ("pager",),
    }
    settings = policy(**added, retry=Retry(3, 1000, (75,)))
    assert policy_from_stored(settings.stored()) == settings
    assert '"retry":{"attempts":3,"delay":1000,"on":[75]}' in settings.stored()


def test_a_job_has_a_gate_if_it_waits_for_other_jobs_or_for_a_probe():
    settings = ({"after": ("load",)}, {"wait_for": {"file": "a"}}, {"finish_by": "2h"})
    assert [policy(**each).is_gated for each in settings] == [True, True, False]


def test_a_firing_can_be_waiting_or_late_if_its_job_has_a_gate_or_a_finish_by():
    settings = ({"after": ("load",)}, {"finish_by": "2h"}, {})
    assert [policy(**each).awaits for each in settings] == [True, True, False]


def test_a_stored_policy_that_does_not_say_so_neither_follows_a_job_nor_checks_in():
    plain = policy_from_stored(policy().stored())
    assert not plain.follows and not plain.checkin


def test_a_revision_is_finished_if_it_is_paused_or_its_cursor_has_reached_its_end():
    assert revision(paused=True).is_finished and revision(ends_at=NOON, cursor=NOON).is_finished
    assert not revision(ends_at=NOON, cursor=NOON - 1).is_finished
    assert not revision(cursor=NOON).is_finished


def test_a_pause_lasts_until_its_time_if_it_has_one():
    timed = revision(paused=True, resume_at=NOON)
    assert timed.is_paused_at(NOON - 1) and not timed.is_paused_at(NOON)
    assert revision(paused=True).is_paused_at(NOON) and not revision().is_paused_at(NOON)


@pytest.mark.parametrize(("asked", "start"), [(None, NOON), (at("09:00"), at("09:00"))])
def test_a_job_s_first_revision_is_current_and_has_all_to_do_from_its_start(asked, start):
    settings = policy(starts_at=asked)
    assert first_revision("report", "f" * 64, settings, NOON) == revision(
        id=0, policy=settings, evaluator=EVALUATOR_VERSION, published_at=NOON, starts_at=start, cursor=start
    )


def test_no_backfill_is_advised_if_nothing_was_added_or_the_job_checks_in():
    none, one = Listed([]), Listed([at("09:00")])
    assert plan_changed("j", one, none, NOON).text.endswith("it removes 2026-07-01T09:00:00+00:00.")
    assert plan_changed("j", none, one, NOON, checkin=True).text.endswith(
        "it adds 2026-07-01T09:00:00+00:00."
    )


def test_a_backfill_comes_with_no_warning_of_a_second_run_if_nothing_was_removed():
    first, last = at("01:00"), at("03:00")
    text = plan_changed("j", Listed([at("02:00")]), Listed([first, at("02:00"), last]), NOON).text
    assert text.endswith(
        f"`{backfill_command('j', first, first + 1)}` and `{backfill_command('j', last, last + 1)}` do that."
    )


def test_up_to_five_backfills_are_spelled_out_and_more_give_way_to_one_dry_run():
    def commands(added):
        kept = [point + 1 for point in added]
        return re.findall("`(.+?)`", plan_changed("j", Listed(kept), Listed(kept + added), NOON).text)

    five = [at(f"0{hour}:00") for hour in range(1, 6)]
    assert commands(five) == [backfill_command("j", point, point + 1) for point in five]
    assert commands([*five, at("06:00")]) == [f"{backfill_command('j', five[0], at('06:00') + 1)} --dry-run"]


def test_the_time_when_the_job_began_is_told_in_its_zone():
    text = plan_changed("j", Listed([]), Listed([at("01:00")], tz="Asia/Tokyo"), NOON, began=at("02:00")).text
    assert "began at 2026-07-01T11:00:00+09:00" in text
