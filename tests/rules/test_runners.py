import pytest

from stipt.rules.runners import Requirements, Role, place
from tests.support.rules import at, runner


def test_roles_keep_the_names_that_ledgers_store():
    assert list(Role) == ["runner", "once", "waiter"]


def test_a_place_keeps_the_form_that_stored_watches_have():
    assert place("me", "here") == "me@here"
    assert place("me", "here", "/srv/shop.py") == "me@here in /srv/shop.py"


@pytest.mark.parametrize("where", [None, place("me", "here"), place("me", "here", "/srv/shop.py")])
def test_a_runner_can_look_anywhere_as_its_user_on_its_host_and_in_its_own_script(where):
    assert runner(user="me", host="here", script="/srv/shop.py").can_look(where, commands=False)


@pytest.mark.parametrize(
    "where", [place("you", "here"), place("me", "there"), place("me", "here", "/srv/other.py")]
)
def test_it_cannot_look_as_another_user_on_another_host_or_in_another_script(where):
    assert not runner(user="me", host="here", script="/srv/shop.py").can_look(where, commands=False)


def test_only_a_runner_that_runs_stored_commands_can_look_with_one():
    assert runner(runs_commands=True).can_look(None, commands=True)
    assert not runner(runs_commands=False).can_look(None, commands=True)
    assert runner(runs_commands=False).can_look(None, commands=False)


def test_a_runner_serves_only_what_it_can_look_at():
    assert runner().serves(place("me", "here"), commands=True)
    assert not runner().serves(place("me", "there"), commands=True)
    assert not runner(runs_commands=False).serves(None, commands=True)


@pytest.mark.parametrize("role", [Role.ONCE, Role.WAITER])
def test_a_process_that_will_not_stay_can_look_but_serves_nothing(role):
    assert runner(role=role).can_look(None, commands=False)
    assert not runner(role=role).serves(None, commands=False)


def test_a_lease_holds_until_it_lapses():
    leased = runner(seen_at=at("12:00"), alive_until=at("12:00:10"))
    assert leased.is_alive(at("12:00")) and leased.is_alive(at("12:00:10") - 1)
    assert not leased.is_alive(at("12:00:10"))


def test_a_lease_from_a_clock_that_is_ahead_holds_only_if_that_is_by_less_than_its_length():
    leased = runner(seen_at=at("12:00"), alive_until=at("12:00:10"))
    assert leased.is_alive(at("11:59:50") + 1)
    assert not leased.is_alive(at("11:59:50"))


@pytest.mark.parametrize(
    ("where", "commands", "words"),
    [
        (None, False, "runner"),
        ("me@here", False, "runner of me@here"),
        (None, True, "runner that runs stored commands"),
        ("me@here", True, "runner of me@here that runs stored commands"),
    ],
)
def test_requirements_say_in_words_which_runner_is_wanted(where, commands, words):
    assert Requirements(where, commands).runner == words
