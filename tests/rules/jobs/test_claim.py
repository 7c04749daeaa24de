import json

import pytest

from stipt.plans.build import build_plan
from stipt.plans.snapshot import Definition
from stipt.plans.table import Calendar
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.jobs.claim import claims_for, firing_key, slot_of, with_answer
from stipt.timeline.zones import load_zone
from tests.support.rules import Listed, at, hours, minutes, policy, revision

NINE = at("09:00")
PLAIN = Listed([NINE])
LABELLED = Listed([NINE], events={"paydays": ("July pay", "2026-06-01")}, tz="Asia/Tokyo")


def claims(settings=None, plan=PLAIN, point=NINE, now=NINE, **how):
    return claims_for("shop", revision(policy=settings or policy()), plan, point, now=now, **how)


def claim(*args, **how):
    (only,) = claims(*args, **how)
    return only


def message(*args, **how):
    return json.loads(claim(*args, **how).body)


@pytest.mark.parametrize(
    ("once_per", "slot"),
    [("instant", "1782896400000"), ("day", "2026-07-01"), ("week", "2026-W27"), ("month", "2026-07")],
)
def test_a_firing_uses_up_its_instant_day_week_or_month(once_per, slot):
    assert claim(policy(once_per=once_per)).slot == slot


@pytest.mark.parametrize(
    ("day", "slot"),
    [
        ("2025-12-28", "2025-W52"),
        ("2025-12-29", "2026-W01"),
        ("2026-12-31", "2026-W53"),
        ("2027-01-03", "2026-W53"),
        ("2027-01-04", "2027-W01"),
    ],
)
def test_a_week_that_spans_the_new_year_is_one_slot_of_its_iso_year(day, slot):
    assert slot_of("week", at(day), Listed([])) == slot


def test_a_day_begins_at_midnight_in_the_job_s_zone():
    tokyo = load_zone("Asia/Tokyo")
    assert slot_of("day", at("15:00") - 1, Listed([], tz=tokyo.name)) == "2026-07-01"
    assert slot_of("day", at("15:00"), Listed([], tz=tokyo.name)) == "2026-07-02"


def test_keys_never_change_as_ledgers_and_receivers_remember_them():
    assert claim().key == "f_fae098212c27ebb729a87b29"
    assert claim(policy(once_per="day", label_from="paydays"), LABELLED).key == "f_74bac97e40224a94c5c27011"


def test_the_key_is_made_of_app_job_slot_label_destination_and_asof():
    found = claim(policy(once_per="day", label_from="paydays"), LABELLED)
    assert found.key == firing_key("shop", "report", "2026-07-01", "July pay", "out", "2026-06-01")


def test_the_key_is_the_same_however_late_or_by_whatever_way_the_point_is_claimed():
    assert claim(now=at("09:30"), recovered=True).key == claim(origin=Origin.BACKFILL).key == claim().key


def test_each_destination_gets_a_claim_with_a_key_of_its_own():
    first, second = claims(policy(to=("out", "other")))
    assert (first.destination, second.destination) == ("out", "other")
    assert first.key != second.key


def test_a_manual_firing_uses_up_no_slot_and_gets_its_key_from_the_nonce():
    manual = claim(origin=Origin.MANUAL, nonce="once")
    assert (manual.slot, manual.key) == (None, firing_key("shop", "report", "once", None, "out", None))


def test_a_planned_firing_is_due_at_its_point_and_may_start_within_lookback():
    found = claim(policy(lookback=hours(2)), now=at("09:30"))
    assert (found.scheduled_at, found.due_at, found.start_by) == (NINE, NINE, at("11:00"))


def test_jitter_delays_each_destination_by_its_own_amount_and_takes_nothing_from_lookback():
    found = claims(policy(to=("a", "b", "c"), jitter=minutes(5)))
    assert len({each.due_at for each in found}) == 3
    assert all(NINE <= each.due_at < at("09:05") for each in found)
    assert all(each.start_by == each.due_at + hours(1) for each in found)


@pytest.mark.parametrize("origin", [Origin.BACKFILL, Origin.MANUAL])
@pytest.mark.parametrize(("lookback", "allowed"), [(hours(1), hours(24)), (hours(48), hours(48))])
def test_a_firing_that_someone_asked_for_is_due_now_and_has_at_least_a_day(origin, lookback, allowed):
    found = claim(policy(lookback=lookback, jitter=minutes(5)), now=at("15:00"), origin=origin)
    assert (found.due_at, found.start_by) == (at("15:00"), at("15:00") + allowed)


def test_only_a_planned_and_uncovered_firing_of_a_job_that_says_hold_is_held():
    on_hold = policy(on_uncovered="hold")
    assert claim(on_hold, uncovered=True).held
    assert not claim(on_hold).held
    assert not claim(on_hold, uncovered=True, origin=Origin.BACKFILL).held
    assert not claim(policy(on_uncovered="fire"), uncovered=True).held


