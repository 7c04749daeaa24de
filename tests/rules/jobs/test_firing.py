import json

import pytest

from stipt.errors import ScheduleError
from stipt.plans.build import build_plan
from stipt.plans.snapshot import Definition
from stipt.rules.jobs.claim import claims_for
from stipt.rules.jobs.firing import (
    EXPLANATIONS,
    Gap,
    Reason,
    decide,
    dropped,
    gap_start_of,
    leading,
    missed_cause,
    next_due,
    was_dropped,
)
from stipt.timeline.durations import DAY
from tests.support.rules import Listed, at, cron, hours, minutes, policy, revision, seconds

NINE = at("09:00")
HOURLY = cron("0 * * * *")
AT_NINE = Listed([NINE])


def decision(plan, now, cursor=NINE, running_since=0, **settings):
    return decide("shop", revision(cursor=cursor, policy=policy(**settings)), plan, now, running_since)


def claimed(found):
    return [claim.scheduled_at for claim in found.claims]


def each_second(count, **options):
    return Listed([NINE + seconds(n) for n in range(count)], **options)


def test_a_point_is_claimed_at_its_instant_and_the_cursor_passes_it():
    found = decision(HOURLY, NINE)
    assert found.claims == tuple(claims_for("shop", revision(cursor=NINE), HOURLY, NINE, now=NINE))
    assert (found.revision, found.at, found.cursor) == (revision(cursor=NINE), NINE, NINE + 1)
    assert (found.gaps, found.alerts, found.next_due) == ((), (), at("10:00"))


def test_a_point_is_never_claimed_early():
    found = decision(HOURLY, NINE - 1, cursor=at("08:30"))
    assert (claimed(found), found.cursor, found.next_due) == ([], NINE, NINE)


def test_a_point_behind_the_cursor_is_not_claimed_again():
    assert claimed(decision(HOURLY, at("09:30"), cursor=NINE + 1)) == []


@pytest.mark.parametrize(
    ("now", "running_since", "recovered"),
    [(NINE + seconds(5), NINE, False), (NINE + seconds(5) + 1, NINE, True), (NINE + 1, NINE + 1, True)],
)
def test_a_point_is_recovered_if_over_five_seconds_late_or_from_before_the_runner(
    now, running_since, recovered
):
    (claim,) = decision(AT_NINE, now, running_since=running_since).claims
    assert json.loads(claim.body)["recovered"] is recovered


def test_a_point_may_be_claimed_until_lookback_has_passed():
    found = decision(AT_NINE, at("10:00"), lookback=hours(1))
    assert (claimed(found), found.gaps) == ([NINE], ())


def test_an_older_point_is_missed_with_a_standing_alert_in_the_job_s_zone():
    found = decision(Listed([NINE], tz="Asia/Tokyo"), at("10:00") + 1, lookback=hours(1))
    assert (claimed(found), found.gaps) == ([], (Gap(NINE, NINE + 1, Reason.MISSED),))
    (alert,) = found.alerts
    assert (alert.event, alert.job, alert.standing) == ("missed", "report", True)
    assert alert.cause == missed_cause(7, NINE) == f"missed 7 {NINE}"
    assert alert.text == (
        "Job report missed its firing at 2026-07-01T18:00:00+09:00: no runner came within its lookback of 1h."
    )


def test_a_whole_outage_is_one_gap_and_one_alert():
    found = decision(HOURLY, at("12:30"))
    assert (claimed(found), found.gaps) == ([at("12:00")], (Gap(NINE, at("11:30"), Reason.MISSED),))
    (alert,) = found.alerts
    assert "missed 3 firings, from 2026-07-01T09:00:00+00:00 to 2026-07-01T11:00:00+00:00:" in alert.text


@pytest.mark.parametrize(
    ("count", "said", "last"), [(1000, "1000", "09:16:39"), (1201, "1000 or more", "09:20:00")]
)
def test_missed_points_are_counted_up_to_a_thousand_and_the_last_is_always_named(count, said, last):
    (alert,) = decision(each_second(count), at("15:00")).alerts
    assert f"missed {said} firings, from 2026-07-01T09:00:00+00:00 to 2026-07-01T{last}+00:00:" in alert.text


def test_downtime_in_which_nothing_was_planned_leaves_no_gap():
    found = decision(AT_NINE, at("15:00"), cursor=NINE + 1)
    assert (found.gaps, found.alerts, found.cursor) == ((), (), at("15:00") + 1)


def test_catching_up_with_all_claims_every_point_in_order():
    found = decision(HOURLY, at("11:30"), catch_up="all", lookback=hours(6))
    assert (claimed(found), found.gaps) == ([NINE, at("10:00"), at("11:00")], ())


@pytest.mark.parametrize("latest", ["10:00", "11:00"])
def test_catching_up_with_the_latest_skips_the_others_without_an_alert(latest):
    found = decision(HOURLY, at(latest), catch_up="latest", lookback=hours(6))
    assert claimed(found) == [at(latest)]
    assert (found.gaps, found.alerts) == ((Gap(NINE, at(latest), Reason.CATCH_UP),), ())


