"""Two runners on one ledger: what the one has done or is doing, the other can neither repeat nor undo."""

from concurrent.futures import ThreadPoolExecutor, wait
from functools import partial

import pytest
from sqlalchemy import text

from stipt.ledger import apps, runners
from stipt.ledger.db.database import Ledger
from stipt.ledger.deliveries import alerts, dispatch, health, lanes, outcomes
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.jobs import gaps, publishing, revisions
from stipt.ledger.jobs.claims import write_decisions
from stipt.ledger.jobs.publishing import Declared, DeclaredIn
from stipt.ledger.watches import leases, reports
from stipt.ledger.watches import store as watches
from stipt.rules.deliveries.admission import Room
from stipt.rules.deliveries.alerts import Alert
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.rules.jobs.firing import decide
from stipt.rules.watches import waiting
from stipt.testing.clock import SimulatedClock
from tests.support.rules import at, changed, cron, hours, minutes, observed, policy, seconds, watch
from tests.support.servers import eventually

HOURLY = cron("0 * * * *")
LEASE = seconds(10)
ANYWHERE = leases.Requirements(None, False)
ACCEPTED, ERROR, REFUSED = (Outcome(each) for each in (Result.ACCEPTED, Result.ERROR, Result.NOT_TAKEN))

on_postgresql = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


class Holder:
    """A runner's own connections to the ledger, without the runner."""

    def __init__(self, name, database, clock, app="shop"):
        self.id, self.ledger = name, Ledger(database, app, clock)
        self.write(self.renew)

    def write(self, work, *args):
        with self.ledger.write() as tx:
            return work(tx, *args)

    def read(self, work, *args):
        with self.ledger.read() as tx:
            return work(tx, *args)

    def renew(self, tx):
        runners.renew(
            tx, runners.Identity(self.id, runners.Role.RUNNER, "host", "me", 1, "", True, ""), LEASE
        )

    def decision(self, job="report"):
        """About the job as it stands in the ledger now."""
        revision = self.read(revisions.current, job)
        return decide(self.ledger.app, revision, HOURLY, self.ledger.clock.now(), running_since=0)

    def take_calls(self, tx, idempotent=False, most=100):
        traits = dispatch.CallTraits(idempotent, timeout=minutes(30))
        capacity = dispatch.Capacity(self.id, most, Room(100, {}), lambda _: traits, closed=())
        return [sending for sending, _ in dispatch.take(tx, capacity).started]

    def take_watches(self, tx, limit=100):
        return [each.id for each in leases.take(tx, self.id, ANYWHERE, limit)]

    def settle_look(self, tx, finding, seen=None):
        look = waiting.LookResult(tx.now, observed(finding, seen))
        return leases.settle(tx, self.id, {"w_1": (watch(), look)})

    def calls(self, job="report"):
        """Oldest first."""
        return self.read(deliveries.newest, job, 100)[::-1]

    def states(self, job="report"):
        return [each.state for each in self.calls(job)]

    def watch(self):
        return self.read(watches.get, "w_1")

    def reported(self):
        return [each.event for each in self.read(reports.of_watch, "w_1")]

    def alerted(self):
        query = text("select event from stipt_alerts where app = :app order by raised_at")
        return self.read(lambda tx: tx.execute(query, app=tx.app).scalars().all())


@pytest.fixture
def clock():
    return SimulatedClock(at("08:30"))


@pytest.fixture
def holder(database, clock):
    made = []

    def make(name, **options):
        made.append(Holder(name, database, clock, **options))
        return made[-1]

    yield make
    for each in made:
        each.ledger.close()


@pytest.fixture
def ada(holder):
    return holder("ada")


@pytest.fixture
def bob(holder):
    return holder("bob")


def overlapping(one, first, other, second, then=None):
    """Both results, where `second` is begun after `first` has done its work and before that is committed.

    `then` carries on from the result of `first`, in its transaction, once `second` has got as far as it can.
    """

    def is_blocked(tx):
        return tx.execute(text("select count(*) from pg_locks where not granted")).scalar()

    with ThreadPoolExecutor(1) as thread:
        with one.ledger.write() as tx:
            result, rival = first(tx), thread.submit(other.write, second)
            if tx.is_postgresql:
                eventually(lambda: rival.done() or is_blocked(tx))
            else:  # SQLite does not tell who waits for it.
                wait([rival], timeout=0.1)
            if then:
                then(tx, result)
        return result, rival.result()


