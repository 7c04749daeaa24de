import pytest

from stipt.rules.deliveries.delivery import (
    Origin,
    Outcome,
    Result,
    Retry,
    Settlement,
    after_a_kill,
    back_off,
    call_deadline,
    is_too_late,
    run_out,
    settle,
    spread,
)
from stipt.rules.deliveries.states import Change, DeliveryState, after
from stipt.timeline.durations import DAY
from tests.support.rules import at, hours, minutes, seconds, sending

NINE, START_BY, DEADLINE = at("09:00"), at("10:00"), at("10:30")
ACCEPTED, REFUSED = Outcome(Result.ACCEPTED), Outcome(Result.NOT_TAKEN)
ERROR, SILENCE = Outcome(Result.ERROR), Outcome(Result.UNKNOWN)
KEYS = [f"f_{number}" for number in range(200)]


def busy(retry_after, result=Result.NOT_TAKEN):
    return Outcome(result, retry_after=retry_after)


def test_origins_and_results_keep_the_names_that_are_stored_and_shown():
    assert list(Origin) == ["plan", "backfill", "manual", "unplanned", "report", "alert", "seal"]
    assert list(Result) == ["accepted", "not_taken", "error", "unknown"]


@pytest.mark.parametrize("idempotent", [False, True])
def test_a_call_that_was_accepted_is_delivered(idempotent):
    following = settle(sending(idempotent=idempotent), ACCEPTED, NINE)
    assert (following, following.state) == (Settlement(Change.ACCEPTED, attempts=1), DeliveryState.DELIVERED)


@pytest.mark.parametrize(
    ("outcome", "ending"), [(ERROR, DeliveryState.FAILED), (SILENCE, DeliveryState.UNKNOWN)]
)
def test_a_call_that_may_have_taken_effect_is_not_repeated(outcome, ending):
    following = settle(sending(), outcome, NINE)
    assert (following.state, following.attempts) == (ending, 1)
    assert (following.again_at, following.again_by) == (None, None)


@pytest.mark.parametrize(
    ("outcome", "ending"), [(ERROR, DeliveryState.FAILED), (SILENCE, DeliveryState.UNKNOWN)]
)
def test_an_idempotent_destination_gets_three_attempts_in_all(outcome, ending):
    following = [settle(sending(idempotent=True, attempts=n, calls=n), outcome, NINE) for n in (1, 2, 3)]
    assert [(each.state, each.attempts) for each in following] == [
        ("pending", 1),
        ("pending", 2),
        (ending, 3),
    ]


def test_a_call_of_which_a_part_was_accepted_is_not_repeated_even_to_an_idempotent_destination():
    outcome = Outcome(Result.UNKNOWN, "one of two timed out", partly_accepted=True)
    assert settle(sending(idempotent=True), outcome, NINE).state is DeliveryState.UNKNOWN


def test_a_further_attempt_may_start_after_lookback_but_never_at_the_deadline():
    harmless = sending(idempotent=True)
    just_in_time = settle(harmless, busy(minutes(1) - 1, Result.ERROR), at("10:29"))
    assert (just_in_time.again_at, just_in_time.again_by) == (DEADLINE - 1, DEADLINE)
    assert settle(harmless, busy(minutes(1), Result.ERROR), at("10:29")).state is DeliveryState.FAILED


@pytest.mark.parametrize("idempotent", [False, True])
def test_a_call_that_was_not_taken_is_repeated_to_any_destination_and_spends_no_attempt(idempotent):
    following = settle(sending(idempotent=idempotent, calls=50), REFUSED, NINE)
    assert (following.state, following.attempts) == (DeliveryState.PENDING, 0)


def test_a_call_that_was_not_taken_is_repeated_only_until_lookback_ends():
    assert settle(sending(), REFUSED, NINE).again_by == START_BY


@pytest.mark.parametrize("calls", [1, 5])
def test_a_repeat_waits_for_its_back_off_from_the_end_of_the_call(calls):
    following = settle(sending(key="f_9", calls=calls), REFUSED, at("09:10"))
    assert following.again_at == at("09:10") + back_off("f_9", calls)