def test_a_single_point_has_nothing_to_overtake():
    assert decision(HOURLY, at("09:30"), catch_up="latest").gaps == ()


@pytest.mark.parametrize("uncovered", [False, True])
def test_the_latest_is_found_behind_any_backlog(uncovered):
    latest = NINE + seconds(1200)
    found = decision(each_second(1201, uncovered=[latest] * uncovered), at("09:50"), catch_up="latest")
    assert [(claim.scheduled_at, claim.uncovered) for claim in found.claims] == [(latest, uncovered)]
    assert found.cursor == at("09:50") + 1


def test_a_backlog_is_claimed_a_thousand_points_at_a_time():
    found = decision(each_second(1001), at("09:50"))
    assert len(found.claims) == 1000
    assert (found.cursor, found.next_due) == (NINE + seconds(999) + 1, NINE + seconds(1000))


def test_a_replaced_revision_claims_only_its_own_points_and_is_then_done():
    replaced = revision(cursor=NINE, ends_at=at("10:00"))
    found = decide("shop", replaced, HOURLY, at("10:00"), running_since=0)
    assert (claimed(found), found.cursor, found.next_due) == ([NINE], at("10:00"), None)


def test_a_revision_whose_end_lies_ahead_goes_no_further_than_now():
    found = decide("shop", revision(cursor=NINE, ends_at=at("12:00")), HOURLY, NINE, running_since=0)
    assert (claimed(found), found.cursor) == ([NINE], NINE + 1)


def test_points_after_the_job_s_end_are_not_missed():
    assert decision(HOURLY, at("15:00"), ends_at=at("09:30")).gaps == (Gap(NINE, at("09:30"), Reason.MISSED),)


@pytest.mark.parametrize(("on_uncovered", "fate"), [("fire", "goes ahead"), ("hold", "is held")])
def test_an_uncovered_point_is_claimed_and_alerted_with_what_becomes_of_it(on_uncovered, fate):
    found = decision(Listed([NINE], uncovered=[NINE], tz="Asia/Tokyo"), NINE, on_uncovered=on_uncovered)
    (claim,), (alert,) = found.claims, found.alerts
    assert claim.uncovered
    assert (alert.event, alert.job, alert.standing) == ("uncovered", "report", False)
    assert alert.text == (
        f"Job report: its firing at 2026-07-01T18:00:00+09:00 {fate}, as its tables do not cover that day."
    )


def test_uncovered_points_are_one_cause_for_each_civil_day():
    points = [at("13:00"), at("14:00"), at("15:00")]
    found = decision(Listed(points, uncovered=points, tz="Asia/Tokyo"), at("15:00"), lookback=hours(6))
    assert [alert.cause for alert in found.alerts] == [f"uncovered 7 2026-07-0{day}" for day in (1, 1, 2)]


def test_a_revision_is_next_due_at_its_first_point_from_the_cursor_on():
    assert next_due(revision(), HOURLY, NINE) == NINE
    assert next_due(revision(), HOURLY, NINE + 1) == at("10:00")


def test_a_job_with_no_point_in_the_next_thirty_five_days_is_asked_again_then():
    assert next_due(revision(), Listed([NINE + 40 * DAY]), NINE) == NINE + 40 * DAY
    assert next_due(revision(), Listed([NINE + 4000 * DAY]), NINE) == NINE + 3660 * DAY


def test_a_fault_far_ahead_does_not_break_a_job_but_one_nearby_does():
    class Failing(Listed):
        def first_firing(self, lo, hi):
            if hi > NINE + 35 * DAY:
                raise ScheduleError("too far")

    assert next_due(revision(), Failing([]), NINE) == NINE + 35 * DAY
    with pytest.raises(ScheduleError):
        next_due(revision(), Failing([]), NINE + 1)


def test_a_paused_revision_is_never_due():
    assert next_due(revision(paused=True), HOURLY, NINE) is None


@pytest.mark.parametrize("ends_at", [at("08:00"), NINE, NINE + 35 * DAY])
def test_a_job_with_no_point_before_its_end_is_never_due(ends_at):
    assert next_due(revision(policy=policy(ends_at=ends_at)), Listed([ends_at]), NINE) is None


def test_a_replaced_revision_needs_one_last_decision_to_reach_its_end():
    replaced = revision(ends_at=at("09:30"))
    assert next_due(replaced, HOURLY, NINE + 1) == at("09:30") - 1
    assert next_due(replaced, HOURLY, at("09:30")) is None


@pytest.mark.parametrize("late", [0, seconds(5)])
def test_a_decision_that_calls_a_firing_punctual_is_stale_after_five_seconds(late):
    found = decision(HOURLY, NINE + late)
    assert not found.is_stale(found.at + seconds(5))
    assert found.is_stale(found.at + seconds(5) + 1)


