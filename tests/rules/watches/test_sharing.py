import pytest

from stipt.rules.runners import Requirements, Role
from stipt.rules.watches.sharing import UNLIMITED, Group, Neglect, neglect, offered_by, room_for
from tests.support.rules import runner

ADA, BOB, EVE = runner("ada"), runner("bob"), runner("eve")
ANYWHERE = Requirements(None, commands=False)
COMMANDS = Requirements(None, commands=True)
HERE, THERE = Requirements("me@here", commands=False), Requirements("me@there", commands=False)
NONE = Neglect(abandoned=set(), faulty=set(), unserved=set())


def held(by, watches=1, sort=ANYWHERE):
    return Group(by and by.id, sort, watches)


def unheld(watches=1, sort=ANYWHERE):
    return held(None, watches, sort)


def test_a_runner_offers_each_of_its_places_with_and_without_commands():
    places = [None, "me@here", "me@here in /srv/shop.py"]
    assert set(offered_by(ADA)) == {(place, commands) for place in places for commands in (False, True)}
    assert set(offered_by(runner(runs_commands=False))) == {(place, False) for place in places}


def test_a_runner_has_room_only_for_what_it_can_look_at():
    careful = runner(runs_commands=False)
    room = room_for(careful, [careful], [unheld(sort=sort) for sort in (HERE, THERE, COMMANDS)])
    assert HERE in room and THERE not in room and COMMANDS not in room


def test_a_runner_that_is_alone_takes_every_watch():
    assert room_for(ADA, [ADA], [held(ADA, 10**9), unheld(10**9)])[ANYWHERE] >= 10**9


@pytest.mark.parametrize(("live", "watches"), [([ADA, BOB], 202), ([ADA, BOB, EVE], 303)])
def test_a_runner_takes_an_even_share_and_a_tenth_and_ten_more(live, watches):
    assert room_for(ADA, live, [unheld(watches)])[ANYWHERE] == 101 + 11 + 10


def test_the_share_is_of_all_watches_whoever_holds_them_less_those_that_it_has():
    groups = [held(ADA, 50), held(BOB, 100), unheld(52)]
    assert room_for(ADA, [ADA, BOB], groups)[ANYWHERE] == 122 - 50
    assert room_for(BOB, [ADA, BOB], groups)[ANYWHERE] == 122 - 100


def test_when_another_runner_joins_what_is_over_the_share_is_handed_on():
    assert room_for(ADA, [ADA, BOB], [held(ADA, 202)])[ANYWHERE] == 122 - 202


def test_a_few_watches_are_not_worth_handing_on():
    assert room_for(ADA, [ADA, BOB], [held(ADA, 20)])[ANYWHERE] >= 0


@pytest.mark.parametrize("watches", [0, 1, 7, 1000, 99_999])
def test_the_shares_together_leave_no_watch_over(watches):
    live = [ADA, BOB, EVE]
    assert sum(room_for(each, live, [unheld(watches)])[ANYWHERE] for each in live) >= watches


def test_each_sort_is_shared_by_itself_among_those_who_can_look_at_it():
    groups = [held(ADA, 202), held(ADA, 5000, HERE), held(ADA, 5000, COMMANDS)]
    room = room_for(ADA, [ADA, runner("bob", host="there", runs_commands=False)], groups)
    assert (room[ANYWHERE], room[HERE], room[COMMANDS]) == (122 - 202, UNLIMITED, UNLIMITED)


@pytest.mark.parametrize("other", [{"fault": "stuck"}, {"role": Role.ONCE}, {"role": Role.WAITER}], ids=str)
def test_no_share_is_left_for_a_runner_that_is_faulty_or_will_not_stay(other):
    assert room_for(ADA, [ADA, runner("bob", **other)], [held(ADA, 202)])[ANYWHERE] == UNLIMITED


def test_a_runner_that_runs_once_takes_all_that_is_free():
    once = runner(role=Role.ONCE)
    assert room_for(once, [once, BOB], [unheld(202)])[ANYWHERE] == UNLIMITED


def test_nothing_is_neglected_while_holders_work_and_somebody_can_look_at_the_rest():
    assert neglect(ADA, [ADA, BOB], [held(ADA), held(BOB), unheld()]) == NONE


def test_a_holder_whose_lease_has_lapsed_has_abandoned_its_watches():
    assert neglect(ADA, [ADA, EVE], [held(BOB), held(EVE)]) == NONE._replace(abandoned={"bob"})


def test_a_runner_with_a_fault_is_noticed_only_if_it_holds_watches():
    live = [ADA, runner("bob", fault="stuck"), runner("eve", fault="stuck")]
    assert neglect(ADA, live, [held(BOB)]) == NONE._replace(faulty={"bob"})


@pytest.mark.parametrize("live", [[], [runner("ada", fault="stuck")]], ids=["lapsed", "faulty"])
def test_a_runner_never_counts_itself_as_gone_or_faulty(live):
    assert neglect(ADA, live, [held(ADA), unheld()]) == NONE


def test_an_unheld_watch_that_no_runner_can_look_at_is_unserved():
    groups = [unheld(sort=HERE), unheld(sort=THERE)]
    assert neglect(ADA, [ADA, BOB], groups) == NONE._replace(unserved={THERE})


def test_a_watch_with_a_command_is_unserved_where_no_runner_runs_them():
    careful = runner(runs_commands=False)
    assert neglect(careful, [careful], [unheld(sort=COMMANDS)]).unserved == {COMMANDS}


@pytest.mark.parametrize("role", Role)
def test_it_is_not_unserved_while_any_working_process_can_look_at_it(role):
    assert neglect(ADA, [ADA, runner("bob", host="there", role=role)], [unheld(sort=THERE)]) == NONE


def test_a_faulty_runner_serves_nothing():
    live = [ADA, runner("bob", host="there", fault="stuck")]
    assert neglect(ADA, live, [unheld(sort=THERE)]).unserved == {THERE}


def test_a_watch_that_is_held_is_not_unserved_until_it_has_been_released():
    assert neglect(ADA, [ADA], [held(BOB, sort=THERE)]).unserved == set()
