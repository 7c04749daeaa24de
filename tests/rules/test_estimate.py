import pytest

from stipt.rules.estimate import Measurement, estimate
from stipt.timeline.durations import LONGEST
from tests.support.rules import hours, minutes, seconds


def finished(took, count=1, size=None):
    return [Measurement(took, size=size)] * count


def expired(after, count=1):
    return [Measurement(after, finished=False)] * count


def test_there_is_no_estimate_without_a_measurement():
    assert estimate("import", []) is None


@pytest.mark.parametrize(("count", "allowed"), [(1, 40), (2, 30), (4, 30), (5, 20), (9, 20), (10, 15)])
def test_few_samples_get_a_wider_margin(count, allowed):
    assert estimate("import", finished(minutes(10), count)).allow == minutes(allowed)


@pytest.mark.parametrize(
    ("count", "reason"),
    [
        (1, "95% of 1 import run took under 10m; × 4"),
        (2, "95% of 2 import runs took under 10m; × 3"),
        (10, "95% of 10 import runs took under 10m; × 1.5"),
    ],
)
def test_the_reason_gives_the_count_the_tail_and_the_margin(count, reason):
    assert estimate("import", finished(minutes(10), count)).reason == reason


@pytest.mark.parametrize(("slow", "tail"), [(4, minutes(10)), (5, hours(1))])
def test_the_tail_is_where_under_five_in_a_hundred_still_run(slow, tail):
    assert estimate("import", finished(hours(1), slow) + finished(minutes(10), 100 - slow)).tail == tail


def test_an_expired_wait_counts_as_at_least_that_long():
    usual = finished(minutes(10), 10)
    assert estimate("import", usual + finished(minutes(30))).allow == minutes(45)
    assert estimate("import", usual + expired(minutes(30))) == (
        minutes(90),
        minutes(30),
        "the slowest of 11 import runs had not finished after 30m; × 3",
    )


def test_a_wait_that_expired_early_does_not_shorten_the_tail():
    assert estimate("import", finished(minutes(10)) + expired(minutes(1), 30)).tail == minutes(10)


def test_a_wait_that_expired_just_as_another_finished_was_the_slower():
    assert "had not finished" in estimate("import", expired(minutes(10)) + finished(minutes(10))).reason


def test_work_that_has_become_slower_is_given_longer_at_once():
    found = estimate("import", finished(minutes(10), 99) + finished(hours(1)))
    assert found == (minutes(90), hours(1), "95% of the last 15 import runs took under 1h; × 1.5")


@pytest.mark.parametrize(("since", "tail"), [(14, hours(1)), (15, minutes(10))])
def test_one_slow_run_is_forgotten_fifteen_runs_later(since, tail):
    history = finished(minutes(10), 50) + finished(hours(1)) + finished(minutes(10), since)
    assert estimate("import", history).tail == tail


def test_only_the_newest_hundred_count():
    found = estimate("import", finished(hours(1), 50) + finished(minutes(10), 100))
    assert found.reason == "95% of 100 import runs took under 10m; × 1.5"


def test_work_that_no_longer_finishes_is_held_to_twenty_times_its_slowest_finish():
    found = estimate("import", finished(minutes(1)) + finished(minutes(3)) + expired(minutes(30)))
    assert found.allow == hours(1)
    assert found.reason == "the slowest of 3 import runs had not finished after 30m; × 6, held to 1h"


def test_an_allowance_that_just_reaches_the_limit_is_not_said_to_be_held():
    found = estimate("import", finished(minutes(3)) + expired(minutes(10)))
    assert found.allow == hours(1) and "held" not in found.reason


def test_it_is_never_held_to_less_than_a_wait_has_already_lasted():
    assert estimate("import", finished(minutes(1)) + expired(hours(5))).allow == hours(5)


def test_work_that_has_never_finished_has_nothing_to_be_held_to():
    assert estimate("import", expired(hours(1))).allow == hours(8)


def test_an_allowance_lies_between_a_second_and_a_hundred_years():
    assert estimate("import", finished(1)).allow == seconds(1)
    assert estimate("import", finished(LONGEST)).allow == LONGEST


def test_durations_are_scaled_to_the_size_and_those_without_one_are_left_out():
    found = estimate("import", finished(minutes(10), size=100) + finished(hours(9)), size=250)
    assert found == (minutes(100), minutes(25), "95% of 1 import run took under 25m; × 4; scaled to size 250")


@pytest.mark.parametrize(("measured", "asked"), [(None, 250), (100, None)])
def test_nothing_is_scaled_unless_both_sizes_are_known(measured, asked):
    found = estimate("import", finished(minutes(10), size=measured), size=asked)
    assert found == estimate("import", finished(minutes(10)))


def test_an_enormous_size_does_not_overflow():
    assert estimate("import", finished(hours(1), size=1e-300), size=1e300).allow == LONGEST
