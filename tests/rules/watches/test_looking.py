import pytest

from stipt.rules.watches.conditions import Conditions
from stipt.rules.watches.looking import (
    gets_a_second_glance,
    is_looked_for,
    is_unsettled,
    needs_check,
    veto,
    was_cut_off,
)
from tests.support.rules import at, hours, lingering, minutes, observed, seconds, watch

NINE, DEADLINE = at("21:00"), at("22:00")
CHECKED = watch(has_check=True)
NO_CONDITIONS = Conditions()
UNTIL = [Conditions(until="done"), Conditions(until_output="done")]
NO_UNTIL = [NO_CONDITIONS, Conditions(fail_if="error", progress="share")]


def file(age=0, content="rows"):
    return observed("ready", content, unchanged_for=age)


def test_a_signal_is_never_looked_for():
    assert not is_looked_for(watch(every=None), NINE)
    assert not is_looked_for(lingering(every=None), at("22:30"))


@pytest.mark.parametrize("now", [NINE, DEADLINE + hours(100)])
def test_a_waiting_watch_is_looked_for_however_late_it_is(now):
    assert is_looked_for(watch(), now)


def test_a_lingering_watch_is_looked_for_until_one_interval_after_its_linger():
    expired = lingering(linger=hours(1), every=minutes(20))
    assert is_looked_for(expired, at("23:20"))
    assert not is_looked_for(expired, at("23:20") + 1)


def test_a_new_file_has_settled_once_a_second_look_sees_it_unchanged():
    seen_before = watch(mark="rows", mark_since=NINE - 1)
    assert is_unsettled(watch(), file(), None, NINE)
    assert not is_unsettled(seen_before, file(), None, NINE)
    assert is_unsettled(seen_before, file(content="more rows"), None, NINE)


@pytest.mark.parametrize(("every", "age"), [(minutes(20), minutes(20)), (seconds(1), seconds(10))])
def test_a_file_as_old_as_the_interval_and_at_least_ten_seconds_has_settled_at_the_first_look(every, age):
    assert not is_unsettled(watch(every=every), file(age), None, NINE)
    assert is_unsettled(watch(every=every), file(age - 1), None, NINE)


@pytest.mark.parametrize("stable_for", [1, minutes(5), hours(1)])
def test_stable_for_is_met_by_the_file_s_own_age_whatever_the_interval(stable_for):
    assert not is_unsettled(watch(), file(stable_for), stable_for, NINE)
    assert is_unsettled(watch(), file(stable_for - 1), stable_for, NINE)


def test_stable_for_is_also_met_by_how_long_looks_have_seen_the_same_file():
    seen_before = watch(mark="rows", mark_since=at("20:55"))
    assert not is_unsettled(seen_before, file(), minutes(5), NINE)
    assert is_unsettled(seen_before, file(), minutes(5), NINE - 1)
    assert is_unsettled(seen_before, file(content="more rows"), minutes(5), NINE)


def test_a_stable_for_of_zero_takes_a_file_at_once():
    assert not is_unsettled(watch(), file(), 0, NINE)


@pytest.mark.parametrize("readiness", ["not_yet", "error"])
def test_only_a_file_that_is_there_has_to_settle(readiness):
    assert not is_unsettled(watch(), observed(readiness), minutes(5), NINE)


@pytest.mark.parametrize("stable_for", [None, minutes(5)])
def test_with_a_check_a_file_does_not_have_to_settle(stable_for):
    assert not is_unsettled(CHECKED, file(), stable_for, NINE)


def test_only_the_last_look_takes_a_second_glance():
    assert gets_a_second_glance(watch(), None, DEADLINE)
    assert not gets_a_second_glance(watch(), None, DEADLINE - 1)
    assert not gets_a_second_glance(lingering(), None, at("22:30"))


def test_a_second_glance_does_not_stand_in_for_stable_for():
    assert not gets_a_second_glance(watch(), minutes(5), DEADLINE)


@pytest.mark.parametrize(("now", "cut_off"), [(DEADLINE - 2, False), (DEADLINE - 1, True), (DEADLINE, True)])
def test_a_look_was_cut_off_if_it_ends_in_an_error_from_a_millisecond_before_the_deadline(now, cut_off):
    assert was_cut_off(watch(), observed("error"), at("21:59"), now) is cut_off


@pytest.mark.parametrize("readiness", ["ready", "not_yet", "failed", "broken"])
def test_a_look_that_came_to_a_verdict_counts_even_after_the_deadline(readiness):
    assert not was_cut_off(watch(), observed(readiness), at("21:59"), at("22:01"))


def test_the_last_look_is_never_cut_off():
    assert not was_cut_off(watch(), observed("error"), DEADLINE, at("22:00:10"))


def test_a_look_at_a_watch_that_has_already_expired_is_never_cut_off():
    assert not was_cut_off(lingering(), observed("error"), at("21:59"), at("22:01"))


@pytest.mark.parametrize("conditions", NO_UNTIL)
@pytest.mark.parametrize("readiness", ["ready", "not_yet"])
def test_without_an_until_any_change_is_left_to_the_check(conditions, readiness):
    change = observed(readiness, "new")
    assert needs_check(CHECKED, conditions, change, NINE)
    assert veto(CHECKED, conditions, change) is None


def test_no_check_runs_unless_it_is_due():
    unchanged = watch(has_check=True, checked_mark="old")
    assert not needs_check(unchanged, NO_CONDITIONS, observed("ready", "old"), NINE)
    assert not needs_check(watch(), NO_CONDITIONS, observed("ready", "new"), NINE)


@pytest.mark.parametrize("readiness", ["failed", "broken"])
def test_no_check_is_spent_on_a_look_that_ends_the_watch(readiness):
    assert not needs_check(CHECKED, NO_CONDITIONS, observed(readiness, "new"), DEADLINE)


def test_the_last_check_runs_beside_a_probe_that_could_not_look():
    assert needs_check(CHECKED, NO_CONDITIONS, observed("error"), DEADLINE)


@pytest.mark.parametrize("conditions", UNTIL)
def test_once_an_until_holds_the_check_decides(conditions):
    assert needs_check(CHECKED, conditions, observed("ready", "new"), NINE)
    assert veto(CHECKED, conditions, observed("ready", "new")) is None


@pytest.mark.parametrize("conditions", UNTIL)
@pytest.mark.parametrize("when", [NINE, DEADLINE])
def test_an_until_that_does_not_hold_stands_in_for_the_check(conditions, when):
    change = observed("not_yet", "new")
    assert not needs_check(CHECKED, conditions, change, when)
    assert veto(CHECKED, conditions, change) == change


@pytest.mark.parametrize("conditions", UNTIL)
def test_an_until_that_could_not_be_tested_gives_neither_a_check_nor_a_verdict(conditions):
    assert not needs_check(CHECKED, conditions, observed("error"), DEADLINE)
    assert veto(CHECKED, conditions, observed("error")) is None


def test_nothing_stands_in_for_a_check_that_the_watch_does_not_have():
    assert veto(watch(), Conditions(until="done"), observed("not_yet", "new")) is None
