import pytest

from stipt.rules.deliveries import health as rules
from stipt.rules.deliveries.health import (
    Health,
    after_call,
    after_call_starts,
    after_trial_starts,
    budget_renews_at,
    closed_until,
    cooling_until,
    spend_repeat,
    was_held_up,
)
from tests.support.rules import at, changed, minutes, seconds

NOON = at("12:00")
SILENCE, ANSWER = False, True


def after(*calls, health=None, now=NOON):
    health = health or Health()
    for answered in calls:
        health = after_call(health, answered, now)
    return health


def down(health=None, now=NOON):
    return after(SILENCE, SILENCE, SILENCE, health=health, now=now)


def recovered(health=None):
    """It went down a minute before noon, and a trial was answered at noon."""
    return after(ANSWER, health=after_trial_starts(down(health, at("11:59")), NOON))


def press(health, now, most=1000):
    """Start as many calls as it allows, and say how many that was."""
    started = 0
    while started < most and closed_until(health, now) is None:
        health, started = after_call_starts(health, now), started + 1
    return health, started


def repeats(health, first_calls, now):
    """Spend all that the budget allows, and say how many repeats that was."""
    count = 0
    while count < 1000 and (paid := spend_repeat(health, first_calls, now)):
        health, count = paid, count + 1
    return health, count


def test_a_destination_that_always_answers_is_never_held_back_and_has_nothing_to_remember():
    assert press(after(ANSWER, ANSWER), NOON) == (Health(), 1000)
    assert not was_held_up(Health(), called_at=None)


def test_the_third_failure_in_a_row_makes_it_unhealthy():
    assert not after(SILENCE, SILENCE).unhealthy
    assert after(SILENCE, SILENCE, SILENCE).unhealthy


def test_an_answer_starts_the_count_again():
    assert not after(SILENCE, SILENCE, ANSWER, SILENCE, SILENCE).unhealthy
    assert after(SILENCE, ANSWER, SILENCE, SILENCE, SILENCE).unhealthy


@pytest.mark.parametrize("until", [cooling_until, closed_until])
def test_calls_wait_for_a_cool_down_only_once_it_is_unhealthy(until):
    assert until(after(SILENCE, SILENCE), NOON) is None
    assert until(down(), NOON) == until(down(), NOON + seconds(5) - 1) == NOON + seconds(5)
    assert until(down(), NOON + seconds(5)) is None


def test_the_cool_down_doubles_with_each_trial_up_to_five_minutes():
    health, now, waits = down(), NOON, []
    for _ in range(100):
        waits.append(cooling_until(health, now) - now)
        now += waits[-1]
        health = after(SILENCE, health=after_trial_starts(health, now), now=now)
    assert waits == [*map(seconds, (5, 10, 20, 40, 80, 160)), *[minutes(5)] * 94]


def test_many_calls_that_fail_together_do_not_lengthen_the_cool_down():
    assert cooling_until(after(*[SILENCE] * 200), NOON) == NOON + seconds(5)


def test_a_trial_that_is_under_way_holds_back_the_next():
    assert closed_until(after_trial_starts(down(), at("12:01")), at("12:01")) == at("12:01:10")


def test_a_clock_that_was_set_back_does_not_prolong_a_cool_down():
    assert cooling_until(down(), NOON - 1) is None


def test_an_answer_to_a_trial_ends_the_outage_and_the_next_starts_with_a_short_cool_down():
    assert not recovered().unhealthy
    assert cooling_until(down(recovered(), at("13:00")), at("13:00")) == at("13:00:05")


def test_a_straggler_s_answer_before_any_trial_mends_it_without_a_pace():
    assert press(after(ANSWER, health=down()), NOON)[1] == 1000


def test_after_an_outage_the_pace_doubles_each_second_while_calls_are_answered():
    health, paces = recovered(), []
    for second in range(5):
        health, started = press(health, NOON + seconds(second))
        health = after(*[ANSWER] * started, health=health)
        paces.append(started)
    assert paces == [4, 8, 16, 32, 64]


def test_the_pace_does_not_grow_while_calls_go_unanswered():
    health, _ = press(recovered(), NOON)
    assert press(health, NOON + seconds(1))[1] == 4


def test_calls_beyond_the_pace_wait_for_the_end_of_the_second():
    health, _ = press(recovered(), NOON + 300)
    assert closed_until(health, NOON + 999) == NOON + seconds(1)
    assert closed_until(health, NOON + seconds(1)) is None


def test_a_failure_while_catching_up_takes_the_pace_back_to_its_start():
    health, _ = press(changed(recovered(), pace=64), NOON)
    health = after(*[ANSWER] * 63, SILENCE, health=health)
    assert press(health, NOON + seconds(1))[1] == 4


def test_a_failure_sets_no_pace_where_there_was_no_outage():
    assert press(after(SILENCE), NOON)[1] == 1000


def test_it_has_caught_up_once_a_second_s_calls_stay_below_the_pace():
    health, _ = press(recovered(), NOON + seconds(4), most=3)
    assert press(health, NOON + seconds(5))[1] == 1000


def test_a_quiet_second_just_after_the_outage_keeps_the_pace_for_what_is_not_yet_due():
    health, _ = press(recovered(), NOON, most=3)
    assert press(health, NOON + seconds(5) - 1)[1] == 4


