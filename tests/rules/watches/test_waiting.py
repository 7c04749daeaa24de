import pytest

from stipt.errors import Conflict
from stipt.rules.estimate import Measurement
from stipt.rules.watches import answers
from stipt.rules.watches.steps import WARNINGS, Step
from stipt.rules.watches.waiting import (
    LookResult,
    abandon,
    after_look,
    cancel,
    expire_unseen,
    extend,
    overdue_by,
)
from stipt.rules.watches.watch import next_look_at
from tests.support.rules import at, changed, ended, hours, lingering, minutes, observed, watch

TITLE = "Watch w_1 (import)"
DEADLINE = "2026-07-01T22:00:00+00:00"
NOTHING = observed("not_yet")
REFUSED = observed("error", detail="HTTP 401")
DONE = observed("ready", "4812 rows")


def resolve(before, text, now, **how):
    return answers.resolve(before, answers.Answer(text, "bob"), now, **how)


def look(before, when, probe, check=None, **how):
    """A look that takes no time."""
    return after_look(before, LookResult(at(when), probe, check, **how), at(when))


def events(before, *looks):
    """What each of a series of looks, given as a time and an observation, reports."""
    told = []
    for when, probe in looks:
        before, report, _ = look(before, when, probe)
        told.append(report and report[0])
    return told


def share(progress):
    return observed("not_yet", progress=progress)


def test_an_empty_look_is_only_counted():
    before = watch(has_check=True, looks=8)
    counted = changed(before, looks=9, looked_at=at("21:00"), seen_at=at("21:00"))
    assert look(before, "21:00", NOTHING) == Step(counted)


def test_a_look_that_the_deadline_cut_off_decides_nothing():
    assert after_look(watch(), LookResult(at("21:59"), None), now=at("22:00")) == Step(watch())


def test_an_error_that_was_met_without_looking_is_no_look():
    after = look(watch(), "21:00", REFUSED, looked=False).watch
    assert (after.looks, after.errors) == (0, 1)


def test_an_observation_is_kept_with_when_it_was_first_seen():
    seen = observed("not_yet", "12\0", detail="exit code 1", mark="m")
    after = look(look(watch(), "20:20", seen).watch, "20:40", seen).watch
    assert (after.observation, after.detail, after.mark) == ("12\ufffd", "exit code 1", "m")
    assert (after.mark_since, after.seen_at) == (at("20:20"), at("20:40"))


def test_an_error_leaves_the_last_observation_and_is_no_change():
    before = watch(observation="12 rows", mark="m", seen_at=at("20:40"))
    noted = changed(before, looks=1, looked_at=at("21:00"), errors=1, error="HTTP 401")
    assert look(before, "21:00", REFUSED) == Step(noted)


def test_a_look_that_sees_again_forgets_the_errors():
    after = look(watch(errors=2, error="HTTP 401"), "21:00", observed("not_yet", "12 rows")).watch
    assert (after.errors, after.error) == (0, None)


def test_retry_after_puts_off_the_next_look_counting_from_the_answer():
    busy = LookResult(at("20:00"), observed("error", retry_after=minutes(45)))
    after = after_look(watch(every=minutes(1)), busy, now=at("20:02")).watch
    assert next_look_at(after, now=at("20:02")) == at("20:47")


def test_a_retry_after_is_kept_only_up_to_the_end_of_lingering():
    after = look(watch(linger=hours(1)), "21:00", observed("error", retry_after=10**23)).watch
    assert after.resume_at == at("23:00")


def test_a_look_that_saw_something_is_not_put_off_by_a_retry_after():
    after = look(watch(every=minutes(1)), "20:00", observed("not_yet", retry_after=hours(1))).watch
    assert next_look_at(after, now=at("20:00")) == at("20:01")


def test_an_answer_completes_the_watch_and_measures_the_work():
    after, report, measurement = look(watch(size=5), "21:10", DONE)
    assert (after.state, after.open, after.late, after.ended_at) == ("completed", False, False, at("21:10"))
    assert (after.answer, after.reason) == ("4812 rows", "the answer came after 1h10m")
    assert report == ("completed", f"{TITLE} completed: the answer came after 1h10m. Answer: 4812 rows")
    assert measurement == Measurement(minutes(70), finished=True, size=5)


