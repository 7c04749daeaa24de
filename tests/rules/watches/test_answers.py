import pytest

from stipt.errors import Conflict, StiptError
from stipt.rules.estimate import Measurement
from stipt.rules.watches.answers import Answer, expires_first, progress, reject, resolve
from stipt.rules.watches.states import WatchState
from tests.support.rules import at, ended, hours, lingering, minutes, question, watch

YES = Answer("yes", "bob")
EXPIRED = {"state": WatchState.EXPIRED, "ended_at": at("22:00")}


def test_an_answer_records_who_gave_it_and_how_long_it_took():
    done, report, took = resolve(question(), YES, at("20:30"))
    assert (done.state, done.answer, done.answered_by, done.late) == ("completed", "yes", "bob", False)
    assert report == ("completed", "Watch w_1 (import) completed: bob answered after 30m. Answer: yes")
    assert took == Measurement(minutes(30), True, None)


def test_an_answer_on_the_deadline_is_in_time_and_one_after_it_is_late_and_not_measured():
    assert not resolve(question(), YES, at("22:00")).watch.late
    done, _, took = resolve(question(), YES, at("22:05"))
    assert (done.state, done.late, done.answer, took) == ("completed", True, "yes", None)
    assert done.reason == "bob answered 5m after the deadline, before anything had ended it"


def test_only_a_question_or_a_callback_that_is_past_its_deadline_expires_before_it_is_answered():
    after = at("22:00") + 1
    assert expires_first(question(), after) and expires_first(watch(awaits="callback"), after)
    assert not any([expires_first(question(), at("22:00")), expires_first(watch(every=None), after)])
    assert not expires_first(question(**EXPIRED), after)


def test_the_same_answer_again_changes_nothing_and_another_is_refused():
    done = resolve(question(), YES, at("20:30")).watch
    assert resolve(done, YES, at("20:31")) == (done, None, None)
    with pytest.raises(Conflict, match="has ended as completed: bob answered") as refused:
        resolve(done, Answer("no", "bob"), at("20:31"))
    assert refused.value.hint == "an ending is final"


def test_an_expired_question_takes_one_late_answer():
    late, report, took = resolve(question(**EXPIRED), YES, at("23:00"))
    assert (late.state, late.answered_by, took.took) == ("expired", "bob", hours(3))
    assert report[0] == "late_answer" and "bob answered 1h after the deadline" in report[1]
    assert resolve(late, YES, at("23:01"), answered_late=True).report is None
    with pytest.raises(Conflict, match="already has a late answer"):
        resolve(late, Answer("no", "bob"), at("23:01"), answered_late=True)


@pytest.mark.parametrize("fields", [{}, EXPIRED])
@pytest.mark.parametrize("text", ["Yes", "yes ", "", None])
def test_only_a_choice_answers_a_question_that_has_choices(fields, text):
    asked = question(choices='["yes", "no"]', **fields)
    with pytest.raises(StiptError, match="not one of the choices") as refused:
        resolve(asked, Answer(text, "bob"), at("22:00"))
    assert refused.value.hint == "give one of 'yes', 'no'"
    assert resolve(asked, YES, at("22:00")).watch.answer == "yes"


@pytest.mark.parametrize("probed", [watch(), lingering()])
def test_a_requester_that_resolves_its_own_probe_is_marked_and_not_measured(probed):
    own = resolve(probed, Answer("done", "agent"), at("22:00"))
    assert "its own requester resolved it" in own.report[1]
    assert (own.watch.answered_by, own.measurement) == ("agent", None)
    assert resolve(probed, Answer("done", "boss"), at("22:00")).measurement


def test_a_requester_s_own_signal_is_measured():
    step = resolve(watch(every=None), Answer("done", "agent"), at("21:00"))
    assert (step.watch.reason, step.measurement.took) == ("the answer came after 1h", hours(1))


def test_a_rejection_fails_the_watch_once_in_its_giver_s_words():
    failed, report, took = reject(question(), "bob", "not mine", at("22:00"))
    assert (failed.state, failed.answered_by, failed.late, took) == ("failed", "bob", False, None)
    assert report == ("failed", "Watch w_1 (import) failed: rejected by bob: not mine.")
    assert reject(failed, "bob", None, at("22:00")) == (failed, None, None)
    with pytest.raises(Conflict):
        reject(failed, "boss", None, at("22:00"))
    late = reject(question(), "bob", None, at("22:01")).watch
    assert (late.reason, late.late) == ("rejected by bob", True)


def test_one_who_comes_too_late_to_reject_learns_that_an_answer_is_still_taken():
    with pytest.raises(Conflict) as refused:
        reject(question(**EXPIRED), "bob", None, at("23:00"))
    assert refused.value.hint == "an answer is still taken, as a late one"
    with pytest.raises(Conflict) as refused:
        reject(question(**EXPIRED, answered_by="bob"), "bob", None, at("23:00"))
    assert refused.value.hint == "an ending is final"


def test_progress_keeps_the_deadline_and_the_last_note():
    first = progress(question(), 0.5, "reading", at("20:10")).watch
    second, report, _ = progress(first, None, None, at("20:20"))
    assert (second.progress, second.note, second.heard_at) == (0.5, "reading", at("20:20"))
    assert (second.expires_at, second.state, report) == (at("22:00"), "waiting", None)
    with pytest.raises(Conflict):
        progress(ended("cancelled"), 0.5, None, at("21:30"))


def test_slow_progress_puts_a_question_at_risk_but_not_once_it_is_out_of_time():
    assert progress(question(), 0.1, None, at("21:00")).report[0] == "at_risk"
    assert progress(question(), 0.1, None, at("22:00")).report is None


@pytest.mark.parametrize(
    "send",
    [
        lambda group: resolve(group, YES, at("21:00")),
        lambda group: reject(group, "bob", None, at("21:00")),
        lambda group: progress(group, 0.5, None, at("21:00")),
    ],
)
def test_nothing_is_sent_to_a_group(send):
    with pytest.raises(Conflict, match="is a group, which its members end") as refused:
        send(watch(every=None, members='["w_2", "w_3"]'))
    assert refused.value.hint == "one of those is w_2"


def test_a_remark_on_an_answer_is_told_with_who_gave_it():
    done = resolve(question(), Answer("yes", "bob", "by phone"), at("20:30")).watch
    assert (done.answer, done.reason) == ("yes", "bob answered (by phone) after 30m")


def test_a_rejected_watch_ends_when_it_is_rejected():
    assert reject(question(), "bob", None, at("20:30")).watch.ended_at == at("20:30")


def test_progress_that_comes_once_time_is_up_is_still_kept():
    after = progress(question(), 0.9, "nearly", at("22:00")).watch
    assert (after.progress, after.note) == (0.9, "nearly")