@pytest.mark.parametrize(("quiet", "allowed"), [(seconds(5) - 1, 4), (seconds(5), 1000)])
def test_it_has_caught_up_once_nothing_has_wanted_to_start_for_five_seconds(quiet, allowed):
    health, _ = press(recovered(), NOON)
    assert press(health, NOON + quiet)[1] == allowed


def test_a_clock_that_was_set_back_does_not_hold_calls_to_a_pace():
    health, _ = press(recovered(), NOON)
    assert press(health, NOON - 1)[1] == 1000


def test_a_delivery_was_held_up_if_it_has_had_no_call_since_the_outage_ended():
    assert was_held_up(recovered(), NOON - 1) and was_held_up(recovered(), None)
    assert not was_held_up(recovered(), NOON)


def test_a_failure_after_the_outage_leaves_the_others_held_up_but_not_itself():
    health = after(SILENCE, health=recovered(), now=at("12:01"))
    assert was_held_up(health, at("11:59")) and not was_held_up(health, at("12:01"))


def test_a_clock_that_was_set_back_does_not_turn_every_repeat_into_a_first_call():
    assert not was_held_up(after(SILENCE, health=recovered(), now=at("11:00")), called_at=at("11:00"))


@pytest.mark.parametrize(("first_calls", "allowed"), [(0, 5), (9, 5), (10, 6), (1000, 105)])
def test_repeats_stay_within_a_tenth_of_the_first_calls_above_a_floor(first_calls, allowed):
    assert repeats(Health(), first_calls, NOON)[1] == allowed


def test_the_budget_is_renewed_a_minute_after_its_first_repeat():
    spent, _ = repeats(spend_repeat(Health(), 0, NOON), 0, at("12:00:30"))
    assert budget_renews_at(spent) == at("12:01")
    assert repeats(spent, 0, at("12:01") - 1)[1] == 0
    assert repeats(spent, 0, at("12:01"))[1] == 5


def test_the_end_of_an_outage_does_not_renew_the_budget():
    spent, _ = repeats(Health(), 0, at("11:59:30"))
    assert repeats(recovered(spent), 0, NOON)[1] == 0


def test_a_clock_that_was_set_back_does_not_withhold_the_budget():
    spent, _ = repeats(Health(), 0, NOON)
    assert repeats(spent, 0, at("11:00"))[1] == 5


def test_an_acceptance_ends_an_outage_of_errors_only_after_a_long_run_of_them():
    def after_errors(count):
        health = Health(repeats=7)
        for repeated in [True] * count + [False]:
            health = rules.after_answer(health, 100, accepted=False, repeated=repeated)
        assert (health.errors, health.failures) == (count, 0)
        return rules.after_answer(health, 200, accepted=True, repeated=False)

    assert after_errors(9) == Health(repeats=7, answered_at=200)
    assert after_errors(10) == Health(repeats=7, answered_at=200, recovered_at=200, pace=4, step_since=200)


def test_a_long_run_of_errors_allows_three_more_repeats_as_trials():
    spent = Health(repeats=5, repeats_since=1000, errors=10)
    assert [
        rules.budget_grows_at(spent, now) for now in (1000, 6000, 16_000, 36_000)
    ] == rules.budget_moments(spent)
    assert rules.budget_moments(spent) == [6000, 16_000, 36_000, 61_000]
    assert rules.spend_repeat(spent, 0, 5999) is None
    assert rules.spend_repeat(rules.spend_repeat(spent, 0, 6000), 0, 6000) is None
    few = Health(repeats=5, repeats_since=1000, errors=9)
    assert (rules.spend_repeat(few, 0, 40_000), rules.budget_grows_at(few, 1000)) == (None, 61_000)


def test_a_job_s_silence_is_its_own_once_the_destination_has_answered_another():
    streak = rules.after_silence(rules.after_silence(None, 100), 300)
    assert [rules.is_its_own_fault(streak, Health(answered_at=at)) for at in (100, 101)] == [False, True]
    hour = 3_600_000
    assert [rules.after_silence(streak, now).first_at for now in (299, 299 + hour, 300 + hour)] == [
        299,
        100,
        300 + hour,
    ]


def test_two_silences_at_one_instant_are_of_one_streak():
    assert rules.after_silence(rules.Streak(100, 300), 300) == rules.Streak(100, 300)


@pytest.mark.parametrize(("quiet", "allowed"), [(seconds(1), 4), (seconds(5) - 1, 4), (seconds(5), 1000)])
def test_long_after_the_outage_the_pace_holds_for_as_long_as_calls_use_it_up(quiet, allowed):
    behind = changed(recovered(), step_since=at("12:10"), step_calls=4)
    assert press(behind, at("12:10") + quiet)[1] == allowed


def test_an_answer_to_a_trial_ends_the_outage_at_that_instant():
    health = rules.after_answer(after_trial_starts(down(), NOON), at("12:01"), accepted=False, repeated=False)
    assert (health.unhealthy, health.recovered_at) == (False, at("12:01"))


def test_a_delivery_is_said_to_be_held_back_only_during_an_outage_or_the_catching_up():
    assert "out failed 3 times in a row" in rules.holding_back(down(), "out")
    assert "out is catching up" in rules.holding_back(recovered(), "out")
    assert rules.holding_back(after(SILENCE, SILENCE), "out") is None
    assert rules.holding_back(None, "out") is None


def test_no_job_is_blamed_for_the_silence_of_a_destination_that_has_never_answered():
    assert not rules.is_its_own_fault(rules.after_silence(None, NOON), down())