@pytest.mark.parametrize(
    ("answer", "quoted"),
    [("a\n\n  b\0", "a b\ufffd"), ("a" * 200, "a" * 200), ("a" * 201, "a" * 200 + "…")],
    ids=["lines", "longest", "too long"],
)
def test_a_report_quotes_the_answer_on_one_short_line(answer, quoted):
    assert look(watch(), "21:00", observed("ready", answer)).report[1].endswith(f"1h. Answer: {quoted}")


@pytest.mark.parametrize(("when", "late"), [("22:00", False), ("22:00:01", False), ("22:00:01.001", True)])
def test_a_last_look_speaks_for_the_deadline_if_it_starts_within_a_second_of_it(when, late):
    after = look(watch(), when, DONE).watch
    assert (after.state, after.late) == ("completed", late)


def test_a_look_that_began_in_time_is_not_late_for_ending_after_the_deadline():
    assert not after_look(watch(), LookResult(at("22:00"), DONE), now=at("22:00:09")).watch.late


def test_an_answer_found_late_says_so_and_measures_nothing():
    after, report, measurement = look(watch(), "22:30", DONE)
    assert (after.ended_at, measurement) == (at("22:30"), None)
    assert report == (
        "completed",
        f"{TITLE} completed: the answer was found 30m late. Nothing was looking at the deadline, "
        "so it may have come after it. Answer: 4812 rows",
    )


@pytest.mark.parametrize(("answer", "kept"), [("12\0", "12\ufffd"), (None, None)])
def test_an_answer_found_late_is_made_fit_to_store_and_may_have_no_text(answer, kept):
    after = look(watch(), "22:30", observed("ready", answer)).watch
    assert (after.state, after.answer) == ("completed", kept)


def test_after_downtime_a_last_look_is_late_however_soon_it_comes():
    assert look(watch(), "22:00:00.500", DONE, after_downtime=True).watch.late


def test_a_look_is_not_late_after_downtime_if_the_deadline_has_since_been_extended():
    assert not look(watch(expires_at=at("23:00")), "22:30", DONE, after_downtime=True).watch.late


@pytest.mark.parametrize(("when", "late"), [("21:00", False), ("22:30", True)])
def test_work_that_failed_ends_the_watch_and_measures_nothing(when, late):
    after, report, measurement = look(watch(), when, observed("failed", "disk full", detail="`error` held"))
    assert (after.state, after.late, after.ended_at, measurement) == ("failed", late, at(when), None)
    assert report == ("failed", f"{TITLE} failed: the work failed: `error` held. Last observation: disk full")


def test_a_probe_that_can_never_work_ends_the_watch_at_once():
    after, report, _ = look(watch(), "20:00", observed("broken", detail="no such command"))
    assert (after.state, after.ended_at) == ("failed", at("20:00"))
    assert report == ("failed", f"{TITLE} failed: could not look, and never will: no such command.")


def test_with_a_check_the_probe_alone_completes_nothing():
    assert look(watch(has_check=True), "21:00", DONE).watch.waiting


@pytest.mark.parametrize("probe", [NOTHING, REFUSED, observed("broken")])
def test_a_check_that_says_ready_gives_the_answer_whatever_the_probe_saw(probe):
    after = look(watch(has_check=True), "22:00", probe, observed("ready", "verified")).watch
    assert (after.state, after.answer) == ("completed", "verified")


@pytest.mark.parametrize(("probe", "check"), [("failed", "ready"), ("ready", "failed"), ("ready", "broken")])
def test_a_failure_of_the_probe_or_the_check_wins_over_the_other_s_readiness(probe, check):
    assert look(watch(has_check=True), "21:00", observed(probe), observed(check)).watch.state == "failed"


def test_a_check_is_saved_with_the_observation_that_it_saw():
    before = watch(has_check=True, errors=2, error="HTTP 401")
    after = look(before, "21:00", observed("ready", "new"), observed("not_yet", detail="exit code 1")).watch
    assert (after.checked_mark, after.detail, after.errors, after.error) == ("new", "exit code 1", 0, None)


def test_a_check_beside_a_blind_probe_vouches_for_no_observation():
    before = watch(has_check=True, mark="new", checked_mark="old")
    assert look(before, "21:00", REFUSED, NOTHING).watch.checked_mark == "old"


def test_a_check_that_could_not_run_is_an_error_until_the_change_has_been_decided():
    before, change = watch(has_check=True, checked_mark="old"), observed("ready", "new")
    after = look(before, "21:00", change, observed("error", detail="timed out")).watch
    assert (after.checked_mark, after.errors, after.error) == ("old", 1, "the check failed: timed out")
    assert look(after, "21:20", change).watch.error == "the check failed: timed out"
    assert look(after, "21:20", observed("ready", "old")).watch.error is None


