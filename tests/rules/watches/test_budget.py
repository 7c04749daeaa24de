import pytest

from stipt.rules.watches.budget import next_check_at
from tests.support.rules import at

AT_ONCE = 0
DEADLINE = at("22:00")


def test_the_first_check_may_run_at_once():
    assert next_check_at(budget=2, used=0, checked_at=None, expires_at=DEADLINE) == AT_ONCE


@pytest.mark.parametrize(("budget", "used"), [(8, 1), (8, 3), (7, 3), (3, 1)])
def test_half_of_the_budget_is_spent_as_changes_come(budget, used):
    assert next_check_at(budget, used, at("20:00"), DEADLINE) == AT_ONCE


@pytest.mark.parametrize(
    ("used", "last", "following"), [(4, "20:00", "20:30"), (5, "20:30", "21:00"), (6, "21:00", "21:30")]
)
def test_the_rest_is_spread_over_the_time_left(used, last, following):
    assert next_check_at(8, used, at(last), DEADLINE) == at(following)


def test_after_a_quiet_spell_the_rest_is_spread_over_what_time_is_left_then():
    assert next_check_at(8, 5, at("21:45"), DEADLINE) == at("21:50")


def test_the_next_check_falls_on_a_whole_millisecond():
    assert next_check_at(8, 5, DEADLINE - 10, DEADLINE) == DEADLINE - 7


@pytest.mark.parametrize(("budget", "used", "last"), [(8, 7, at("20:00")), (1, 0, None)])
def test_one_check_is_kept_for_the_deadline(budget, used, last):
    assert next_check_at(budget, used, last, DEADLINE) == DEADLINE


def test_a_check_that_ran_after_the_deadline_does_not_put_off_the_next():
    assert next_check_at(8, 5, at("22:30"), DEADLINE) == DEADLINE


@pytest.mark.parametrize("used", [8, 9])
def test_a_spent_budget_allows_no_more(used):
    assert next_check_at(8, used, at("20:00"), DEADLINE) is None
