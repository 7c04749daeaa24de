from stipt.rules.watches.states import WatchState
from stipt.rules.watches.warnings import after_sending, standing, warn, with_progress
from stipt.rules.watches.watch import next_look_at
from tests.support.rules import at, hours, minutes, question, watch


def test_a_silence_is_reported_once_and_progress_starts_the_next():
    quiet = question(silent_after=minutes(10))
    assert next_look_at(quiet, at("20:00")) == at("20:10")
    assert warn(quiet, at("20:10") - 1).report is None
    told, (event, text), _ = warn(quiet, at("20:10"))
    assert event == "silent" and "no progress has come from bob for 10m" in text
    assert (warn(told, at("21:00")).report, next_look_at(told, at("21:00"))) == (None, at("22:00"))
    heard = with_progress(told, None, at("21:00"))
    assert warn(heard, at("21:09")).report is None
    assert "for 12m" in warn(heard, at("21:12")).report[1]


def test_a_probe_s_silence_is_noticed_between_its_looks():
    quiet = watch(silent_after=minutes(30), every=hours(1), looked_at=at("20:00"))
    assert next_look_at(quiet, at("20:01")) == at("20:30")
    assert "no progress has come for 30m" in warn(quiet, at("20:30")).report[1]


def test_a_question_that_makes_no_headway_is_at_risk_at_half_time_with_no_more_word():
    stuck = with_progress(question(), 0.0, at("20:01"))
    assert next_look_at(stuck, at("20:01")) == at("21:00") + 1
    assert warn(stuck, at("21:00")).report is None
    assert "0% done and half of the time has passed" in warn(stuck, at("21:00") + 1).report[1]


def test_work_that_starts_again_is_judged_from_there():
    again = with_progress(with_progress(question(), 0.5, at("20:10")), 0.1, at("20:20"))
    assert (again.first_progress, again.first_progress_at) == (0.1, at("20:20"))
    assert with_progress(again, 0.1, at("20:30")).first_progress_at == at("20:20")


def test_a_warning_stands_until_something_overtakes_it():
    warned = watch(told_at_risk=True, told_degraded=True, errors=1, told_silent=True)
    assert standing(warned) == ["at_risk", "degraded", "silent"]
    assert standing(with_progress(warned._replace(errors=0), None, at("21:00"))) == ["at_risk"]
    assert standing(warned._replace(state=WatchState.EXPIRED)) == standing(watch(errors=1)) == []


def test_a_question_that_did_not_get_through_is_reported_once_and_until_it_does():
    failed, (event, text), _ = after_sending(question(ask="chat"), "HTTP 500")
    assert (event, standing(failed)) == ("degraded", ["degraded"]) and "reached chat: HTTP 500" in text
    assert after_sending(failed, "HTTP 502").report is None
    assert standing(after_sending(failed, None).watch) == []
    assert after_sending(question(), None) == (question(), None, None)
    assert after_sending(question(state=WatchState.CANCELLED), "HTTP 500").report is None


def test_the_third_error_in_a_row_is_reported_once_with_its_cause_and_the_deadline():
    assert warn(watch(errors=2), at("21:00")) == (watch(errors=2), None, None)
    told, report, _ = warn(watch(errors=3, error="HTTP 401"), at("21:00"))
    assert report == (
        "degraded",
        "Watch w_1 (import) could not look 3 times in a row: HTTP 401. "
        "It keeps trying until 2026-07-01T22:00:00+00:00.",
    )
    assert warn(told, at("21:20")).report is None


def test_a_risk_is_reported_once_with_the_likely_finish_to_the_second():
    told, (event, text), _ = warn(with_progress(question(), 0.35, at("21:00")), at("21:00"))
    assert event == "at_risk" and "would finish at about 2026-07-01T22:51:25+00:00." in text
    assert warn(told, at("21:20")).report is None


def test_a_question_keeps_the_latest_fault_in_sending_it_but_only_while_it_waits():
    assert after_sending(question(error="HTTP 500"), "HTTP 502").watch.error == "HTTP 502"
    withdrawn = question(state=WatchState.CANCELLED)
    assert after_sending(withdrawn, "HTTP 500").watch == withdrawn