def publish(tx, *jobs, renews=None, **settings):
    declared = [
        Declared(job, DeclaredIn.CONFIG, HOURLY, policy(**settings), renews) for job in jobs or ["report"]
    ]
    return publishing.publish(tx, declared)


def claim(tx, *decisions):
    return write_decisions(tx, decisions, woken_at=tx.now)


def finish(tx, sending, outcome):
    return outcomes.record(tx, [outcomes.Finished(sending, outcome, None, tx.now)])


def cancel(tx):
    watches.save(tx, [waiting.cancel(watches.get(tx, "w_1", lock=True), "bob", tx.now)])


def extend(tx):
    watches.save(tx, [waiting.Step(changed(watches.get(tx, "w_1", lock=True), expires_at=at("23:00")))])


def fire(holder, *jobs, until="09:00", **settings):
    """Publish hourly jobs, let time pass, and claim their points."""
    holder.write(lambda tx: publish(tx, *jobs, **settings))
    holder.ledger.clock.set(at(until))
    holder.write(claim, *map(holder.decision, jobs or ["report"]))
    holder.write(holder.renew)


def outlast(holder, duration=LEASE):
    """Time passes, and only this holder renews its lease."""
    holder.ledger.clock.set(holder.ledger.clock.now() + duration)
    holder.write(holder.renew)


class TestJobs:
    def test_two_who_publish_the_same_edit_make_one_revision(self, ada, bob):
        ada.write(publish)
        edit = partial(publish, lookback=hours(2))
        assert overlapping(ada, edit, bob, edit) == (["report"], [])
        assert len(ada.read(revisions.history)) == 2

    def test_changes_to_different_jobs_get_versions_in_the_order_of_their_commits(self, ada, bob):
        ada.write(publish)
        overlapping(ada, lambda tx: publish(tx, "a"), bob, lambda tx: publish(tx, "b"))
        version = ada.read(apps.jobs_version)
        assert [each.job for each in ada.read(revisions.changed_since, version - 1)] == ["b"]

    def test_a_renewal_of_a_revision_does_not_undo_the_edit_that_replaced_it(self, ada, bob):
        ada.write(publish)
        old = ada.read(revisions.current, "report")
        bob.write(partial(publish, lookback=hours(2)))
        assert ada.write(partial(publish, renews=old.id)) == []
        assert ada.read(revisions.current, "report").policy.lookback == hours(2)

    @pytest.mark.parametrize(
        "change",
        [
            partial(publish, lookback=hours(2)),
            partial(publishing.set_paused, name="report", paused=True),
            partial(publishing.remove, names=["report"]),
        ],
        ids=["edit", "pause", "removal"],
    )
    def test_a_change_during_a_claim_leaves_the_claimed_point_to_the_old_revision(
        self, ada, bob, clock, change
    ):
        ada.write(publish)
        clock.set(at("09:00"))
        decision = ada.decision()
        overlapping(ada, lambda tx: claim(tx, decision), bob, change)
        old = ada.read(revisions.history)[0]
        assert old.cursor == old.ends_at == at("09:00") + 1


