import pytest

from stipt.rules.history.telling import POINTS, PastCall, calls_in, facts_of, line_about
from tests.support.rules import call_ended, call_started, story


def calls(*told):
    return calls_in(story("delivery", *told))


def test_each_call_keeps_its_own_times_outcome_and_output():
    failed = call_ended("failed", 1, "boom", started_at=1005, exit_code=2, detail="exit code 2")
    assert calls(
        "claimed", call_started(1), failed, "resent", call_started(2), call_ended("delivered", 2)
    ) == [
        PastCall(1005, 1900, "failed", 2, "exit code 2", "boom"),
        PastCall(1004, 1900, "delivered"),
    ]


def test_a_call_that_is_under_way_has_only_its_start():
    assert calls("claimed", call_started(1)) == [PastCall(1001, None, None, None, None, None)]


@pytest.mark.parametrize("outcome", ["delivered", "failed", "unknown", "not_taken"])
def test_an_outcome_ends_the_latest_call_and_a_late_word_does_not_change_it(outcome):
    told = [*map(call_started, (1, 2, 3)), call_ended(outcome, 3), call_ended("late_outcome", 3)]
    assert [call.outcome for call in calls(*told)] == [None, None, outcome]


@pytest.mark.parametrize(
    ("state", "attempts", "call"),
    [
        ("delivered", 1, PastCall(900, 950, "delivered", 0)),
        ("failed", 1, PastCall(900, 950, "failed", 0)),
        ("pending", 1, PastCall(900, 950, "unknown", 0)),
        ("expired", 0, PastCall(900, 950, "not_taken", 0)),
        ("sending", 1, PastCall(900)),
    ],
)
def test_an_imported_row_tells_of_its_last_call_if_it_had_one(state, attempts, call):
    facts = {"state": state, "attempts": attempts, "started_at": 900, "finished_at": 950, "exit_code": 0}
    assert calls(("imported", facts)) == [call]
    assert calls(("imported", facts | {"started_at": None})) == []


def test_what_has_been_altered_is_left_out_of_a_call():
    odd = call_ended("failed", 1, started_at="soon", finished_at=10**18, exit_code="two", detail=5)
    assert calls(call_started(1), odd) == [PastCall(1000, None, "failed", None, "5")]
    start, end = story("delivery", call_started(1), odd)
    assert calls_in([start._replace(at="soon"), end]) == []


@pytest.mark.parametrize(("stored", "facts"), [('{"a":1}', {"a": 1}), ("[]", {}), ("{", {}), (None, {})])
def test_facts_that_cannot_be_read_are_none(stored, facts):
    (event,) = story("app", "tested")
    assert facts_of(event._replace(facts=stored)) == facts


FACTS = {
    "delivery": {"scheduled_at": "09:00", "destination": "out", "state": "failed", "finish_by": "10:00"}
    | {"call": 2, "runner": "ada", "outcome": "delivered"},
    "revision": {"revision": 7, "starts_at": "09:00", "ends_at": "17:00"},
    "gap": {"starts_at": "09:00", "ends_at": "17:00", "cause": "paused"},
    "watch": {"name": "import", "requester": "ann", "expires_at": "22:00", "report": "r_1"},
    "pruning": {"before_at": "09:00", "events": 5},
    "app": {"size": 42, "source": "a.db", "target": "b.db", "kind": "build", "took_ms": 30}
    | {"destination": "out", "outcome": "failed"}
    | {"requester": "ann", "next_at": "09:00", "scheduled_at": "10:00", "report": "r_2"},
}


