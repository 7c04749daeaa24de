import pytest

from stipt.rules.jobs.after import JobPoint
from stipt.rules.jobs.firing import EXPLANATIONS, Reason
from stipt.rules.jobs.gate import (
    LONGEST_STORY,
    Answer,
    Gate,
    GateState,
    Move,
    after_downtime,
    goes_on_listening,
    rule,
    with_ruling,
)
from stipt.rules.jobs.standing import of_no_point
from stipt.timeline.zones import load_zone
from tests.support.rules import at, standing

SHUT = Gate("g_1", "report", at("05:00"), 7, since=at("05:00"), until=at("06:00"))
EXPIRED = SHUT._replace(state=GateState.EXPIRED, story="waited in vain")
FAILED = standing("failed", detail="exit code 1")
UNASKED = standing("skipped", detail="held")


def ruled(*awaited, answer=None, now="05:30", gate=SHUT):
    return rule(gate, awaited, answer, load_zone("UTC"), at(now))


def watch(state, **fields):
    return Answer("bank.csv", state, **{"expires_at": at("06:00"), "ended_at": at("05:47")} | fields)


def test_it_waits_for_every_job_until_its_time_is_up():
    running = standing("sending", job="other")
    assert ruled(standing(), running) == (Move.WAIT, "is waiting for other", running, at("06:00"))
    story = "waited until 06:00 for other, which was still running"
    assert ruled(standing(), running, now="06:00") == (Move.EXPIRE, story, running, None)


def test_a_failure_holds_it_and_is_named_before_what_is_only_slow():
    ruling = ruled(standing("sending", job="other"), FAILED)
    assert ruling[:3] == (Move.WAIT, "is waiting for load, which failed (exit code 1)", FAILED)


@pytest.mark.parametrize(
    ("state", "fields", "then"),
    [
        ("pending", {}, "had not started"),
        ("pending", {"called_at": 1, "detail": "x"}, "was to be tried again (x)"),
        (
            "waiting",
            {"story": "is waiting for a, which is waiting for b"},
            "was waiting for a, which was waiting for b",
        ),
    ],
)
def test_an_expiry_is_told_in_the_past_tense(state, fields, then):
    assert ruled(standing(state, **fields), now="06:00").story == f"waited until 06:00 for load, which {then}"


def test_a_pause_skips_it_whatever_else_is_wrong():
    paused = standing("skipped", job="other", detail=EXPLANATIONS[Reason.PAUSED])
    story = "waited for other, which was paused: a pause skips what waits behind it"
    assert ruled(FAILED, paused)[:3] == (Move.SKIP, story, paused)


def test_what_will_not_come_ends_it_at_once_unless_somebody_may_yet_ask_for_that():
    assert ruled(UNASKED)[:3] == (Move.EXPIRE, "could not wait for load, which was skipped (held)", UNASKED)
    asked = SHUT._replace(by_hand=True)
    assert ruled(UNASKED, gate=asked).move is Move.WAIT
    assert ruled(of_no_point(JobPoint("load", 0)), gate=asked).move is Move.EXPIRE


@pytest.mark.parametrize(
    ("fields", "story"),
    [
        ({}, "waited for load, which finished at 05:20"),
        ({"story": "waited for x until 05:10"}, "waited for load, which waited for x until 05:10"),
        ({"story": "did not have to wait for x"}, "waited for load, which finished at 05:20"),
        ({"story": "had nothing to wait for"}, "waited for load, which finished at 05:20"),
        (
            {"story": "waited for x", "resent_at": 1},
            "waited for load, which was run by hand and waited for x",
        ),
        ({"resent_at": 1}, "waited for load, which was run by hand and finished at 05:20"),
        ({"story": "waited for x", "resent_at": 1, "mended": True}, "waited for load, which waited for x"),
        ({"finished_at": at("05:00")}, "waited for load, which finished at 05:00"),
        ({"finished_at": at("04:00")}, "did not have to wait for load, which had finished at 04:00"),
    ],
)
def test_it_opens_with_the_story_of_the_job_that_finished_last(fields, story):
    early = standing(job="other", finished_at=at("03:00"))
    assert ruled(standing(**fields), early, now="07:00")[:2] == (Move.OPEN, story)


def test_a_reopened_gate_did_wait_although_all_was_done_when_it_was_made():
    reopened = SHUT._replace(since=at("08:00"), mended=True)
    assert ruled(standing(), gate=reopened).story == "waited for load, which finished at 05:20"
    assert ruled()[:2] == (Move.OPEN, "had nothing to wait for")


def test_it_looks_only_once_the_jobs_are_done_and_then_leaves_the_time_to_the_watch():
    assert ruled(FAILED, answer=Answer("bank.csv")).move is Move.WAIT
    assert ruled(standing(), answer=Answer("bank.csv"))[:2] == (
        Move.START_WATCHING,
        "is waiting for bank.csv until 06:00",
    )
    extended = ruled(answer=watch("waiting", expires_at=at("08:00")), now="07:00")
    assert extended == (Move.WAIT, "is waiting for bank.csv until 08:00", None, None)


def test_an_answer_opens_it_only_while_the_jobs_are_still_done():
    assert ruled(answer=watch("completed"))[:2] == (Move.OPEN, "waited for bank.csv until 05:47")
    both = "waited for load, which finished at 05:20; then report waited for bank.csv until 05:47"
    assert ruled(standing(), answer=watch("completed")).story == both
    assert ruled(standing("sending"), answer=watch("completed")).move is Move.WAIT