class TestClaims:
    def test_a_decision_from_a_cursor_that_has_moved_is_not_written(self, ada, bob, clock):
        ada.write(publish)
        clock.set(at("09:00"))
        stale = ada.decision()
        clock.set(at("10:00"))
        bob.write(claim, bob.decision())
        (standing,) = ada.write(claim, stale).values()
        assert standing == ada.read(revisions.current, "report")
        assert standing.cursor == at("10:00") + 1

    def test_a_point_that_one_has_claimed_is_not_called_missed_by_the_other(self, ada, bob, clock):
        ada.write(publish)
        before = ada.read(revisions.current, "report")
        fire(bob)
        clock.set(at("10:30"))
        ada.write(claim, decide("shop", before, HOURLY, clock.now(), running_since=0))
        assert (ada.read(gaps.overlapping, "report", 0, clock.now()), ada.alerted()) == ([], [])

    def test_a_decision_for_a_revision_that_has_been_replaced_is_not_written(self, ada, bob, clock):
        ada.write(publish)
        prepared = decide("shop", ada.read(revisions.current, "report"), HOURLY, at("09:00"), running_since=0)
        clock.set(at("08:59"))
        bob.write(partial(publish, to=("other",)))
        clock.set(at("09:00"))
        (standing,) = ada.write(claim, prepared).values()
        assert (standing.ends_at, ada.calls()) == (at("08:59"), [])

    def test_a_decision_from_a_clock_that_is_ahead_is_not_written_early(self, ada, clock):
        ada.write(publish)
        early = decide("shop", ada.read(revisions.current, "report"), HOURLY, at("09:00"), running_since=0)
        clock.set(at("09:00") - 1)
        assert (ada.write(claim, early), ada.calls()) == ({}, [])

    def test_two_who_claim_at_once_write_one_delivery_and_one_gap(self, ada, bob, clock):
        ada.write(publish)
        clock.set(at("10:30"))
        decision = ada.decision()
        overlapping(ada, lambda tx: claim(tx, decision), bob, lambda tx: claim(tx, decision))
        assert [each.scheduled_at for each in ada.calls()] == [at("10:00")]
        assert ada.read(gaps.overlapping, "report", 0, clock.now()) == list(decision.gaps)

    def test_a_point_that_is_claimed_again_after_a_rewind_keeps_its_one_delivery(self, ada, bob, clock):
        fire(ada)
        clock.set(at("08:45"))
        bob.write(publishing.rewind)
        clock.set(at("09:00"))
        again = bob.decision()
        bob.write(claim, changed(again, claims=[changed(each, key="f_of_new_data") for each in again.claims]))
        assert [each.key for each in ada.calls()] == [each.key for each in again.claims]

    def test_a_rewind_remembers_how_far_a_claim_that_is_being_written_has_come(self, ada, bob, clock):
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
    def test_a_job_that_one_holds_does_not_hold_up_the_other_s_claims(self, ada, bob, clock):
        ada.write(publish, "held", "free")
        clock.set(at("09:00"))
        with ada.ledger.write() as tx:
            lanes.lock_jobs(tx, ["held"])
            standing = bob.write(claim, bob.decision("held"), bob.decision("free"))
        assert [revision.job for revision in standing.values()] == ["free"]