@pytest.mark.parametrize("result", [Result.NOT_TAKEN, Result.ERROR])
def test_retry_after_is_honoured(result):
    assert settle(sending(idempotent=True), busy(minutes(20), result), at("09:10")).again_at == at("09:30")


def test_retry_after_never_shortens_the_back_off():
    assert settle(sending(calls=9), busy(seconds(1)), NINE) == settle(sending(calls=9), REFUSED, NINE)


def test_a_retry_after_that_ends_with_lookback_still_gets_its_call():
    following = settle(sending(), busy(hours(1)), NINE)
    assert following.again_at == following.again_by == START_BY


@pytest.mark.parametrize("retry_after", [hours(1) + 1, 10**23])
def test_a_retry_after_beyond_lookback_gets_no_further_call_and_a_time_that_can_be_stored(retry_after):
    following = settle(sending(), busy(retry_after), NINE)
    assert following.again_by < following.again_at < START_BY + seconds(1)


@pytest.mark.parametrize("set_back", [minutes(5), DAY])
def test_a_repeat_is_never_early_when_the_clock_goes_back_during_the_call(set_back):
    assert settle(sending(), REFUSED, NINE - set_back).again_at == NINE


def test_a_repeat_does_not_wait_for_a_point_that_a_clock_with_the_wrong_date_claimed():
    now = NINE - DAY - 1
    assert settle(sending(), REFUSED, now).again_at <= now + seconds(1)


@pytest.mark.parametrize(("attempts", "latest"), [(1, START_BY), (2, DEADLINE)])
def test_lookback_bounds_the_first_attempt_and_the_deadline_the_others(attempts, latest):
    taken = sending(attempts=attempts, calls=7)
    assert not is_too_late(taken, latest)
    assert is_too_late(taken, latest + 1)


@pytest.mark.parametrize(
    ("job_timeout", "until"), [(None, "09:05"), (minutes(1), "09:01"), (hours(1), "10:00")]
)
def test_a_call_has_its_job_s_time_out_or_else_its_destination_s(job_timeout, until):
    assert call_deadline(sending(), job_timeout, usual=minutes(5), now=NINE) == at(until)


def test_no_call_runs_past_the_deadline():
    assert call_deadline(sending(), None, usual=minutes(5), now=at("10:28")) == DEADLINE


def test_a_delivery_whose_time_is_up_has_expired_only_if_no_call_can_have_taken_effect():
    assert after(DeliveryState.PENDING, run_out(attempts=0)) is DeliveryState.EXPIRED
    assert after(DeliveryState.PENDING, run_out(attempts=1)) is DeliveryState.UNKNOWN


def test_an_outcome_claims_nothing_that_its_destination_did_not_say():
    assert {ERROR.detail, ERROR.output, ERROR.exit_code, ERROR.retry_after} == {None}
    assert not ERROR.was_stopped


def test_a_rejection_is_an_answer_but_silence_and_overload_are_none():
    assert ACCEPTED.answered and ERROR.answered
    assert not SILENCE.answered and not REFUSED.answered


def test_a_gateway_s_word_that_the_receiver_was_silent_is_no_answer():
    assert not Outcome(Result.ERROR, "HTTP 504", relays_silence=True).answered


@pytest.mark.parametrize(
    ("calls", "ceiling"),
    [
        (1, seconds(1)),
        (2, seconds(2)),
        (3, seconds(4)),
        (9, seconds(256)),
        (10, minutes(5)),
        (10**9, minutes(5)),
    ],
)
def test_back_off_doubles_up_to_five_minutes_and_is_spread_over_its_upper_half(calls, ceiling):
    delays = [back_off(key, calls) for key in KEYS]
    assert 0.5 * ceiling < min(delays) < 0.55 * ceiling
    assert 0.95 * ceiling < max(delays) <= ceiling
    assert all(isinstance(delay, int) for delay in delays)