def test_a_watch_expires_at_its_last_look_and_not_before():
    assert events(watch(), ("21:59:59.999", NOTHING), ("22:00", NOTHING)) == [None, "expired"]


def test_an_expiry_says_that_it_did_not_happen_and_measures_at_least_that_long():
    after, report, measurement = look(watch(size=5), "22:00", observed("not_yet", "12", detail="HTTP 404"))
    assert (after.state, after.ended_at) == ("expired", at("22:00"))
    assert report[1] == f"{TITLE} expired: it did not happen by {DEADLINE} (HTTP 404). Last observation: 12"
    assert measurement == Measurement(hours(2), finished=False, size=5)


def test_an_expiry_tells_could_not_look_from_did_not_happen():
    after, _, measurement = look(watch(seen_at=at("21:00")), "22:00", REFUSED)
    reason = f"could not look at the deadline, {DEADLINE}, so it may or may not be done: HTTP 401"
    assert (after.reason, measurement) == (reason, Measurement(hours(1), finished=False))


def test_a_watch_that_never_saw_anything_measures_nothing():
    assert look(watch(), "22:00", REFUSED).measurement is None


def test_an_observation_from_a_clock_since_set_back_does_not_lengthen_the_measurement():
    assert look(watch(seen_at=at("23:30")), "22:00", REFUSED).measurement.took == hours(2)


@pytest.mark.parametrize(
    ("seen", "reason"),
    [
        ("new", f"could not look at the deadline, {DEADLINE}: no check was left for the last change"),
        ("old", f"it did not happen by {DEADLINE}"),
    ],
)
def test_an_expiry_admits_to_a_change_that_was_never_checked(seen, reason):
    before = watch(has_check=True, budget_used=8, checked_mark="old")
    assert look(before, "22:00", observed("ready", seen)).watch.reason == reason


def test_a_signal_that_never_came_is_known_not_to_have_come_by_the_deadline():
    after, _, measurement = look(watch(every=None), "22:30", None)
    assert after.reason == f"it did not happen: no signal came by {DEADLINE}"
    assert measurement == Measurement(hours(2), finished=False)


@pytest.mark.parametrize(
    ("awaits", "lacking"),
    [
        ("question", "no answer came"),
        ("callback", "no callback came"),
        ("all_of", "not all of its members had completed"),
        ("any_of", "none of its members had completed"),
    ],
)
def test_an_expiry_names_what_was_awaited(awaits, lacking):
    after = look(watch(every=None, awaits=awaits), "22:00", None).watch
    assert after.reason == f"it did not happen: {lacking} by {DEADLINE}"


@pytest.mark.parametrize(("linger", "lingers"), [(0, False), (1, True)])
def test_an_expired_watch_stays_open_while_it_has_time_to_linger(linger, lingers):
    assert look(watch(linger=linger), "22:00", NOTHING).watch.open is lingers


def test_a_runner_that_cannot_look_expires_a_watch_and_says_why():
    after, (event, text), _ = expire_unseen(watch(), "no runner was running", at("22:01"))
    assert (after.state, after.ended_at, event) == ("expired", at("22:01"), "expired")
    assert text.endswith("so it may or may not be done: no runner was running.")


def test_a_lingering_watch_that_nobody_can_look_at_is_closed_without_a_second_report():
    assert expire_unseen(lingering(), "no runner was running", at("23:59")) == Step(lingering(open=False))


def test_an_answer_while_lingering_is_reported_and_corrects_the_measurement():
    after, report, measurement = look(lingering(size=5), "22:45", DONE)
    assert (after.state, after.open, after.answer) == ("expired", False, "4812 rows")
    assert report == (
        "late_answer",
        f"{TITLE} had expired, and its answer was found 45m after the deadline. Answer: 4812 rows",
    )
    assert measurement == Measurement(minutes(165), finished=True, size=5)


def test_with_a_check_a_change_while_lingering_is_reported_as_not_checked():
    after, report, _ = look(lingering(has_check=True, mark="old"), "22:45", observed("ready", "new"))
    assert (after.open, after.answer) == (False, None)
    assert report == (
        "late_change",
        f"{TITLE} had expired, and its probe saw a change, not checked, 45m after the deadline. "
        "Last observation: new",
    )


