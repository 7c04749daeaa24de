import pytest

from stipt.errors import Forbidden
from stipt.rules.watches.rights import Right, require, role_of
from tests.support.rules import question, watch


def rights(of, name, admin):
    def has(right):
        try:
            require(role, right, of.request)
        except Forbidden:
            return False
        return True

    role = role_of(of.request, name, admin=admin)
    return role and " ".join(right.name.lower() for right in Right if has(right))


@pytest.mark.parametrize(
    ("name", "admin", "to_a_watch", "to_a_question"),
    [
        ("agent", False, "see steer answer", "see steer"),
        ("agent", True, "see steer answer", "see steer"),
        ("bob", False, None, "see answer"),
        ("eve", False, None, None),
        (None, False, None, None),
        ("boss", True, "see steer answer", "see steer answer"),
        (None, True, "see steer answer", "see steer answer"),
    ],
)
def test_who_may_do_what(name, admin, to_a_watch, to_a_question):
    assert (rights(watch(), name, admin), rights(question(), name, admin)) == (to_a_watch, to_a_question)


def test_a_requester_with_a_destination_s_name_was_not_asked_what_that_was():
    assert rights(question(ask="chat"), "chat", False) is None
    assert rights(question(ask="chat"), "link:chat", False) == "see answer"


WITHDRAW = "to withdraw it, use `stipt cancel`"
DECLINE = "to say how far you are use `stipt progress`, and to decline `stipt reject`"


@pytest.mark.parametrize(
    ("ask", "name", "right", "message", "hint"),
    [
        ("inbox:bob", "agent", Right.ANSWER, "`agent` asked this question, so it is for `bob`", WITHDRAW),
        ("chat", "agent", Right.ANSWER, "so it is for `chat` to answer", WITHDRAW),
        ("inbox:bob", "bob", Right.STEER, "only `agent`, who asked it", DECLINE),
    ],
)
def test_a_refusal_says_what_can_be_done_instead(ask, name, right, message, hint):
    request = question(ask=ask).request
    with pytest.raises(Forbidden, match=message) as refused:
        require(role_of(request, name, admin=False), right, request)
    assert refused.value.hint == hint