def test_a_delivery_gets_another_share_of_the_back_off_each_time():
    assert len({back_off("f_1", calls) for calls in range(20, 30)}) == 10


def test_a_spread_takes_every_value_below_its_limit():
    assert {spread(key, 10) for key in KEYS} == set(range(10))
    assert spread("f_1", 0) == 0


def retried(outcome, now=NINE, on=(), **fields):
    return settle(sending(retry=Retry(3, minutes(5), on).stored(), **fields), outcome, now)


def test_a_failure_that_retry_covers_is_made_again_after_its_delay_and_up_to_the_deadline():
    assert retried(ERROR) == Settlement(Change.TO_BE_REPEATED, 1, at("09:05"), DEADLINE, retrying=True)
    assert retried(busy(minutes(9), Result.ERROR)).again_at == at("09:09")
    assert retried(ERROR, now=at("10:25")) == Settlement(Change.REFUSED, 1)


def test_the_attempts_of_a_retry_count_from_the_last_resend_even_at_an_idempotent_destination():
    assert [retried(ERROR, attempts=n).state for n in (2, 3)] == ["pending", "failed"]
    assert [retried(ERROR, attempts=n, attempts_before=3).state for n in (5, 6)] == ["pending", "failed"]
    assert settle(sending(retry="2 0", attempts=2, idempotent=True), ERROR, NINE).state == "failed"


@pytest.mark.parametrize(
    ("outcome", "on", "state"),
    [
        (Outcome(Result.ERROR, exit_code=75), (75,), "pending"),
        (Outcome(Result.ERROR, status=500), (75, 500), "pending"),
        (Outcome(Result.ERROR, exit_code=1), (75,), "failed"),
        (Outcome(Result.ERROR, exit_code=1), (), "pending"),
        *((Outcome(Result.ERROR, exit_code=code), (), "failed") for code in (-1, -9, 130, 137, 143)),
        (Outcome(Result.ERROR, exit_code=137), (137,), "pending"),
        (Outcome(Result.ERROR, status=504, relays_silence=True), (504,), "failed"),
        (Outcome(Result.ERROR, partly_accepted=True), (), "failed"),
        (SILENCE, (), "unknown"),
        (ACCEPTED, (), "delivered"),
    ],
)
def test_retry_covers_only_an_answered_failure_that_nobody_killed(outcome, on, state):
    assert retried(outcome, on=on).state == state


def test_a_retry_whose_time_runs_out_has_failed_even_if_a_refusal_came_between():
    assert run_out(1, retrying=True) is Change.NOT_RETRIED
    assert retried(REFUSED, attempts=2).retrying is None
    assert retried(SILENCE, idempotent=True).retrying is False


def test_a_retry_is_for_any_failure_unless_it_names_some_and_may_come_at_once():
    assert settle(sending(retry=Retry(2, 0).stored()), ERROR, NINE).again_at == NINE


def test_a_command_that_exits_by_itself_was_not_killed():
    assert not any(Outcome(Result.ERROR, exit_code=code).was_killed for code in (None, 0, 1))


@pytest.mark.parametrize(
    ("result", "state", "detail"),
    [
        (Result.ERROR, "failed", "killed by ann; why"),
        (Result.NOT_TAKEN, "failed", "killed by ann; why"),
        (Result.UNKNOWN, "unknown", "why"),
        (Result.ACCEPTED, "delivered", "why"),
    ],
)
def test_a_call_that_someone_killed_is_never_repeated(result, state, detail):
    call, outcome = after_a_kill(
        sending(idempotent=True, retry="3 1000"), Outcome(result, "why", exit_code=1), "ann"
    )
    assert (settle(call, outcome, at("09:01")).state, outcome.detail) == (state, detail)


def test_a_killed_call_with_no_detail_of_its_own_says_only_who_killed_it():
    assert after_a_kill(sending(), ERROR, "ann")[1].detail == "killed by ann"