class TestCalls:
    def test_two_who_take_at_once_get_different_deliveries(self, ada, bob):
        fire(ada, "a", "b")
        hers, his = overlapping(ada, partial(ada.take_calls, most=1), bob, bob.take_calls)
        assert sorted(each.job for each in hers + his) == ["a", "b"]

    @on_postgresql
    def test_taking_does_not_wait_for_what_the_other_is_taking(self, ada, bob):
        fire(ada, "a", "b")
        with ada.ledger.write() as tx:
            ada.take_calls(tx, most=1)
            assert len(bob.write(bob.take_calls)) == 1

    def test_a_job_s_next_delivery_waits_for_the_call_that_the_other_is_making(self, ada, bob):
        fire(ada)
        (first,) = ada.write(ada.take_calls)
        fire(bob, until="10:00")
        assert bob.write(bob.take_calls) == []
        ada.write(finish, first, ACCEPTED)
        assert [each.scheduled_at for each in bob.write(bob.take_calls)] == [at("10:00")]

    def test_a_delivery_that_is_queued_just_as_the_call_before_it_ends_gets_its_turn(self, ada, bob, clock):
        fire(ada)
        (first,) = ada.write(ada.take_calls)
        clock.set(at("10:00"))
        decision = bob.decision()
        overlapping(bob, lambda tx: claim(tx, decision), ada, lambda tx: finish(tx, first, ACCEPTED))
        assert [each.scheduled_at for each in bob.write(bob.take_calls)] == [at("10:00")]

    def test_a_call_is_taken_over_when_its_runner_s_lease_lapses_and_not_before(self, ada, bob):
        fire(ada)
        ada.write(ada.take_calls)
        outlast(bob, LEASE - 1)
        bob.write(outcomes.take_over_lapsed)
        assert bob.states() == ["sending"]
        outlast(bob, 1)
        bob.write(outcomes.take_over_lapsed)
        assert (bob.states(), bob.alerted()) == (["unknown"], ["unknown"])

    def test_a_runner_s_death_says_nothing_of_the_destination_s_health(self, ada, bob):
        fire(ada)
        ada.write(ada.take_calls)
        outlast(bob)
        bob.write(outcomes.take_over_lapsed)
        assert (bob.states(), bob.read(health.failing, "destination")) == (["unknown"], {})

    def test_one_who_leaves_ends_only_its_own_lease(self, ada, bob):
        ada.write(runners.end_lease, ada.id)
        bob.write(runners.forget_stopped, runners.Role.RUNNER)
        assert (
            [each.id for each in bob.read(runners.known)]
            == [each.id for each in bob.read(runners.live)]
            == ["bob"]
        )

    def test_a_lease_from_a_clock_that_was_far_ahead_does_not_hold(self, ada, bob, clock):
        fire(ada)
        ada.write(ada.take_calls)
        outlast(ada, hours(1))
        outlast(bob, -hours(1))
        bob.write(outcomes.take_over_lapsed)
        assert (bob.states(), [each.id for each in bob.read(runners.live)]) == (["unknown"], ["bob"])

    def test_an_outcome_that_comes_after_the_takeover_changes_nothing(self, ada, bob):
        fire(ada)
        (hers,) = ada.write(ada.take_calls)
        outlast(bob)
        bob.write(outcomes.take_over_lapsed)
        assert (ada.write(finish, hers, REFUSED), ada.states()) == ({}, ["unknown"])

    @pytest.mark.parametrize("outcome", [ACCEPTED, ERROR, REFUSED], ids=lambda each: each.result)
    def test_an_outcome_from_behind_the_fence_does_not_settle_the_other_s_call(self, ada, bob, outcome):
        fire(ada)
        (hers,) = ada.write(ada.take_calls, True)
        outlast(bob)
        bob.write(outcomes.take_over_lapsed)
        outlast(bob)
        (his,) = bob.write(bob.take_calls, True)
        assert (ada.write(finish, hers, outcome), ada.states()) == ({}, ["sending"])
        assert bob.write(finish, his, ACCEPTED) == {his.id: "delivered"}

    def test_the_fence_outlasts_a_resend(self, ada, bob):
        fire(ada)
        (hers,) = ada.write(ada.take_calls)
        outlast(bob)
        bob.write(outcomes.take_over_lapsed)
        bob.write(deliveries.resend, bob.calls())
        bob.write(bob.take_calls)
        assert (ada.write(finish, hers, ERROR), ada.states()) == ({}, ["sending"])

    def test_a_takeover_does_not_overwrite_an_outcome_that_is_being_written(self, ada, bob):
        """An alert's delivery has no job, whose lock would keep the two apart."""
        ada.write(apps.set_alert_destinations, ["ops"])
        ada.write(alerts.raise_alert, Alert("failed", "a cause", "It failed."))
        (hers,) = ada.write(ada.take_calls)
        outlast(bob)
        overlapping(ada, lambda tx: finish(tx, hers, ACCEPTED), bob, outcomes.take_over_lapsed)
        assert bob.read(deliveries.find, hers.key).state == "delivered"

    def test_after_a_doubtful_commit_a_runner_gives_back_only_its_own_unheard_of_calls(self, ada, bob):
        fire(ada, "a", "b", "c")
        (known,), (unheard_of,) = (ada.write(partial(ada.take_calls, most=1)) for _ in range(2))
        (his,) = bob.write(bob.take_calls)
        ada.write(outcomes.return_unstarted, ada.id, [known.id])
        assert [ada.states(each.job) for each in (known, unheard_of, his)] == [
            ["sending"],
            ["pending"],
            ["sending"],
        ]

    def test_a_delivery_whose_time_is_up_is_not_taken_and_expires_once(self, ada, bob, clock):
        fire(ada)
        clock.set(at("10:00") + 1)
        assert ada.write(ada.take_calls) == []
        overlapping(ada, outcomes.expire_overdue, bob, outcomes.expire_overdue)
        assert (bob.states(), bob.alerted()) == (["expired"], ["expired"])

    def test_a_delivery_that_is_being_taken_at_its_last_moment_does_not_expire(self, ada, bob, clock):
        def take_as_time_runs_out(tx):
            ada.take_calls(tx)
            clock.set(at("10:00") + 1)

        fire(ada)
        clock.set(at("10:00"))
        overlapping(ada, take_as_time_runs_out, bob, outcomes.expire_overdue)
        assert (bob.states(), bob.alerted()) == (["sending"], [])

    def test_a_delivery_that_is_queued_just_as_the_one_before_it_expires_gets_its_turn(self, ada, bob, clock):
        fire(ada)
        clock.set(at("10:00") + 1)
        decision = bob.decision()
        overlapping(bob, lambda tx: claim(tx, decision), ada, outcomes.expire_overdue)
        ada.write(outcomes.expire_overdue)
        assert [each.scheduled_at for each in bob.write(bob.take_calls)] == [at("10:00")]

    def test_a_pause_does_not_skip_a_call_that_the_other_is_taking(self, ada, bob):
        fire(ada)
        overlapping(ada, ada.take_calls, bob, partial(publishing.set_paused, name="report", paused=True))
        assert bob.states() == ["sending"]

    def test_a_pause_does_not_call_skipped_what_a_dead_runner_may_have_sent(self, ada, bob):
        fire(ada)
        ada.write(ada.take_calls, True)
        outlast(bob)
        bob.write(outcomes.take_over_lapsed)
        bob.write(publishing.set_paused, "report", True)
        assert bob.states() == ["pending"]

    def test_a_second_resend_does_not_disturb_the_call_that_the_first_led_to(self, ada, bob):
        fire(ada)
        ada.write(finish, *ada.write(ada.take_calls), ERROR)
        failed = bob.calls()
        ada.write(deliveries.resend, failed)
        ada.write(ada.take_calls)
        bob.write(deliveries.resend, failed)
        assert (bob.write(bob.take_calls), bob.states()) == ([], ["sending"])

    def test_a_resend_just_as_the_job_s_call_ends_gets_its_turn(self, ada, bob):
        fire(ada, until="10:00")
        ada.write(finish, *ada.write(ada.take_calls), ERROR)
        (second,), failed = ada.write(ada.take_calls), bob.calls()[:1]
        overlapping(
            ada, lambda tx: finish(tx, second, ACCEPTED), bob, lambda tx: deliveries.resend(tx, failed)
        )
        assert [each.scheduled_at for each in bob.write(bob.take_calls)] == [at("09:00")]

    def test_another_app_s_runner_neither_takes_nor_ends_this_app_s_deliveries(self, ada, holder):
        stranger = holder("eve", app="other")
        fire(ada, "a", "b")
        ada.write(partial(ada.take_calls, most=1))
        assert stranger.write(stranger.take_calls) == []
        outlast(stranger, hours(2))
        stranger.write(outcomes.take_over_lapsed)
        stranger.write(outcomes.expire_overdue)
        assert sorted(ada.states("a") + ada.states("b")) == ["pending", "sending"]