@pytest.mark.parametrize(
    ("before", "probe"),
    [
        (lingering(mark="old"), observed("not_yet", "new")),
        (lingering(errors=5), REFUSED),
        (lingering(every=None), None),
        (lingering(has_check=True, mark="old"), observed("ready", "old")),
        (lingering(has_check=True, mark="old"), REFUSED),
        (lingering(has_check=True), observed("ready", "the first thing seen")),
    ],
)
def test_any_other_look_while_lingering_reports_nothing(before, probe):
    after, report, _ = look(before, "22:45", probe)
    assert (after.open, report) == (True, None)


def test_lingering_ends_quietly_with_a_look_at_its_end():
    assert look(lingering(linger=hours(1)), "22:59:59.999", NOTHING).watch.open
    after, report, _ = look(lingering(linger=hours(1)), "23:00", NOTHING)
    assert (after.open, report) == (False, None)


@pytest.mark.parametrize("readiness", ["failed", "broken"])
def test_lingering_ends_quietly_once_no_answer_can_come(readiness):
    after, report, _ = look(lingering(), "22:45", observed(readiness))
    assert (after.state, after.open, report) == ("expired", False, None)


@pytest.mark.parametrize("state", ["completed", "failed", "expired", "cancelled"])
def test_a_look_changes_nothing_once_the_watch_is_closed(state):
    assert look(ended(state), "21:30", DONE) == Step(ended(state))


def test_three_errors_in_a_row_are_told_once():
    probes = [REFUSED, REFUSED, NOTHING, REFUSED, REFUSED, REFUSED, REFUSED]
    told = events(watch(), *((f"20:0{minute}", probe) for minute, probe in enumerate(probes)))
    assert told == [None] * 5 + ["degraded", None]


def test_a_degraded_watch_says_that_it_keeps_trying():
    after, (_, text), _ = look(watch(errors=2), "21:00", REFUSED)
    assert after.waiting
    assert text == f"{TITLE} could not look 3 times in a row: HTTP 401. It keeps trying until {DEADLINE}."


def test_work_that_would_finish_after_the_deadline_is_at_risk():
    assert look(watch(), "21:00", share(0.35)).report == (
        "at_risk",
        f"{TITLE} is at risk: the work is 35% done and would finish at about 2026-07-01T22:51:25+00:00. "
        f"The deadline is {DEADLINE}, unless you extend it.",
    )


def test_work_that_would_finish_just_on_the_deadline_is_not_at_risk():
    assert look(watch(), "21:30", share(0.75)).report is None


def test_a_risk_is_told_once_and_not_in_the_first_twentieth_of_the_time():
    looks = [(when, share(0.01)) for when in ("20:05:59", "20:06", "20:30")]
    assert events(watch(), *looks) == [None, "at_risk", None]


def test_work_that_has_not_begun_is_at_risk_after_half_of_the_time():
    assert look(watch(), "21:00", share(0.0)).report is None
    assert "is 0% done and half of the time has passed. " in look(watch(), "21:01", share(0.0)).report[1]


@pytest.mark.parametrize(
    ("latest", "first"), [(0.6, (0.5, at("20:10"))), (0.5, (0.5, at("20:10"))), (0.2, (0.2, at("20:20")))]
)
def test_progress_is_measured_from_its_first_observation_or_from_where_it_fell_back_to(latest, first):
    after = look(look(watch(), "20:10", share(0.5)).watch, "20:20", share(latest)).watch
    assert (after.progress, (after.first_progress, after.first_progress_at)) == (latest, first)


def test_only_warnings_may_go_unread():
    assert set(WARNINGS) == {"at_risk", "degraded", "silent"}


def test_cancelling_ends_the_watch_and_says_who_did_it():
    after, report, measurement = cancel(watch(), "ada", at("21:00"))
    assert (after.state, after.open, after.ended_at, measurement) == ("cancelled", False, at("21:00"), None)
    assert report == ("cancelled", f"{TITLE} was cancelled by ada.")


def test_cancelling_twice_changes_nothing():
    assert cancel(ended("cancelled"), "bob", at("21:30")) == Step(ended("cancelled"))


@pytest.mark.parametrize("over", [ended("completed"), ended("failed"), lingering()])
def test_an_ending_is_final(over):
    with pytest.raises(Conflict) as raised:
        cancel(over, "ada", at("22:30"))
    assert raised.value.message == f"the watch w_1 has ended as {over.state}"
    assert raised.value.hint == "an ending is final"