@pytest.mark.parametrize(
    ("state", "reason", "move", "story"),
    [
        ("expired", "it did not happen by then", Move.EXPIRE, "waited in vain for bank.csv until 06:00"),
        ("expired", "could not look", Move.EXPIRE, "waited for bank.csv until 05:47 (could not look)"),
        ("cancelled", "cancelled by me", Move.EXPIRE, "waited for bank.csv until 05:47 (cancelled by me)"),
        ("failed", "the work failed", Move.FAIL, "waited for bank.csv until 05:47 (the work failed)"),
    ],
)
def test_any_other_ending_of_its_watch_ends_it(state, reason, move, story):
    assert ruled(answer=watch(state, reason=reason))[:2] == (move, story)


def test_an_expired_gate_reopens_when_all_is_done_and_something_was_mended():
    mended = standing(resent_at=1)
    assert ruled(mended, standing(job="other"), gate=EXPIRED)[:2] == (Move.REOPEN, "waited in vain")
    assert ruled(mended, standing("sending", job="other"), gate=EXPIRED).move is Move.WAIT
    assert ruled(standing(), gate=EXPIRED).move is Move.WAIT
    assert ruled(mended, answer=watch("expired"), gate=EXPIRED._replace(watch="w_1")).move is Move.WAIT


def test_a_late_answer_is_told_and_opens_nothing():
    late = watch("expired", came_late=True)
    assert ruled(answer=late, gate=EXPIRED)[:2] == (Move.TELL_OF_LATE_ANSWER, "waited in vain")


def test_it_listens_for_as_long_as_other_jobs_can_change_anything():
    def listens(*awaited, gate=SHUT, **more):
        return goes_on_listening(gate, ruled(*awaited, gate=gate, **more))

    assert listens(FAILED) and listens(FAILED, now="06:00") and listens(FAILED, gate=EXPIRED)
    assert listens(answer=Answer("x")) and listens(answer=watch("waiting"), gate=SHUT._replace(watch="w_1"))
    assert not listens(standing()) and not listens(standing(), answer=watch("expired"))
    assert not listens(standing(), gate=EXPIRED._replace(watch="w_1"))


def test_the_story_of_a_very_long_chain_keeps_its_first_cause():
    story = ruled(standing(story="waited for x, which " * 200 + "waited for the file")).story
    assert story.startswith("waited for load") and story.endswith("for the file") and " … " in story
    assert LONGEST_STORY - 5 < len(story) <= LONGEST_STORY


def test_it_remembers_the_failure_that_held_it_and_tells_that_once_it_is_mended():
    held = with_ruling(SHUT, ruled(FAILED))
    held = with_ruling(held, ruled(standing("sending"), gate=held))
    assert (held.story, held.cause) == ("is waiting for load", "load, which failed (exit code 1)")
    assert ruled(standing(resent_at=1), gate=held).story == (
        "waited for load, which failed (exit code 1); then load was run again by hand, and finished at 05:20"
    )
    assert "failed" not in ruled(standing(job="other", resent_at=1), gate=held).story


def test_a_gate_whose_time_ran_out_with_no_runner_up_gets_it_anew_once_and_within_lookback():
    coming, later = [standing("pending")], at("08:00")
    renewed = after_downtime(SHUT, coming, at("12:00"), later)
    assert renewed == SHUT._replace(until=at("09:00"), renewed=True)
    assert after_downtime(SHUT, coming, at("08:30"), later).until == at("08:30")
    for gate, latest in ((SHUT, None), (SHUT, later), (SHUT._replace(renewed=True), at("12:00"))):
        assert after_downtime(gate, coming, latest, later) == gate._replace(mended=True)
    assert ruled(standing(), gate=EXPIRED._replace(mended=True)).move is Move.REOPEN
    for gate, awaited, now in (
        (SHUT, coming, at("06:00:05")),
        (SHUT, [FAILED], later),
        (SHUT, [], later),
        (EXPIRED, coming, later),
    ):
        assert after_downtime(gate, awaited, at("12:00"), now) == gate


def test_a_gate_is_read_back_from_the_state_that_a_ledger_holds():
    assert [GateState(each) for each in ("shut", "expired", "over")] == [
        GateState.SHUT,
        GateState.EXPIRED,
        GateState.OVER,
    ]


def test_its_story_says_why_the_probe_cannot_look_or_that_the_file_was_not_ready():
    assert ruled(answer=watch("waiting", trouble="HTTP 403")).story == (
        "is waiting for bank.csv until 06:00, but cannot look (HTTP 403)"
    )
    assert ruled(answer=watch("expired", reason="it did not happen", unsettled=True)).story == (
        "waited in vain for bank.csv until 06:00 (it was there, but still being written)"
    )


def test_of_the_points_that_keep_it_shut_the_most_hopeless_is_named():
    paused = standing("skipped", detail=EXPLANATIONS[Reason.PAUSED])
    ranked = [standing("sending"), FAILED, UNASKED, of_no_point(JobPoint("load", 0)), paused]
    assert [ruled(*ranked[:count]).held_by for count in range(1, 6)] == ranked


def test_a_gate_that_only_slow_jobs_have_held_remembers_no_cause():
    assert with_ruling(SHUT, ruled(standing("sending"))) == SHUT._replace(story="is waiting for load")


def test_a_story_that_just_fits_is_told_whole():
    own = "x" * (LONGEST_STORY - len("waited for load, which "))
    assert ruled(standing(story=own)).story == f"waited for load, which {own}"
