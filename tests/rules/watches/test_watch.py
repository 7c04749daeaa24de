import pytest

from stipt.errors import Conflict
from stipt.rules.watches import watch as rules
from stipt.rules.watches.states import Change
from stipt.rules.watches.watch import (
    at_risk_from,
    check_is_due,
    estimated_finish,
    is_last_look,
    look_deadline,
    next_look_at,
    unchanged_for,
    waits_for_a_place_until,
    with_tally,
)
from tests.support.rules import at, changed, hours, lingering, minutes, observed, question, seconds, watch

DEADLINE = at("22:00")


def test_the_defaults_are_those_that_users_are_promised():
    assert (seconds(10), minutes(15)) == (rules.DEFAULT_EVERY, rules.DEFAULT_LOOK_TIMEOUT)
    assert (8, minutes(15)) == (rules.DEFAULT_BUDGET, rules.DEFAULT_UNREAD_AFTER)
    assert (hours(24), "inbox:") == (rules.LONGEST_DEFAULT_LINGER, rules.INBOX)


def test_a_new_watch_is_waiting_and_has_nothing_to_tell():
    new = watch()
    assert (new.waiting, new.open, new.late) == (True, True, False)
    assert (new.told_degraded, new.told_at_risk) == (False, False)
    assert (new.looks, new.errors, new.budget_used, new.resume_at) == (0, 0, 0, 0)
    assert {new.ended_at, new.reason, new.answer, new.error, new.progress, new.first_progress_at} == {None}
    assert {new.observation, new.detail, new.mark, new.mark_since, new.checked_at, new.checked_mark} == {None}


def test_a_tally_carries_over_the_count_and_times_of_looks_and_nothing_else():
    tally = {"looks": 5, "looked_at": at("21:20"), "seen_at": at("21:00")}
    extended = watch(expires_at=at("23:00"))
    assert with_tally(extended, of=watch(errors=2, **tally)) == changed(extended, **tally)
    assert set(rules.TALLY) == tally.keys()


def test_the_first_look_is_at_once():
    assert next_look_at(watch(), now=at("20:05")) == at("20:05")


@pytest.mark.parametrize("now", ["20:30", "20:35", "21:30"])
def test_the_next_look_comes_one_interval_after_the_last_began(now):
    assert next_look_at(watch(every=minutes(20), looked_at=at("20:30")), at(now)) == at("20:50")


def test_the_last_look_falls_on_the_deadline():
    assert next_look_at(watch(every=minutes(20), looked_at=at("21:50")), now=at("21:50")) == DEADLINE


def test_a_clock_that_was_set_back_does_not_put_off_the_next_look():
    assert next_look_at(watch(looked_at=at("21:00")), now=at("20:10")) == at("20:10")


@pytest.mark.parametrize(
    ("resume_at", "following"), [("20:05", "20:20"), ("21:15", "21:15"), ("23:00", "22:00")]
)
def test_retry_after_is_honoured_up_to_the_deadline_and_never_hastens_a_look(resume_at, following):
    told_to_wait = watch(every=minutes(20), looked_at=at("20:00"), resume_at=at(resume_at))
    assert next_look_at(told_to_wait, now=at("20:00")) == at(following)


def test_a_signal_needs_attention_only_when_its_time_is_up():
    assert next_look_at(watch(every=None), now=at("20:00")) == DEADLINE
    assert next_look_at(lingering(every=None, linger=hours(1)), now=DEADLINE) == at("23:00")


@pytest.mark.parametrize(
    ("last", "following"),
    [("22:00", "22:01"), ("22:20", "22:25"), ("23:00:00.001", "23:15:00.001"), ("23:20", "23:30")],
)
def test_a_lingering_watch_looks_less_and_less_often_until_its_linger_ends(last, following):
    expired = lingering(every=minutes(1), linger=minutes(90), looked_at=at(last))
    assert next_look_at(expired, now=at(last)) == at(following)


def test_the_last_look_is_one_that_starts_at_the_deadline_or_later_while_the_watch_waits():
    assert is_last_look(watch(), DEADLINE) and is_last_look(watch(), at("23:00"))
    assert not is_last_look(watch(), DEADLINE - 1)
    assert not is_last_look(lingering(), at("23:00"))


@pytest.mark.parametrize("check", [False, True])
def test_a_look_or_check_has_its_time_out_but_makes_way_for_the_last(check):
    assert look_deadline(watch(look_timeout=minutes(15)), at("21:00"), check=check) == at("21:15")
    assert look_deadline(watch(look_timeout=minutes(15)), at("21:50"), check=check) == DEADLINE


def test_the_last_look_has_at_most_ten_seconds():
    assert look_deadline(watch(look_timeout=minutes(15)), DEADLINE) == at("22:00:10")
    assert look_deadline(watch(look_timeout=seconds(3)), DEADLINE) == at("22:00:03")


def test_the_last_check_and_a_lingering_look_have_their_whole_time_out():
    assert look_deadline(watch(look_timeout=minutes(15)), DEADLINE, check=True) == at("22:15")
    assert look_deadline(lingering(look_timeout=minutes(15)), at("22:30")) == at("22:45")


@pytest.mark.parametrize("check", [False, True])
def test_a_look_or_check_waits_for_a_place_until_the_deadline(check):
    assert waits_for_a_place_until(watch(), DEADLINE - 1, now=DEADLINE - 1, check=check) == DEADLINE


def test_the_last_look_has_no_instant_at_which_it_gives_up_its_place_in_the_queue():
    assert waits_for_a_place_until(watch(), DEADLINE, now=DEADLINE, check=False) is None


