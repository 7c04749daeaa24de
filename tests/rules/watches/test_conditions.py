import pytest

from stipt.rules.redaction import Redactor
from stipt.rules.watches import expressions, patterns
from stipt.rules.watches.conditions import (
    MOST_READ,
    Conditions,
    Observation,
    Readiness,
    judge,
    needs_judging,
    redacted,
    storable,
)
from tests.support.rules import changed, observed

KEPT = 64 * 1024
CUT = "\n[cut at 64 KiB]"


def judged(seen, **conditions):
    return judge(Conditions(**conditions), seen)


def verdict(text, **conditions):
    """Of a look that itself succeeded."""
    found = judged(observed("ready", text), **conditions)
    return found.readiness, found.detail


def test_only_an_error_saw_nothing():
    blind = {readiness for readiness in Readiness if not observed(readiness.name).saw}
    assert blind == {Readiness.ERROR, Readiness.BROKEN}


def test_an_observation_claims_nothing_that_its_probe_did_not_say():
    plain = Observation(Readiness.READY)
    assert {plain.text, plain.detail, plain.mark, plain.progress} == {None}
    assert (plain.partial, plain.host_failed, plain.unchanged_for, plain.retry_after) == (False, False, 0, 0)


def test_without_conditions_the_probe_decides():
    assert verdict("anything") == (Readiness.READY, None)


@pytest.mark.parametrize("readiness", ["error", "broken"])
def test_a_look_that_saw_nothing_is_not_judged(readiness):
    seen = observed(readiness, '{"failed": true}')
    assert judged(seen, fail_if="failed") == seen


def test_only_a_look_that_saw_something_and_has_conditions_needs_judging():
    assert needs_judging(Conditions(progress="share"), observed("not_yet"))
    assert not needs_judging(Conditions(), observed("ready"))
    assert not needs_judging(Conditions(until="done"), observed("error"))


def test_a_pattern_that_takes_too_long_is_an_error_of_a_look_that_succeeded(monkeypatch):
    monkeypatch.setattr(patterns, "SEARCH_SECONDS", 0.01)
    text, endless = "a" * 100 + "!", "^(a|aa)+$"
    assert verdict(text, until_output=endless) == (
        Readiness.ERROR,
        "the pattern takes too long on this output",
    )
    assert judged(observed("not_yet", text), until_output=endless) == observed("not_yet", text)


def test_an_expression_that_takes_too_long_is_an_error(monkeypatch):
    monkeypatch.setattr(expressions, "MOST_STEPS", 100)
    detail = "an expression takes too long on this observation"
    assert verdict(str([0] * 100), until="[?@ > `0`]") == (Readiness.ERROR, detail)


def test_a_pattern_may_match_any_line_of_the_output():
    assert verdict("starting\ndone\nbye", until_output="^done$") == (Readiness.READY, None)


@pytest.mark.parametrize("text", ["not done", "", None])
def test_output_that_does_not_match_is_not_yet_ready(text):
    assert verdict(text, until_output="^done$") == (Readiness.NOT_YET, "the output did not match")


def test_no_output_is_matched_as_empty_text():
    assert verdict(None, until_output=r"\A\Z") == (Readiness.READY, None)


@pytest.mark.parametrize("value", ["true", "0", '"no"', "[0]", '{"a": null}'])
def test_an_expression_holds_for_whatever_jmespath_calls_true(value):
    assert verdict(f'{{"done": {value}}}', until="done") == (Readiness.READY, None)


@pytest.mark.parametrize("value", ["false", "null", '""', "[]", "{}"])
def test_an_expression_does_not_hold_for_false_null_or_empty(value):
    assert verdict(f'{{"done": {value}}}', until="done") == (Readiness.NOT_YET, "`done` did not hold")


def test_the_pattern_and_the_expression_must_both_hold():
    assert verdict('{"done": true}', until="done", until_output="rows")[0] is Readiness.NOT_YET
    assert verdict('{"rows": 1}', until="done", until_output="rows")[0] is Readiness.NOT_YET
    assert verdict('{"rows": 1, "done": true}', until="done", until_output="rows")[0] is Readiness.READY


