import pytest

from stipt.rules.jobs import standing as rules
from stipt.rules.jobs.after import JobPoint
from stipt.rules.jobs.firing import EXPLANATIONS, Reason
from stipt.rules.jobs.overlap import OVERLAPPED
from stipt.rules.jobs.standing import BEHIND_A_PAUSE, Stands, Superseded
from tests.support.rules import at, revision, run, standing

POINT = JobPoint("load", at("05:00"))


@pytest.mark.parametrize(
    ("state", "fields", "stands", "words"),
    [
        ("delivered", {}, Stands.DONE, "succeeded"),
        ("waiting", {"story": "is waiting for x"}, Stands.COMING, "is waiting for x"),
        ("pending", {"story": "waited for x", "detail": "a"}, Stands.COMING, "has not started"),
        ("pending", {"called_at": 1, "detail": "HTTP 500"}, Stands.COMING, "is to be tried again (HTTP 500)"),
        ("waiting", {}, Stands.COMING, "has not checked in"),
        ("sending", {}, Stands.COMING, "is running"),
        ("missed", {"detail": "no word came"}, Stands.BROKEN, "was missed (no word came)"),
        ("failed", {"detail": "exit code 1", "story": "waited for x"}, Stands.BROKEN, "failed (exit code 1)"),
        ("unknown", {}, Stands.BROKEN, "may or may not have run"),
        ("expired", {}, Stands.BROKEN, "expired"),
        ("expired", {"detail": "waited in vain", "story": "waited in vain"}, Stands.BROKEN, "waited in vain"),
        ("skipped", {"detail": EXPLANATIONS[Reason.PAUSED]}, Stands.PAUSED, "was paused"),
        ("skipped", {"detail": f"waited for x: {BEHIND_A_PAUSE}"}, Stands.PAUSED, "waited for x"),
        ("skipped", {"detail": "held"}, Stands.UNASKED, "was skipped (held)"),
    ],
)
def test_a_point_stands_as_its_delivery_does(state, fields, stands, words):
    found = standing(state, **fields)
    assert (found.at, found.stands, found.words, found.runs) == (POINT, stands, words, [run(state, **fields)])


def test_a_point_is_done_only_when_every_destination_is_and_then_at_the_last_ones_end():
    later = run(destination="other", finished_at=at("06:00"))
    assert {rules.of_claimed(POINT, runs).finished_at for runs in ([later, run()], [run(), later])} == {
        at("06:00")
    }
    assert rules.of_claimed(POINT, [later, run("sending")]).stands is Stands.COMING
    assert (
        rules.of_claimed(POINT, [run("sending", destination="other"), run("failed")]).stands is Stands.BROKEN
    )
    assert (
        rules.of_claimed(POINT, [run("waiting", destination="other"), run("sending")]).words == "is running"
    )


def test_the_firing_that_was_last_asked_for_counts():
    triggered = run(origin="manual", destination="new", claimed_at=at("06:00"))
    assert rules.newest_firing([run("failed"), triggered]) == [triggered]
    again = run(origin="manual", claimed_at=at("06:30"))
    assert rules.newest_firing([triggered, again]) == [again]
    resent = run("sending", destination="new", resent_at=at("07:00"))
    assert rules.newest_firing([resent, triggered]) == [resent]
    backfilled = run(origin="backfill", destination="new", claimed_at=at("06:00"))
    assert rules.newest_firing([run(), backfilled]) == [run(), backfilled]


@pytest.mark.parametrize(
    "fields", [{"resent_at": 1}, {"origin": "manual"}, {"origin": "backfill"}, {"mended": True}]
)
def test_a_point_counts_as_mended_after_somebodys_act(fields):
    assert standing(**fields).is_mended and not standing().is_mended


def test_a_later_firing_stands_in_after_catch_up_and_an_earlier_one_after_overlap_or_once_per():
    assert standing("skipped", detail=OVERLAPPED) is Superseded.BY_AN_EARLIER
    assert rules.of_unclaimed(POINT, revision(), Reason.ONCE_PER, False) is Superseded.BY_AN_EARLIER
    assert rules.of_unclaimed(POINT, revision(), Reason.CATCH_UP, False) is Superseded.BY_A_LATER
    assert rules.details_of(Superseded.BY_A_LATER) == [EXPLANATIONS[Reason.CATCH_UP]]


@pytest.mark.parametrize(
    ("owner", "gap", "pruned", "stands", "words"),
    [
        (revision(), None, False, Stands.COMING, "has not started"),
        (
            revision(),
            Reason.MISSED,
            False,
            Stands.UNASKED,
            "was missed (no runner came for it within `lookback`)",
        ),
        (revision(), Reason.REMOVED, False, Stands.UNASKED, "was skipped (the job was removed)"),
        (revision(paused=True), None, False, Stands.PAUSED, "was paused"),
        (None, None, False, Stands.UNASKED, "was not fired, as that was before the job's start"),
        (revision(), None, True, Stands.NEVER, "is no longer on record, as the ledger was pruned"),
    ],
)
def test_a_point_without_a_delivery(owner, gap, pruned, stands, words):
    assert rules.of_unclaimed(POINT, owner, gap, pruned) == (POINT, stands, words, (), None)


def test_no_point_at_all_never_comes():
    assert rules.of_no_point(POINT)[:3] == (POINT, Stands.NEVER, "has had no point since the firing before")
    assert rules.of_no_point(POINT, "bad").words == "cannot be evaluated (bad)"


def test_only_what_has_not_passed_its_gate_can_be_held_up():
    unclaimed = rules.of_unclaimed(POINT, revision(), None, False)
    assert rules.has_yet_to_pass(unclaimed) and rules.has_yet_to_pass(standing("waiting"))
    assert not any(
        rules.has_yet_to_pass(each) for each in (standing("pending"), standing(), rules.of_no_point(POINT))
    )


def test_only_a_point_that_awaits_a_retry_has_a_time_for_it():
    again = standing("pending", called_at=1, due_at=at("06:00"))
    others = (standing("pending"), standing("sending"), rules.of_no_point(POINT))
    assert again.retry_at == at("06:00") and [each.retry_at for each in others] == [None] * 3


def test_a_timed_pause_holds_only_the_points_before_its_end():
    def stands(resume_at):
        return rules.of_unclaimed(POINT, revision(paused=True, resume_at=resume_at), None, False).stands

    assert (stands(at("05:01")), stands(at("05:00"))) == (Stands.PAUSED, Stands.COMING)