class TestHealth:
    def test_failures_that_two_record_at_once_all_count(self, ada, bob):
        fail = partial(outcomes.record_health, outcomes=[("out", REFUSED)])
        ada.write(fail)
        overlapping(ada, fail, bob, fail)
        assert (ada.read(health.failing, "destination")["out"].failures, ada.alerted()) == (3, ["unhealthy"])

    def test_a_failure_is_not_lost_between_the_other_s_reading_and_writing(self, ada, bob):
        fail = partial(outcomes.record_health, outcomes=[("out", REFUSED)])
        ada.write(fail)
        read = partial(health.lock, kind="destination", names=["out"])
        overlapping(ada, read, bob, fail, then=lambda tx, found: health.save(tx, "destination", found))
        assert ada.read(health.failing, "destination")["out"].failures == 2

    def test_two_runners_make_one_trial_between_them(self, ada, bob, clock):
        fire(ada, "a", "b")
        ada.write(outcomes.record_health, [("out", REFUSED)] * 3)
        clock.set(at("09:01"))
        hers, his = overlapping(ada, partial(ada.take_calls, most=1), bob, bob.take_calls)
        assert (len(hers), len(his)) == (1, 0)

    def test_two_runners_share_one_budget_for_repeats(self, ada, bob, clock):
        fire(ada, *"abcdefgh")
        for each in ada.write(ada.take_calls, True):
            ada.write(finish, each, ERROR)
        clock.set(at("09:00:05"))
        hers, his = overlapping(ada, partial(ada.take_calls, most=4), bob, bob.take_calls)
        assert (len(hers), len(his)) == (4, 1)

    def test_a_cause_that_both_notice_is_alerted_once(self, ada, bob, clock):
        def notice(tx):
            alerts.raise_alert(tx, Alert("failed", "a cause", "It failed."))
            clock.set(tx.now + 1)

        ada.write(apps.set_alert_destinations, ["ops"])
        overlapping(ada, notice, bob, notice)
        assert [each.destination for each in bob.write(bob.take_calls)] == ["ops"]


