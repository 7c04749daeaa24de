from collections import Counter

import pytest

from stipt.rules.deliveries.admission import Due, Room, admit
from stipt.rules.deliveries.health import Health, after_call, after_trial_starts
from tests.support.rules import at, seconds

NOON = at("12:00")
DOWN = Health(failures=3, cooling_since=NOON)
COOLED = NOON + seconds(5)
RECOVERED = after_call(after_trial_starts(DOWN, COOLED), answered=True, now=COOLED)


def first_calls(*ids, to="out"):
    return [Due(id, to, calls=0, called_at=None) for id in ids]


def repeats(*ids, to="out", calls=1, called_at=NOON):
    return [Due(id, to, calls, called_at) for id in ids]


def admitted(due, now=NOON, room=None, recent=None, **health):
    """Each further keyword is a destination with its health."""
    return admit(due, room or Room(100, {}), health, recent or {}, now)


def fill(room, destinations):
    """Each in turn takes all the places that it can get, and keeps them."""
    held = Counter()
    for name in destinations:
        while room.has_place(name) and held[name] < 10_000:
            room.take(name)
            held[name] += 1
    return held


def test_first_calls_to_healthy_destinations_start_in_the_order_in_which_they_are_due():
    admission = admitted(first_calls(3, 1) + first_calls(2, to="other"))
    assert (admission.start, admission.postpone, admission.health) == ([3, 1, 2], {}, {})


def test_a_destination_has_at_most_its_concurrency_under_way_and_holds_up_no_other():
    room = Room(3, {"out": 1})
    assert admitted(first_calls(1, 2, 3) + first_calls(4, to="other"), room=room).start == [1, 2, 4]
    assert room.full() == {"out"}


@pytest.mark.parametrize("concurrency", [1, 450, 5000])
def test_one_destination_can_use_its_whole_concurrency(concurrency):
    assert fill(Room(concurrency, {}), ["out"]) == {"out": concurrency}


def test_each_destination_that_hangs_leaves_half_of_the_shared_places():
    assert list(fill(Room(400, {}), "abcd").values()) == [400, 250, 125, 63]
    assert list(fill(Room(1000, {}), "abcd").values()) == [1000, 500, 250, 125]


def test_a_hundred_destinations_that_hang_leave_a_place_for_the_next():
    room = Room(100, {})
    fill(room, range(100))
    assert admitted(first_calls(1, 2), room=room).start == [1]


def test_a_runner_has_at_most_a_thousand_calls_under_way():
    assert fill(Room(100, {"out": 60, "other": 40}), range(2000)).total() == 900


def test_nothing_starts_to_an_unhealthy_destination_while_it_cools_down():
    admission = admitted(first_calls(1) + repeats(2) + first_calls(3, to="other"), COOLED - 1, out=DOWN)
    assert (admission.start, admission.postpone, admission.health) == ([3], {}, {"out": DOWN})


def test_an_unhealthy_destination_gets_one_trial_for_each_cool_down():
    due = first_calls(1, 2, 3)
    trial = admitted(due, COOLED, out=DOWN)
    assert trial.start == [1]
    assert admitted(due[1:], COOLED + seconds(10) - 1, **trial.health).start == []
    assert admitted(due[1:], COOLED + seconds(10), **trial.health).start == [2]


def test_the_trial_is_the_least_tried_delivery_in_case_a_message_is_what_it_chokes_on():
    due = repeats(1, calls=4) + repeats(2, 3, calls=2) + repeats(4, calls=3)
    assert admitted(due, COOLED, out=DOWN).start == [2]


def test_each_unhealthy_destination_has_a_trial_of_its_own():
    due = repeats(1, 2) + first_calls(3, 4, to="other")
    assert admitted(due, COOLED, out=DOWN, other=DOWN).start == [1, 3]


def test_a_trial_needs_no_budget():
    spent = Health(failures=3, cooling_since=NOON, repeats=5, repeats_since=NOON)
    assert admitted(repeats(1), COOLED, out=spent).start == [1]


def test_a_trial_takes_a_place_and_is_not_spent_without_one():
    room = Room(1, {})
    admitted(first_calls(1), COOLED, room, out=DOWN)
    admission = admitted(first_calls(2), COOLED, room, out=DOWN)
    assert (admission.start, admission.health) == ([], {"out": DOWN})


def test_repeats_beyond_the_budget_wait_for_its_renewal_and_first_calls_pass_them():
    admission = admitted(repeats(1, 2, 3, 4, 5, 6, 7) + first_calls(8), out=Health(failures=1))
    assert admission.start == [1, 2, 3, 4, 5, 8]
    assert admission.postpone == {6: at("12:01"), 7: at("12:01")}


def test_a_destination_s_budget_grows_with_its_own_first_calls_only():
    due = repeats(*range(20))
    assert len(admitted(due, recent={"out": 30}, out=Health()).start) == 8
    assert len(admitted(due, recent={"other": 30}, out=Health()).start) == 5


def test_what_one_admission_spends_of_the_budget_the_next_does_not_have():
    first = admitted(repeats(1, 2, 3), out=Health())
    assert admitted(repeats(4, 5, 6), **first.health).start == [4, 5]


def test_a_repeat_that_finds_no_place_spends_no_budget():
    admission = admitted(repeats(1), room=Room(1, {"out": 1}), out=Health())
    assert (admission.start, admission.postpone, admission.health) == ([], {}, {"out": Health()})


def test_what_an_outage_held_up_goes_out_as_first_calls_at_a_pace_that_doubles():
    waiting, health, steps = repeats(*range(200)), RECOVERED, []
    for second in range(6):
        now = COOLED + seconds(second)
        admission = admitted(waiting, now, out=health)
        waiting, health = waiting[len(admission.start) :], admission.health["out"]
        for _ in admission.start:
            health = after_call(health, answered=True, now=now)
        steps.append(len(admission.start))
    assert (steps, health.repeats) == ([4, 8, 16, 32, 64, 76], 0)


def test_new_first_calls_keep_to_the_pace_too():
    assert admitted(first_calls(*range(10)), COOLED, out=RECOVERED).start == [0, 1, 2, 3]


def test_a_call_that_failed_after_the_outage_is_a_repeat_again():
    admission = admitted(repeats(*range(10), called_at=COOLED), at("12:05"), out=RECOVERED)
    assert (len(admission.start), len(admission.postpone)) == (5, 5)


def test_the_trial_goes_to_a_job_that_has_met_no_silence_however_often_that_was_tried():
    choking = Due(1, "out", calls=0, called_at=None, silenced=True)
    assert admitted([choking, *repeats(2, calls=5)], now=COOLED, out=DOWN).start == [2]


def test_in_a_long_run_of_errors_a_repeat_without_budget_waits_only_for_the_next_trial():
    spent = Health(repeats=5, repeats_since=NOON, errors=10)
    assert admitted(repeats(1), out=spent).postpone == {1: NOON + seconds(5)}