def test_the_message_says_which_firing_it_is():
    assert message(policy(data={"rows": 1})) == {
        "type": "firing",
        "key": claim().key,
        "app": "shop",
        "job": "report",
        "label": None,
        "scheduled_at": "2026-07-01T09:00:00+00:00",
        "date": "2026-07-01",
        "previous_at": None,
        "recovered": False,
        "waited_for": None,
        "text": "report at 2026-07-01T09:00:00+00:00",
        "data": {"rows": 1},
    }


def test_the_message_has_the_label_and_the_time_in_the_job_s_zone():
    found = message(policy(label_from="paydays"), LABELLED)
    assert (found["label"], found["text"]) == ("July pay", "report: July pay at 2026-07-01T18:00:00+09:00")


def test_a_recovered_firing_says_so():
    assert message(recovered=True)["recovered"] is True


def test_the_job_s_own_message_and_title_are_filled_in():
    settings = policy(
        message="{app}/{job}: {label} on {date} at {time}", title="{key} {scheduled_at}", label_from="paydays"
    )
    found = message(settings, LABELLED)
    assert found["text"] == "shop/report: July pay on 2026-07-01 at 18:00"
    assert found["title"] == f"{found['key']} 2026-07-01T18:00:00+09:00"


def test_a_missing_label_is_filled_in_as_nothing():
    assert message(policy(message="[{label}]"))["text"] == "[]"


def test_a_message_has_its_points_date_and_the_point_before_in_the_jobs_zone():
    plan = Listed([at("2026-06-26T16:00"), at("16:00")], tz="Asia/Tokyo")
    found = message(policy(message="{previous_date:%a}"), plan, at("16:00"), now=at("2026-08-01"))
    assert (found["date"], found["previous_at"], found["text"]) == (
        "2026-07-02",
        "2026-06-27T01:00:00+09:00",
        "Sat",
    )


@pytest.mark.parametrize(
    ("settings", "how", "until", "start_by"),
    [
        ({}, {}, "10:00", "10:00:15"),
        ({"wait_until": "20m"}, {}, "09:20", "10:00"),
        ({"wait_until": "20m"}, {"now": at("09:00:03")}, "09:20", "10:00"),
        ({"wait_until": "11:00"}, {}, "11:00", "11:00:15"),
        ({"wait_until": "20m"}, {"now": at("09:30"), "recovered": True}, "09:50", "10:00"),
        ({"wait_until": "20m"}, {"now": at("09:50"), "recovered": True}, "10:00", "10:00:15"),
        ({"wait_until": "11:00"}, {"now": at("09:50"), "recovered": True}, "11:00", "11:00:15"),
        ({"wait_until": "09:20"}, {"now": at("15:00"), "origin": Origin.MANUAL}, "15:20", "2026-07-02T15:00"),
    ],
)
def test_a_gated_claim_waits_its_time_which_starts_anew_within_lookback_if_it_is_recovered(
    settings, how, until, start_by
):
    made = claim(policy(after=("load",), **settings), **how)
    assert (made.wait_until, made.start_by) == (at(until), at(start_by))
    assert claim().wait_until is None


def test_only_a_trigger_has_no_finish_by_and_a_measured_one_is_left_to_the_ledger():
    found = [claim(policy(finish_by="45m"), origin=each).finish_by for each in (Origin.PLAN, Origin.MANUAL)]
    assert found == [at("09:45"), None] and claim(policy(finish_by="measured")).finish_by is None


def test_an_answer_changes_nothing_else_in_a_message():
    assert json.loads(with_answer(claim().body, {"id": "w"})) == message() | {"waited_for": {"id": "w"}}


def test_a_time_of_day_to_wait_until_or_to_finish_by_is_in_the_job_s_zone():
    made = claim(policy(after=("load",), wait_until="18:20", finish_by="19:00"), LABELLED)
    assert (made.wait_until, made.finish_by) == (at("09:20"), at("10:00"))


def test_a_date_is_formatted_in_the_job_s_zone():
    assert message(policy(message="{date:%H:%M %z}"), LABELLED)["text"] == "18:00 +0900"


def test_a_moved_point_uses_up_the_day_that_it_lands_on_but_the_week_and_month_that_it_came_from():
    plan = build_plan(Definition("cron", "0 9 31 * *", "UTC", on_closed="following"), None, Calendar())
    monday = at("2026-11-02T09:00")
    slots = [slot_of(once_per, monday, plan) for once_per in ("day", "week", "month")]
    assert slots == ["2026-11-02", "2026-W44", "2026-10"]