class TestWatches:
    @pytest.fixture(autouse=True)
    def held_by_ada(self, ada, bob, clock):
        clock.set(at("20:00"))
        ada.write(watches.add, watch(budget=2), None)
        ada.write(ada.take_watches)
        ada.write(ada.renew)

    def take_over(self, ada, bob):
        outlast(bob)
        bob.write(leases.release, ada.id)
        assert bob.write(bob.take_watches) == ["w_1"]

    def test_two_who_take_at_once_get_different_watches_and_none_that_is_held(self, ada, bob):
        for id in ("w_2", "w_3"):
            ada.write(watches.add, watch(id=id), None)
        hers, his = overlapping(ada, partial(ada.take_watches, limit=1), bob, bob.take_watches)
        assert sorted(hers + his) == ["w_2", "w_3"]

    @pytest.mark.parametrize("needs", [{"place": "you@there"}, {"commands": True}], ids=str)
    def test_a_watch_is_left_to_a_runner_that_has_what_it_needs(self, bob, needs):
        bob.write(watches.add, watch(id="w_2", **needs), None)
        assert bob.write(bob.take_watches) == []

    def test_a_waiter_takes_a_watch_only_once_its_holder_s_lease_has_lapsed(self, bob):
        outlast(bob, LEASE - 1)
        assert bob.write(leases.take_these, bob.id, ["w_1"]) == []
        outlast(bob, 1)
        assert bob.write(leases.take_these, bob.id, ["w_1"]) == [bob.watch()]

    def test_a_reader_expires_an_overdue_watch_only_if_no_live_runner_holds_it(self, ada, bob, clock):
        bob.write(watches.add, watch(id="w_2", expires_at=at("23:00")), None)
        outlast(ada, hours(2))
        bob.write(leases.expire_these, ["w_1", "w_2"], "no runner was running")
        assert bob.read(watches.ended, ["w_1", "w_2"]) == []
        outlast(bob)
        bob.write(leases.expire_these, ["w_1", "w_2"], "no runner was running")
        assert bob.read(watches.ended, ["w_1", "w_2"]) == ["w_1"]

    @pytest.mark.parametrize("ids", [None, ["w_1"]])
    def test_a_former_holder_cannot_release_the_other_s_watch(self, ada, bob, ids):
        self.take_over(ada, bob)
        ada.write(leases.release, ada.id, ids)
        assert ada.write(ada.take_watches) == []

    def test_a_former_holder_s_look_changes_nothing(self, ada, bob):
        self.take_over(ada, bob)
        assert (ada.write(ada.settle_look, "ready", "hers"), ada.watch().waiting) == ([], True)
        bob.write(bob.settle_look, "ready", "his")
        assert (bob.watch().answer, bob.reported()) == ("his", ["completed"])

    def test_a_former_holder_s_empty_looks_are_not_counted_and_it_is_told_what_it_has_lost(self, ada, bob):
        self.take_over(ada, bob)
        ada.write(watches.add, watch(id="w_2"), None)
        ada.write(ada.take_watches)
        assert ada.write(leases.tally, ada.id, [watch(looks=5), watch(id="w_2", looks=5)]) == {"w_1"}
        assert (ada.watch().looks, ada.read(watches.get, "w_2").looks) == (0, 5)

    def test_a_former_holder_cannot_spend_a_check(self, ada, bob):
        self.take_over(ada, bob)
        assert (ada.write(leases.spend_check, ada.id, watch()), ada.watch().budget_used) == (None, 0)

    def test_the_checks_of_both_holders_come_out_of_one_budget(self, ada, bob):
        ada.write(leases.spend_check, ada.id, watch())
        self.take_over(ada, bob)
        assert bob.write(leases.spend_check, bob.id, watch()).budget_used == 2
        assert bob.write(leases.spend_check, bob.id, watch()) is None

    def test_no_check_is_spent_on_a_watch_that_the_other_has_cancelled(self, ada, bob):
        bob.write(cancel)
        assert ada.write(leases.spend_check, ada.id, watch()) is None

    def test_only_the_holder_hears_of_a_change_and_hears_of_it_once(self, ada, bob):
        bob.write(extend)
        assert not bob.read(leases.has_stale, bob.id) and bob.write(leases.refresh, bob.id) == []
        assert ada.read(leases.has_stale, ada.id)
        assert [each.expires_at for each in ada.write(leases.refresh, ada.id)] == [at("23:00")]
        assert not ada.read(leases.has_stale, ada.id)

    def test_an_answer_does_not_overwrite_a_cancellation_that_is_being_written(self, ada, bob):
        overlapping(bob, cancel, ada, partial(ada.settle_look, finding="ready"))
        assert (ada.watch().state, ada.reported()) == ("cancelled", ["cancelled"])

    def test_a_change_by_hand_sees_the_answer_that_is_being_written(self, ada, bob):
        to_change = partial(watches.get, watch_id="w_1", lock=True)
        _, found = overlapping(ada, partial(ada.settle_look, finding="ready"), bob, to_change)
        assert found.state == "completed"

    def test_a_last_look_does_not_expire_a_watch_that_was_extended_meanwhile(self, ada, bob, clock):
        clock.set(at("22:00"))
        overlapping(bob, extend, ada, partial(ada.settle_look, finding="not_yet"))
        assert (ada.watch().state, ada.watch().expires_at) == ("waiting", at("23:00"))

    def test_a_watch_is_expired_unseen_only_if_nobody_holds_it_and_its_time_is_up(self, ada, bob, clock):
        bob.write(watches.add, watch(id="w_2"), None)
        bob.write(watches.add, watch(id="w_3", expires_at=at("22:00") + 1), None)
        clock.set(at("22:00"))
        bob.write(leases.expire_unserved, ANYWHERE, "no runner was running")
        assert bob.read(watches.ended, ["w_1", "w_2", "w_3"]) == ["w_2"]

    def test_a_stuck_holder_s_watch_is_expired_once_it_has_had_fifteen_seconds_to_end_it(
        self, ada, bob, clock
    ):
        clock.set(at("22:00:15"))
        bob.write(leases.expire_stuck, ada.id)
        clock.set(at("22:00:16"))
        bob.write(leases.expire_stuck, "someone else")
        assert bob.reported() == []
        bob.write(leases.expire_stuck, ada.id)
        assert bob.reported() == ["expired"]

    def test_a_holder_is_not_stuck_while_its_last_check_may_still_be_running(self, ada, bob, clock):
        ada.write(watches.add, checked := watch(id="w_2", has_check=True, look_timeout=minutes(15)), None)
        ada.write(ada.take_watches)
        clock.set(at("22:00"))
        ada.write(leases.spend_check, ada.id, checked)
        for when, ended in (("22:15", []), ("22:15:15", ["w_2"])):
            clock.set(at(when))
            bob.write(leases.expire_stuck, ada.id)
            assert bob.read(watches.ended, ["w_2"]) == ended

    def test_an_expiry_does_not_overwrite_an_answer_that_is_being_written(self, ada, bob, clock):
        clock.set(at("22:01"))
        overlapping(
            ada, partial(ada.settle_look, finding="ready"), bob, partial(leases.expire_stuck, runner=ada.id)
        )
        assert (bob.watch().state, bob.reported()) == ("completed", ["completed"])

    def test_two_requests_with_one_key_make_one_watch(self, ada, bob):
        hers, his = (partial(watches.add, watch=watch(id=id), key="once") for id in ("w_2", "w_3"))
        assert overlapping(ada, hers, bob, his) == (True, False)
        assert bob.read(watches.by_key, "agent", "once").id == "w_2"

    def test_an_unread_report_that_both_notice_is_alerted_once(self, ada, bob, clock):
        ada.write(ada.settle_look, "ready")
        clock.set(at("21:00"))
        overlapping(ada, reports.alert_unread, bob, reports.alert_unread)
        assert (bob.alerted(), bob.read(reports.next_alert_at)) == (["unread"], None)

    def test_another_app_s_runner_neither_takes_nor_expires_this_app_s_watches(self, ada, holder, clock):
        stranger = holder("eve", app="other")
        ada.write(leases.release, ada.id)
        clock.set(at("23:00"))
        stranger.write(leases.expire_unserved, ANYWHERE, "no runner was running")
        assert (stranger.write(stranger.take_watches), ada.watch().waiting) == ([], True)