@pytest.mark.parametrize("plan_ends_at", [None, at("09:45")])
def test_a_decision_about_older_points_keeps_for_a_minute(plan_ends_at):
    found = decision(HOURLY, at("09:30"), ends_at=plan_ends_at)
    assert not found.is_stale(at("09:31"))
    assert found.is_stale(at("09:31") + 1)


def test_a_decision_is_stale_sooner_once_the_next_point_has_come():
    found = decision(HOURLY, at("09:59:30"))
    assert not found.is_stale(at("10:00") - 1)
    assert found.is_stale(at("10:00"))


def test_the_rest_of_a_backlog_does_not_make_a_decision_stale():
    found = decision(Listed([*range(NINE, NINE + 1000), at("09:30")]), at("09:30"))
    assert not found.is_stale(at("09:31"))


def test_the_leading_firings_are_found_however_far_apart_they_lie():
    points = [NINE, NINE + minutes(1), NINE + 400 * DAY, NINE + 9000 * DAY]
    found = leading(Listed(points, uncovered=points[2:]), NINE, points[-1])
    assert found == [(points[0], False), (points[1], False), (points[2], True)]


def test_the_leading_firings_of_an_endless_window_cost_no_more_than_those_asked_for():
    found = leading(cron("* * * * *"), NINE, at("9999-01-01"), most=3)
    assert [point for point, _ in found] == [NINE, at("09:01"), at("09:02")]


def test_every_reason_for_a_gap_has_a_stored_name_and_an_explanation():
    assert {reason.value: EXPLANATIONS[reason] for reason in Reason} == {
        "missed": "no runner came for it within `lookback`",
        "dropped": "the job was missing from the config for a moment",
        "catch_up": 'a newer firing was due, and `catch_up` is "latest"',
        "once_per": "the job had already fired in that `once_per` period",
        "moved": "the job had already fired for that point, before its calendar moved it",
        "paused": "the job was paused",
        "removed": "the job was removed",
    }


def test_a_gap_is_a_fault_unless_someone_asked_for_it():
    assert {reason for reason in Reason if reason.is_fault} == {Reason.MISSED, Reason.DROPPED}


def test_a_job_was_dropped_if_a_reload_removed_it_and_it_is_back_within_five_minutes():
    assert was_dropped(NINE, now=at("09:05"))
    assert not was_dropped(NINE, now=at("09:05") + 1)
    assert not was_dropped(None, now=NINE)


def test_the_points_of_a_dropped_job_are_alerted_as_missed():
    alert = dropped(revision(), HOURLY, at("08:59"), at("09:01"), unsent=0)
    assert (alert.event, alert.job, alert.standing) == ("missed", "report", True)
    assert alert.cause == missed_cause(7, at("08:59"))
    assert gap_start_of(alert.cause) == at("08:59")
    assert alert.text == (
        "Job report missed its firing at 2026-07-01T09:00:00+00:00: it was missing from the config for a "
        "moment, as when the file is half written."
    )


@pytest.mark.parametrize(
    ("plan", "unsent", "lost"),
    [
        (Listed([]), 1, "missed 1 delivery that was waiting:"),
        (AT_NINE, 2, "T09:00:00+00:00, and 2 deliveries that were waiting:"),
        (Listed(range(NINE, NINE + 2000)), 0, " to 2026-07-01T09:00:01.999+00:00:"),
    ],
)
def test_that_alert_says_all_that_was_lost(plan, unsent, lost):
    assert lost in dropped(revision(), plan, NINE, at("09:01"), unsent).text


def test_a_dropped_job_that_lost_nothing_is_not_alerted():
    assert dropped(revision(), HOURLY, at("08:59"), NINE, unsent=0) is None


def test_a_recovered_firing_behind_a_gate_has_its_time_to_wait_from_the_decision():
    (claim,) = decision(AT_NINE, at("09:30"), after=("load",), wait_until="20m").claims
    assert claim.wait_until == at("09:50")


def test_the_missed_points_of_a_check_in_job_are_counted_and_not_said_to_have_failed():
    found = decision(HOURLY, at("11:30"), checkin=True)
    assert (found.missed, decision(HOURLY, NINE).missed) == (2, 0)
    assert [alert.text for alert in found.alerts] == [
        "Job report: no runner was up to hear of 2 firings, from 2026-07-01T09:00:00+00:00 to "
        "2026-07-01T10:00:00+00:00, so Stipt cannot tell what ran."
    ]


def test_the_latest_is_found_in_a_backlog_that_is_too_long_to_evaluate():
    plan, now = build_plan(Definition("every", "1s", "UTC")), NINE + 365 * DAY
    with pytest.raises(ScheduleError):
        plan.firings(NINE, now)
    assert claimed(decision(plan, now, catch_up="latest", lookback=365 * DAY)) == [now]
