"""Two runners that claim: each point is claimed once, by the revision that owns it."""

from functools import partial

from stipt.ledger.deliveries import lanes
from stipt.ledger.jobs import gaps, publishing, revisions
from stipt.rules.jobs.firing import decide
from tests.support.holders import HOURLY, claim, fire, on_postgresql, overlapping, publish
from tests.support.rules import at, changed


def test_a_decision_from_a_cursor_that_has_moved_is_not_written(ada, bob, clock):
    ada.write(publish)
    clock.set(at("09:00"))
    stale = ada.decision()
    clock.set(at("10:00"))
    bob.write(claim, bob.decision())
    (standing,) = ada.write(claim, stale).values()
    assert standing == ada.read(revisions.current, "report")
    assert standing.cursor == at("10:00") + 1


def test_a_point_that_one_has_claimed_is_not_called_missed_by_the_other(ada, bob, clock):
    ada.write(publish)
    before = ada.read(revisions.current, "report")
    fire(bob)
    clock.set(at("10:30"))
    ada.write(claim, decide("shop", before, HOURLY, clock.now(), running_since=0))
    assert (ada.read(gaps.overlapping, "report", 0, clock.now()), ada.alerted()) == ({}, [])


def test_a_decision_for_a_revision_that_has_been_replaced_is_not_written(ada, bob, clock):
    ada.write(publish)
    prepared = decide("shop", ada.read(revisions.current, "report"), HOURLY, at("09:00"), running_since=0)
    clock.set(at("08:59"))
    bob.write(partial(publish, to=("other",)))
    clock.set(at("09:00"))
    (standing,) = ada.write(claim, prepared).values()
    assert (standing.ends_at, ada.calls()) == (at("08:59"), [])


def test_a_decision_from_a_clock_that_is_ahead_is_not_written_early(ada, clock):
    ada.write(publish)
    early = decide("shop", ada.read(revisions.current, "report"), HOURLY, at("09:00"), running_since=0)
    clock.set(at("09:00") - 1)
    assert (ada.write(claim, early), ada.calls()) == ({}, [])


def test_two_who_claim_at_once_write_one_delivery_and_one_gap(ada, bob, clock):
    ada.write(publish)
    clock.set(at("10:30"))
    decision = ada.decision()
    overlapping(ada, lambda tx: claim(tx, decision), bob, lambda tx: claim(tx, decision))
    assert [each.scheduled_at for each in ada.calls()] == [at("10:00")]
    assert tuple(ada.read(gaps.overlapping, "report", 0, clock.now()).values()) == decision.gaps


def test_a_point_that_is_claimed_again_after_a_rewind_keeps_its_one_delivery(ada, bob, clock):
    fire(ada)
    clock.set(at("08:45"))
    bob.write(publishing.rewind)
    clock.set(at("09:00"))
    again = bob.decision()
    bob.write(claim, changed(again, claims=[changed(each, key="f_of_new_data") for each in again.claims]))
    assert [each.key for each in ada.calls()] == [each.key for each in again.claims]


def test_a_rewind_remembers_how_far_a_claim_that_is_being_written_has_come(ada, bob, clock):
    def claim_as_the_clock_goes_back(tx):
        claim(tx, decision)
        clock.set(at("08:45"))

    fire(ada)
    clock.set(at("10:00"))
    decision = ada.decision()
    overlapping(ada, claim_as_the_clock_goes_back, bob, publishing.rewind)
    revision = bob.read(revisions.current, "report")
    assert revision.cursor == at("08:45") and revision.reached_before_rewinding(at("10:00"))


@on_postgresql
def test_a_job_that_one_holds_does_not_hold_up_the_other_s_claims(ada, bob, clock):
    ada.write(publish, "held", "free")
    clock.set(at("09:00"))
    with ada.ledger.write() as tx:
        lanes.lock_jobs(tx, ["held"])
        standing = bob.write(claim, bob.decision("held"), bob.decision("free"))
    assert [revision.job for revision in standing.values()] == ["free"]