@pytest.mark.parametrize(("late", "check"), [(watch(), True), (lingering(), False)])
def test_the_last_check_and_a_lingering_look_wait_for_a_place_as_long_as_their_time_out(late, check):
    assert waits_for_a_place_until(late, DEADLINE, now=at("22:01"), check=check) == at("22:16")


def test_what_a_remote_watch_measures_is_its_requester_s_and_all_else_the_operator_s():
    assert (watch(remote=True).request.measures_for, watch().request.measures_for) == ("agent", None)


def checked(used, **fields):
    """A watch whose last check, at 20:00, was of the observation "old"."""
    usual = {"budget": 8, "budget_used": used, "checked_at": at("20:00"), "checked_mark": "old"}
    return watch(has_check=True, **usual | fields)


def test_the_check_runs_at_the_first_look():
    assert check_is_due(watch(has_check=True), observed("not_yet", "old"), at("20:00"))


def test_after_that_it_runs_only_when_the_probe_has_seen_a_change():
    assert check_is_due(checked(1), observed("not_yet", "new"), at("20:20"))
    assert not check_is_due(checked(1), observed("not_yet", "old"), at("20:20"))
    assert not check_is_due(checked(1), observed("error"), at("20:20"))


def test_with_half_of_the_budget_spent_a_change_waits_for_its_share_of_the_time_left():
    assert not check_is_due(checked(4), observed("not_yet", "new"), at("20:30") - 1)
    assert check_is_due(checked(4), observed("not_yet", "new"), at("20:30"))


@pytest.mark.parametrize("seen", [observed("not_yet", "old"), observed("error")])
def test_the_check_that_was_kept_is_spent_at_the_last_look_whatever_the_probe_saw(seen):
    assert check_is_due(checked(7), seen, DEADLINE)


@pytest.mark.parametrize("unable", [watch(), checked(8), lingering(has_check=True)])
def test_no_check_runs_without_one_without_budget_or_after_expiry(unable):
    assert not check_is_due(unable, observed("ready", "new"), DEADLINE)


def test_a_thing_is_unchanged_since_the_look_that_first_saw_it():
    seen_before = watch(mark="old", mark_since=at("20:20"))
    assert unchanged_for(seen_before, observed("ready", "old"), at("21:00")) == minutes(40)
    assert unchanged_for(seen_before, observed("ready", "old"), at("20:10")) == 0
    assert unchanged_for(seen_before, observed("ready", "new"), at("21:00")) is None
    assert unchanged_for(watch(), observed("ready"), at("21:00")) is None


def progressed(first, latest):
    """`first` was seen at 20:30, and `latest` at 21:00."""
    return watch(first_progress=first, first_progress_at=at("20:30"), progress=latest, seen_at=at("21:00"))


@pytest.mark.parametrize("unknown", [watch(), progressed(0.0, 0.0), watch(progress=0.5)])
def test_no_finish_is_estimated_until_progress_has_been_seen(unknown):
    assert estimated_finish(unknown) is None


def test_the_finish_lies_on_a_line_through_the_first_and_the_latest_progress():
    assert estimated_finish(progressed(0.5, 0.6)) == at("23:00")
    assert estimated_finish(progressed(0.0, 0.5)) == at("21:30")


def test_while_progress_has_not_moved_the_line_starts_from_nothing_when_the_watch_was_made():
    assert estimated_finish(progressed(0.4, 0.4)) == at("22:30")


def test_the_tiniest_progress_still_gives_a_finish_that_can_be_written_as_a_date():
    crawling = progressed(0.0, 1e-300)
    assert estimated_finish(crawling) == at("21:00") + 1000 * hours(2)
    assert estimated_finish(changed(crawling, expires_at=at("2126-01-01"))) == at("21:00") + hours(100_000)


def test_a_change_moves_a_watch_to_its_next_state_and_touches_nothing_else():
    assert watch(looks=3).after(Change.TIME_UP) == watch(looks=3, state="expired")


def test_a_change_that_its_state_does_not_allow_is_a_conflict():
    with pytest.raises(Conflict, match="the watch w_1 has ended as expired"):
        lingering().after(Change.ANSWERED)


def test_a_request_requires_a_runner_in_its_place_that_runs_its_commands():
    required = watch(place="me@here", commands=True).request.requirements
    assert (required.place, required.commands) == ("me@here", True)


def test_a_watch_that_a_job_s_gate_owns_has_no_inbox():
    assert [watch(requester=each).request.has_inbox for each in ("job", "job:report")] == [True, False]


@pytest.mark.parametrize(
    ("ask", "addressee", "asked"),
    [("inbox:bob", "bob", "bob"), ("chat", None, "link:chat"), (None, None, None)],
)
def test_a_question_is_put_to_an_inbox_s_owner_or_to_whoever_has_a_destination_s_link(ask, addressee, asked):
    request = question(ask=ask).request
    assert (request.addressee, request.asked) == (addressee, asked)


def test_a_request_has_the_choices_and_members_that_it_was_given_in_their_order():
    assert question(choices='["yes", "no"]').request.choice_list == ["yes", "no"]
    assert watch(members='["w_3", "w_2"]').request.member_ids == ["w_3", "w_2"]
    assert watch().request.choice_list == watch().request.member_ids == []


def test_work_that_has_not_begun_is_at_risk_from_the_first_whole_millisecond_past_half_time():
    assert at_risk_from(watch(progress=0.0, expires_at=DEADLINE + 1)) == at("21:00") + 1
