import json

import pytest

from stipt.rules.watches.conditions import MOST_KEPT
from stipt.rules.watches.states import WatchState
from stipt.rules.watches.ties import MOST_MEMBERS, decide, let_go, put_off
from stipt.rules.watches.watch import next_look_at
from tests.support.rules import at, ended, question, watch

NOW = at("21:30")


def group(awaits, **fields):
    return watch(id="w_g", every=None, awaits=awaits, members='["w_0", "w_1"]', **fields)


def members(*states):
    """The later of them has ended first."""
    return [
        watch(id=f"w_{n}")
        if state == "waiting"
        else ended(
            state,
            id=f"w_{n}",
            ended_at=at("21:00") - n,
            reason=f"reason {n}",
            answer=f"answer {n}",
            answered_by=f"giver {n}",
        )
        for n, state in enumerate(states)
    ]


@pytest.mark.parametrize(
    ("states", "all_of", "any_of"),
    [
        (("waiting", "waiting"), "waiting", "waiting"),
        (("completed", "waiting"), "waiting", "completed"),
        (("completed", "completed"), "completed", "completed"),
        (("failed", "waiting"), "failed", "waiting"),
        (("expired", "waiting"), "failed", "waiting"),
        (("cancelled", "completed"), "failed", "completed"),
        (("expired", "cancelled"), "failed", "failed"),
    ],
)
def test_only_a_completed_member_counts_as_done(states, all_of, any_of):
    for awaits, expected in (("all_of", all_of), ("any_of", any_of)):
        step = decide(group(awaits), members(*states), NOW)
        assert step.watch.state == expected
        assert (step.report or ["waiting"])[0] == expected


def test_all_of_has_every_answer_and_any_of_the_first_with_its_giver():
    both = members("completed", "completed")
    every, first = (decide(group(awaits), both, NOW).watch for awaits in ("all_of", "any_of"))
    assert (every.answer, every.answered_by) == ('{"w_0": "answer 0", "w_1": "answer 1"}', None)
    assert (first.answer, first.answered_by) == ('{"w_1": "answer 1"}', "giver 1")
    assert every.reason == "all of its members had completed after 1h30m"
    assert first.reason == "w_1 completed after 1h30m"


def test_a_failed_group_names_the_member_that_decided_it():
    lost = members("expired", "failed")
    assert decide(group("all_of"), lost, NOW).watch.reason == "its member w_1 ended as failed: reason 1"
    assert decide(group("any_of"), lost, NOW).watch.reason == (
        "none of its members completed, and the last, w_0, ended as expired: reason 0"
    )


def test_a_group_that_runs_out_of_time_with_its_members_expires():
    assert decide(group("all_of"), members("expired", "waiting"), at("22:00")).watch.state == "expired"


def test_a_group_waits_once_for_the_last_looks_of_members_that_are_out_of_time_with_it():
    put, report, _ = put_off(group("any_of"), members("waiting", "failed"), at("22:00"))
    assert (put.state, report, next_look_at(put, at("22:00"))) == ("waiting", None, at("22:00:11"))
    assert put_off(put, members("waiting", "failed"), at("22:00:11")) is None
    assert put_off(group("any_of"), [watch(expires_at=at("22:00") + 1), ended("failed")], at("22:00")) is None


@pytest.mark.parametrize(
    ("member", "late"),
    [
        ({}, False),
        ({"late": True}, True),
        ({"expires_at": at("23:00")}, True),
        ({"late": True, "ended_at": at("22:00")}, False),
    ],
)
def test_what_a_member_s_last_look_finds_is_in_time_for_its_group(member, late):
    found = ended("completed", **{"ended_at": at("22:00:05")} | member)
    done = decide(group("any_of"), [found], at("22:00:05")).watch
    assert (done.state, done.late) == ("completed", late)


def test_an_expired_group_is_told_once_that_its_members_have_completed_it():
    expired = group("any_of", state=WatchState.EXPIRED, ended_at=at("22:00"))
    assert decide(expired, members("failed", "failed"), at("23:00")).report is None
    late, report, _ = decide(expired, members("completed", "waiting"), at("23:00"))
    assert (late.state, report[0]) == ("expired", "late_answer")
    assert decide(late, members("completed", "completed"), at("23:30")).report is None


@pytest.mark.parametrize("state", ["completed", "failed", "cancelled"])
def test_a_group_that_has_ended_stays_so(state):
    over = group("any_of", state=WatchState(state))
    assert decide(over, members("completed", "completed"), NOW) == (over, None, None)


def test_long_answers_are_cut_so_that_the_group_s_stays_json():
    long = [ended("completed", id=f"w_{n}", answer="語\n" * 20_000) for n in range(MOST_MEMBERS - 2)]
    short = [ended("completed", id="w_short", answer="fine"), ended("completed", id="w_none")]
    answer = decide(group("all_of"), long + short, NOW).watch.answer
    assert MOST_KEPT // 2 < len(answer.encode()) <= MOST_KEPT
    answers = json.loads(answer)
    assert (answers["w_short"], answers["w_none"], answers["w_0"][-7:]) == ("fine", None, "… [cut]")


def test_a_child_and_the_rest_of_a_group_are_cancelled_and_told_why():
    over = ended("failed", id="w_p")
    child, member = (let_go(each, over, NOW).watch for each in (watch(parent="w_p"), watch()))
    assert (child.state, child.reason) == ("cancelled", "cancelled by its parent w_p, which ended as failed")
    assert member.reason == "cancelled by its group w_p, which ended as failed"
    assert let_go(child, over, NOW) == (child, None, None)


def test_a_question_that_is_out_of_time_with_its_parent_expires_and_so_takes_a_late_answer():
    over = ended("expired", id="w_p")
    assert let_go(question(parent="w_p"), over, at("22:00")).watch.state == "expired"
    assert let_go(question(parent="w_p"), over, at("22:00") - 1).watch.state == "cancelled"
    assert let_go(watch(parent="w_p"), over, at("22:00")).watch.state == "cancelled"


def test_any_of_is_failed_by_the_last_of_however_many_members():
    reason = decide(group("any_of"), members("expired", "failed", "cancelled"), NOW).watch.reason
    assert "the last, w_0, ended as expired" in reason


def test_a_watch_that_another_s_ending_ends_does_so_when_that_is_noticed():
    assert decide(group("all_of"), members("failed", "waiting"), NOW).watch.ended_at == NOW
    assert let_go(watch(), ended("failed"), NOW).watch.ended_at == NOW


def test_a_group_that_was_extended_to_the_end_of_its_wait_for_last_looks_waits_again():
    extended = group("any_of", expires_at=at("22:00:11"), resume_at=at("22:00:11"))
    assert put_off(extended, members("waiting"), at("22:00:11")).watch.resume_at == at("22:00:22")


def test_a_group_s_late_answer_names_its_member_and_its_giver():
    expired = group("any_of", state=WatchState.EXPIRED, ended_at=at("22:00"))
    late, (_, text), _ = decide(expired, members("completed", "waiting"), at("23:00"))
    assert late.answered_by == "giver 0" and "w_0 completed 1h after the deadline" in text


def test_a_group_s_answer_keeps_its_letters_and_is_whole_if_it_just_fits():
    text = "語" + "a" * (MOST_KEPT - len('{"w_1": "語"}'.encode()))
    done = decide(group("any_of"), [ended("completed", answer=text)], NOW).watch
    assert done.answer == f'{{"w_1": "{text}"}}'
