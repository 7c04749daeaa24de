import pytest

from stipt.rules.messages import make_key
from stipt.rules.watches.letters import asking, inboxes_among, telling
from stipt.rules.watches.states import WatchState
from tests.support.rules import at, ended, question, watch

NOW = at("21:00")


def told(state, event=None, **fields):
    over = question(**{"state": WatchState(state), "reason": "the reason"} | fields)
    return telling(over, event or state, "text", NOW)


def test_only_a_question_sends_anything_when_it_is_made():
    assert asking(watch()) == []
    (letter,) = asking(question(choices='["yes", "no"]'))
    assert (letter.event, letter.sender, letter.to, letter.read_by) == (
        "asked",
        "agent",
        ("inbox:bob",),
        None,
    )
    assert letter.text == (
        "agent asks: Ship it?\nChoices: yes | no\n"
        "The answer to w_1 is due in 2h, by 2026-07-01T22:00:00+00:00."
    )


def test_a_report_goes_to_its_requester_its_reply_to_and_the_route_of_its_event_once_each():
    routed = ended("failed", reply_to='["chat"]', routes='{"failed": ["pager", "chat"], "expired": ["x"]}')
    (letter,) = telling(routed, "failed", "text", NOW)
    assert (letter.to, letter.read_by) == (("inbox:agent", "chat", "pager"), at("21:15"))
    assert telling(routed, "completed", "text", NOW)[0].to == ("inbox:agent", "chat")
    assert inboxes_among(["inbox:a", "chat", "inbox:b", "inbox:a"]) == ["a", "b"]


@pytest.mark.parametrize("event", ["at_risk", "degraded", "silent"])
def test_a_warning_is_for_the_requester_alone_and_need_not_be_read(event):
    (letter,) = telling(question(), event, "text", NOW)
    assert (letter.to, letter.read_by) == (("inbox:agent",), None)


def test_each_silence_and_each_deadline_has_a_report_of_its_own():
    def id_of(event, **fields):
        return telling(question(**fields), event, "text", NOW)[0].id

    assert id_of("silent", heard_at=1) != id_of("silent", heard_at=2) == id_of("silent", heard_at=2)
    assert id_of("at_risk", heard_at=1) == id_of("at_risk", heard_at=2) != id_of("at_risk", expires_at=1)


@pytest.mark.parametrize(
    ("state", "words"),
    [
        ("cancelled", "is withdrawn: the reason"),
        ("expired", "expired unanswered at 2026-07-01T22:00:00+00:00. An answer is still passed on, as late"),
    ],
)
def test_whoever_was_asked_is_told_when_the_question_ends_unanswered(state, words):
    report, last_word = told(state)
    assert (report.event, last_word.event, last_word.to) == (state, "withdrawn", ("inbox:bob",))
    assert last_word.text == f"The question w_1 from agent (import) {words}."


def test_whoever_was_asked_hears_of_another_s_answer_and_not_of_their_own():
    assert len(told("completed", answered_by="bob")) == 1
    assert len(told("completed", ask="chat", answered_by="link:chat")) == 1
    _, last_word = told("completed", answered_by="boss")
    assert (last_word.event, last_word.to) == ("completed", ("inbox:bob",))
    assert last_word.text.endswith("needs no answer from you: the reason.")


def test_nobody_is_told_the_same_thing_twice():
    assert len(told("completed", answered_by="boss", reply_to='["inbox:bob"]')) == 1
    assert len(told("expired", "late_answer", answered_by="boss")) == 1


def test_a_report_has_the_text_that_it_was_given_and_has_not_been_alerted():
    (letter,) = telling(ended("failed"), "failed", "It failed.", NOW)
    assert (letter.text, letter.alerted) == ("It failed.", False)


def test_every_letter_is_about_its_watch_and_from_its_requester():
    letters = [*asking(question()), *told("cancelled")]
    assert [(each.about, each.sender) for each in letters] == [("w_1", "agent")] * 3


def test_a_report_s_id_comes_of_its_watch_its_event_its_occasion_and_its_reader():
    (letter,) = telling(ended("failed", reply_to='["inbox:boss"]'), "failed", "text", NOW)
    assert letter.id == make_key("r", "w_1", "failed", at("22:00"), "agent")
    assert letter.id_in("inbox:boss") == make_key("r", "w_1", "failed", at("22:00"), "boss")


def test_a_question_without_choices_goes_straight_on_to_when_it_is_due():
    assert asking(question())[0].text.startswith("agent asks: Ship it?\nThe answer")