@pytest.mark.parametrize("text", ['{"done": true}', "{}", "Not Found"])
def test_a_look_that_did_not_succeed_keeps_its_own_readiness_and_detail(text):
    seen = observed("not_yet", text, detail="HTTP 404")
    assert judged(seen, until="done", until_output="true") == seen


@pytest.mark.parametrize("readiness", ["ready", "not_yet"])
def test_failure_wins_over_readiness(readiness):
    found = judged(observed(readiness, '{"done": true, "error": "disk"}'), until="done", fail_if="error")
    assert (found.readiness, found.detail) == (Readiness.FAILED, "`error` held")


def test_a_failure_condition_alone_decides_only_failure():
    assert verdict('{"error": "disk"}', fail_if="error") == (Readiness.FAILED, "`error` held")
    assert verdict('{"error": null}', fail_if="error") == (Readiness.READY, None)


def test_an_observation_that_is_not_json_is_an_error_only_if_until_needs_it():
    assert verdict("<html>", until="done") == (Readiness.ERROR, "the observation is not JSON")
    assert verdict("<html>", fail_if="error", progress="share") == (Readiness.READY, None)


def test_json_that_is_nested_too_deeply_is_an_error_and_no_crash():
    assert verdict("[" * 200_000, until="done") == (Readiness.ERROR, "the observation is not JSON")


def test_json_that_was_too_large_to_read_says_so():
    found = judged(observed("ready", '{"rows": [1, ', partial=True), until="done")
    assert (found.readiness, found.detail) == (Readiness.ERROR, "the observation is larger than 1 MiB")
    assert MOST_READ == 2**20


@pytest.mark.parametrize("text", [None, "", " \n"])
def test_no_output_is_not_yet_and_no_error(text):
    assert verdict(text, until="done") == (Readiness.NOT_YET, "there was no output")


@pytest.mark.parametrize("until", ["length(rows) > `0`", "state < `1`", "ceil(huge)"])
def test_an_expression_that_does_not_fit_the_observation_is_an_error(until):
    detail = "an expression does not fit the observation"
    assert verdict('{"state": "new", "huge": 1e999}', until=until) == (Readiness.ERROR, detail)


@pytest.mark.parametrize(
    ("share", "progress"),
    [("0", 0), ("0.25", 0.25), ("1", 1), *((odd, None) for odd in ("1.01", "-0.1", "true", '"0.5"', "NaN"))],
)
def test_progress_is_a_number_from_zero_to_one(share, progress):
    assert judged(observed("ready", f'{{"share": {share}}}'), progress="share").progress == progress


def test_progress_is_read_while_the_work_is_not_yet_done():
    found = judged(observed("ready", '{"share": 0.5}'), until="done", progress="share")
    assert (found.readiness, found.progress) == (Readiness.NOT_YET, 0.5)


def test_a_text_is_stored_whole_up_to_sixty_four_kib_and_marked_if_it_was_cut():
    assert storable("a" * KEPT) == "a" * KEPT
    assert storable("a" * (KEPT + 1)) == "a" * KEPT + CUT


def test_a_text_is_cut_by_its_bytes_and_never_inside_a_character():
    assert storable("給" * KEPT) == "給" * (KEPT // 3) + CUT


def test_what_a_database_would_refuse_is_replaced():
    assert storable("a\0b \ud83d") == "a\ufffdb \ufffd"


def test_secrets_are_blanked_out_of_what_was_seen_and_its_detail():
    seen = observed("not_yet", "token\nhunter22", detail="bad\nhunter22", mark="m")
    assert redacted(seen, Redactor(["hunter22"])) == changed(seen, text="token\n***", detail="bad ***")
    assert redacted(observed("error"), Redactor(["hunter22"])) == observed("error")


@pytest.mark.parametrize("filler", ["a", "hunter22 "], ids=["plain", "mostly secrets"])
def test_a_long_text_is_marked_as_cut_once_however_much_was_blanked_out(filler):
    stored = storable(redacted(observed("ready", filler * 3 * KEPT), Redactor(["hunter22"])).text)
    assert stored.endswith(CUT) and stored.count("[cut") == 1
    assert KEPT / 2 < len(stored) <= KEPT + len(CUT)