@pytest.mark.parametrize(
    ("about", "names", "line"),
    [
        ("delivery", "claimed triggered backfilled", "for 09:00, to out"),
        ("delivery", "imported", "for 09:00, to out: failed"),
        ("delivery", "started", "call 2, by ada"),
        ("delivery", "expired", "its time ran out, and no call was taken"),
        ("delivery", "not_retried", "its last call had failed, and the retry was not made"),
        ("delivery", "given_up", "its time ran out after a call that may have taken effect"),
        ("delivery", "reopened", "what it had waited for was mended"),
        ("delivery", "released", "its gate was opened by hand"),
        ("delivery", "killed", "its runner was asked to stop the call, and not to repeat it"),
        ("delivery", "late", "it had to be done by 10:00"),
        (
            "delivery",
            "late_outcome",
            "call 2 was delivered, by the word of a runner that had been taken over",
        ),
        ("revision", "published imported", "revision 7 owns the points from 09:00"),
        ("revision", "superseded removed", "revision 7 ends at 17:00"),
        ("revision", "rewound", "revision 7 was ahead of the clock"),
        ("gap", "missed skipped imported", "the points from 09:00 to 17:00: the job was paused"),
        ("gap", "shortened", "the clock was set back, so the gap from 09:00 ends at 17:00"),
        ("gap", "withdrawn", "the clock was set back to before the gap from 09:00"),
        ("watch", "created imported", "import, for ann, until 22:00"),
        ("watch", "extended", "until 22:00"),
        ("watch", "acknowledged", "the report r_1"),
        ("pruning", "pruned", "what was settled before 09:00"),
        ("pruning", "deleted", "5 events of what was pruned"),
        ("app", "sealed", "42 events"),
        ("app", "moved", "from a.db to b.db"),
        ("app", "measured", "build took 30 ms"),
        ("app", "reminder_set", "for ann, first at 09:00"),
        ("app", "reminded", "for 10:00"),
        ("app", "acknowledged", "the report r_2"),
        ("app", "tested", "out: failed"),
        ("app", "upgraded", "the rows from before there was a history have been imported"),
    ],
)
def test_an_event_is_told_in_a_line_with_its_facts(about, names, line):
    assert {line_about(about, name, FACTS[about]) for name in names.split()} == {line}


@pytest.mark.parametrize(
    ("about", "name", "facts", "line"),
    [
        ("delivery", "failed", {"detail": "HTTP 500"}, "HTTP 500"),
        ("delivery", "failed", {}, None),
        ("altered", "failed", {"detail": 5}, "5"),
        ("delivery", "expired", {"detail": "waited in vain"}, "waited in vain"),
        ("delivery", "released", {"detail": "waited in vain"}, "its gate was opened by hand"),
    ],
)
def test_the_detail_is_the_line_of_an_expired_gate_and_of_an_event_that_has_no_other(
    about, name, facts, line
):
    assert line_about(about, name, facts) == line


def test_a_claim_behind_a_gate_says_how_long_it_may_wait():
    line = line_about("delivery", "claimed", FACTS["delivery"] | {"wait_until": "09:30"})
    assert line == "for 09:00, to out, waiting until 09:30 at most"


@pytest.mark.parametrize(
    ("name", "origin", "waits"),
    [
        ("claimed", "unplanned", False),
        ("claimed", "backfill", False),
        ("claimed", "plan", True),
        ("backfilled", "backfill", True),
    ],
)
def test_only_a_claim_that_a_ping_made_is_not_said_to_wait(name, origin, waits):
    assert ("waiting" in line_about("delivery", name, {"origin": origin, "wait_until": "09:30"})) is waits


def test_a_line_keeps_braces_in_a_name_as_text_and_bears_with_facts_that_are_missing():
    named = {"name": "{requester}", "requester": "ann"}
    assert line_about("watch", "created", named) == "{requester}, for ann, until ?"
    assert line_about("gap", "missed", {"cause": ["altered"]}) == "the points from ? to ?: ?"


@pytest.mark.parametrize(
    ("about", "name", "line"),
    [("delivery", "claimed", "for 09:00, to ?"), ("gap", "missed", "the points from 09:00 to ?: ?")],
)
def test_an_event_s_point_goes_by_the_name_that_its_line_uses(about, name, line):
    assert line_about(about, name, {POINTS[about]: "09:00"}) == line
