from collections import Counter

import pytest

from stipt.rules.watches.places import Claimant, may_take

PLACES = 128
MANY = range(PLACES)


def granted(*crowds):
    """How many places each crowd of claimants gets, where they ask in turn and none is given back."""
    held, counts = [], []
    for crowd in crowds:
        before = len(held)
        for claimant in crowd:
            if may_take(
                PLACES - len(held),
                of_claimant=held.count(claimant),
                of_requester=Counter(each.requester for each in held)[claimant.requester],
                of_target=Counter(each.target for each in held)[claimant.target],
            ):
                held.append(claimant)
        counts.append(len(held) - before)
    return counts


ONE_CLAIMANT = [Claimant("ada", "slow")] * PLACES
FEW_TARGETS = [Claimant("ada", number % 8) for number in MANY]
FEW_REQUESTERS = [Claimant(number % 8, "slow") for number in MANY]
MANY_TARGETS = [Claimant("ada", number) for number in MANY]
MANY_REQUESTERS = [Claimant(number, "slow") for number in MANY]


def test_one_claimant_gets_half_of_the_places():
    assert granted(ONE_CLAIMANT) == [64]


@pytest.mark.parametrize("crowd", [FEW_TARGETS, FEW_REQUESTERS])
def test_one_requester_or_one_target_gets_three_quarters(crowd):
    assert granted(crowd) == [96]


@pytest.mark.parametrize("crowd", [MANY_TARGETS, MANY_REQUESTERS])
def test_it_gets_seven_eighths_if_each_goes_to_a_claimant_that_has_none(crowd):
    assert granted(crowd) == [112]


def test_a_requester_whose_one_target_hangs_still_gets_a_place_for_another():
    assert granted(ONE_CLAIMANT, [Claimant("ada", "echo")]) == [64, 1]


def test_a_newcomer_gets_even_the_last_place_and_nobody_gets_one_beyond_it():
    assert granted([Claimant(number, number) for number in range(2 * PLACES)]) == [PLACES]