@pytest.mark.parametrize(("when", "late"), [("21:00", False), ("22:00", False), ("22:00:00.001", True)])
def test_a_signal_completes_a_waiting_watch_and_is_late_after_the_deadline(when, late):
    after, (event, _), _ = resolve(watch(every=None), "yes", at(when))
    assert (event, after.answer, after.late, after.ended_at) == ("completed", "yes", late, at(when))


@pytest.mark.parametrize("answer", ["yes", None, "a\0b"])
def test_the_same_signal_twice_changes_nothing(answer):
    completed = resolve(watch(every=None), answer, at("21:00")).watch
    assert resolve(completed, answer, at("21:30")) == Step(completed)


@pytest.mark.parametrize("over", [ended("completed", answer="no"), ended("failed"), ended("cancelled")])
def test_a_signal_cannot_change_an_ending(over):
    with pytest.raises(Conflict, match=f"has ended as {over.state}"):
        resolve(over, None, at("21:30"))


def test_a_signal_after_the_deadline_says_how_late_it_came():
    after, report, _ = resolve(watch(every=None), "yes\0", at("22:30"))
    assert (after.state, after.answer) == ("completed", "yes\ufffd")
    assert "the answer came 30m after the deadline" in report[1]


@pytest.mark.parametrize("expired", [lingering(every=None), ended("expired", every=None)])
def test_a_signal_after_expiry_is_a_late_answer_however_late_it_comes(expired):
    after, report, measurement = resolve(expired, "yes", at("22:00") + hours(9))
    assert (after.state, after.open, after.answer) == ("expired", False, "yes")
    assert report == (
        "late_answer",
        f"{TITLE} had expired, and its answer came 9h after the deadline. Answer: yes",
    )
    assert measurement == Measurement(hours(11), finished=True)


@pytest.mark.parametrize("answer", ["yes", None])
def test_a_late_answer_is_taken_once(answer):
    answered = resolve(lingering(every=None), answer, at("22:30")).watch
    assert resolve(answered, answer, at("22:40"), answered_late=True) == Step(answered)
    with pytest.raises(Conflict, match="already has a late answer"):
        resolve(answered, "no", at("22:40"), answered_late=True)


def test_a_watch_whose_look_cannot_be_recorded_fails_and_says_why():
    after, (event, text), _ = abandon(watch(), "DataError", at("21:00"))
    assert (after.state, after.open, after.ended_at, event) == ("failed", False, at("21:00"), "failed")
    assert "could not look" in text and "DataError" in text


def test_a_lingering_watch_whose_look_cannot_be_recorded_stays_expired_and_is_closed():
    assert abandon(lingering(), "DataError", at("22:30")) == Step(lingering(open=False))


def test_a_watch_is_overdue_if_it_still_waits_over_a_second_after_its_deadline():
    assert overdue_by(watch(), at("22:00:01")) is None
    assert overdue_by(watch(), at("22:00:01.001")) == 1001
    assert overdue_by(lingering(), at("23:00")) is None


def test_an_extension_moves_the_deadline_with_its_basis_and_reason_and_reports_nothing():
    later = watch(looks=3, expires_at=at("23:00"), deadline_basis="measured", deadline_reason="it is slow")
    assert extend(watch(looks=3), at("23:00"), "measured", "it is slow") == Step(later)


def test_after_an_extension_a_risk_is_told_anew():
    warned = look(watch(), "21:00", share(0.1)).watch
    extended = extend(warned, at("23:00"), "stated", "it is slow").watch
    assert events(warned, ("21:20", share(0.11))) == [None]
    assert events(extended, ("21:20", share(0.11))) == ["at_risk"]


def test_an_extension_to_the_same_deadline_changes_nothing():
    warned = watch(told_at_risk=True)
    assert extend(warned, at("22:00"), "measured", "it is slow") == Step(warned)


def test_a_deadline_cannot_be_brought_forward():
    with pytest.raises(Conflict) as raised:
        extend(watch(), at("22:00") - 1, "stated", "it is urgent")
    assert raised.value.message == f"2026-07-01T21:59:59.999+00:00 is before the deadline {DEADLINE}"
    assert "cancel it" in raised.value.hint


@pytest.mark.parametrize("over", [ended("completed"), ended("failed"), ended("cancelled"), lingering()])
@pytest.mark.parametrize("to", ["21:00", "22:00", "23:00"])
def test_a_watch_that_has_ended_cannot_be_extended(over, to):
    with pytest.raises(Conflict, match=f"has ended as {over.state}"):
        extend(over, at(to), "stated", "it is slow")
