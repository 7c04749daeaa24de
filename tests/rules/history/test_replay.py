"""What events say of their row, and which rows of events cannot have been written."""

import json
from hashlib import sha256

import pytest

from stipt.rules.history.discrepancies import compare, without_events
from stipt.rules.history.events import ENTRY, About, Event, digest, entry_of
from stipt.rules.history.replay import Impossible, policy_facts, replay
from stipt.rules.history.telling import calls_in, line_about

POINT = 1000
CLAIMED = ("claimed", {"origin": "plan", "destination": "out", "body_sha256": digest("{}")})
CREATED = ("created", {"name": "it", "requester": "ann", "probe_sha256": "p", "expires_at": 5000})
PUBLISHED = ("published", {"starts_at": POINT, "paused": False, "content_sha256": "c"})
GAP = {"revision": 1, "ends_at": 2000, "cause": "missed"}


def story(about, *told):
    """Events one millisecond apart, each given by its name and perhaps its facts and its output."""
    events = []
    for n, each in enumerate(told):
        name, facts, output = (each, {}, None) if isinstance(each, str) else (*each, None)[:3]
        events.append(Event(n + 1, POINT + n, about, name, "pay", "k", POINT, json.dumps(facts), output))
    return events


def started(call):
    return "started", {"call": call, "runner": "r"}


def ended(name, call, output=None, **facts):
    digested = {"output_sha256": digest(output)} if output else {}
    return name, {"call": call, "finished_at": 1900, **digested, **facts}, output


def delivery(*told):
    return replay(About.DELIVERY, story(About.DELIVERY, CLAIMED, *told))


def part(row, **expected):
    return {name: row[name] for name in expected} == expected


def test_the_bytes_of_a_leaf_are_as_the_manual_gives_them():
    event = Event(7, 1001, "delivery", "started", "pay", "f_1", 1000, '{"call":1}', "not hashed")
    text = b'shop\n1001\ndelivery\nstarted\npay\nf_1\n1000\n{"call":1}'
    assert ENTRY.unpack(entry_of("shop", event)) == (7, 1000, sha256(text).digest())


def test_a_resend_keeps_the_first_start_and_ends_with_the_last_outcome():
    failed = [started(1), ended("failed", 1, "boom", started_at=1005, exit_code=2, detail="exit code 2")]
    assert part(delivery(*failed), state="failed", started_at=1005, exit_code=2, output_sha256=digest("boom"))
    assert part(delivery(*failed, "dismissed"), state="failed", dismissed_at=1003, finished_at=1900)
    resent = [*failed, "dismissed", "resent"]
    assert part(delivery(*resent), state="pending", finished_at=None, dismissed_at=None, resent_at=1004)
    row = delivery(*resent, started(2), ended("delivered", 2, started_at=1800))
    assert part(
        row, state="delivered", started_at=1005, attempts=2, call=2, exit_code=None, output_sha256=None
    )
    assert part(row, job="pay", scheduled_at=POINT, claimed_at=POINT, destination="out", runner="r")


def test_a_call_that_was_not_taken_spends_no_attempt_and_one_that_was_leaves_doubt():
    refused, erred = ([started(1), ended(name, 1, again_at=1950)] for name in ("not_taken", "failed"))
    assert part(delivery(started(1)), state="sending", started_at=1001, attempts=1)
    assert part(delivery(*refused), state="pending", attempts=0, finished_at=None)
    assert part(delivery(*refused, "expired"), state="expired", finished_at=1003)
    assert part(delivery(*erred, "given_up"), state="unknown", attempts=1)
    assert part(
        delivery(("skipped", {"detail": "paused"})), state="skipped", detail="paused", finished_at=1001
    )


def test_a_late_word_changes_no_state():
    lost = [started(1), ended("unknown", 1)]
    assert delivery(*lost, ended("late_outcome", 1, "done", outcome="delivered")) == delivery(*lost)


def test_a_claim_cannot_bring_an_outcome_with_it_but_an_import_can():
    facts = {**CLAIMED[1], "state": "delivered", "started_at": 1002}
    rows = [replay(About.DELIVERY, story(About.DELIVERY, (name, facts))) for name in ("claimed", "imported")]
    assert [(row["state"], row["started_at"]) for row in rows] == [("pending", None), ("delivered", 1002)]


@pytest.mark.parametrize(
    ("about", "told"),
    [
        (About.DELIVERY, [started(1)]),
        (About.DELIVERY, [CLAIMED, CLAIMED]),
        (About.DELIVERY, [CLAIMED, ended("delivered", 0)]),
        (About.DELIVERY, [CLAIMED, started(2)]),
        (About.DELIVERY, [CLAIMED, started(1), ended("delivered", 2)]),
        (About.DELIVERY, [CLAIMED, started(1), ended("delivered", 1, started_at=1000)]),
        (About.DELIVERY, [CLAIMED, started(1), ended("not_taken", 1)]),
        (About.DELIVERY, [CLAIMED, started(1), ended("failed", 1), ended("delivered", 1)]),
        (About.DELIVERY, [CLAIMED, started(1), (*ended("failed", 1, "boom")[:2], "fine")]),
        (About.DELIVERY, [CLAIMED, started(1), ended("failed", 1), "dismissed", "dismissed"]),
        (About.DELIVERY, [CLAIMED, started(1), ended("late_outcome", 2)]),
        (About.DELIVERY, [CLAIMED, "dismissed"]),
        (About.DELIVERY, [CLAIMED, "given_up"]),
        (About.DELIVERY, [CLAIMED, "resent"]),
        (About.DELIVERY, [("claimed", [])]),
        (About.REVISION, [("removed", {"ends_at": 2000})]),
        (About.REVISION, [PUBLISHED, PUBLISHED]),
        (About.REVISION, [PUBLISHED, *[("removed", {"ends_at": 2000})] * 2]),
        (About.GAP, ["withdrawn"]),
        (About.GAP, [("missed", GAP)] * 2),
        (About.GAP, [("missed", GAP), ("imported", GAP | {"cause": "paused"})]),
        (About.WATCH, ["completed"]),
        (About.WATCH, [CREATED, "expired", "completed"]),
        (About.WATCH, [CREATED, "completed", "late_answer"]),
        (About.WATCH, [CREATED, ("extended", {"expires_at": 5000})]),
        (About.WATCH, [CREATED, "vanished"]),
    ],
)
def test_what_stipt_never_writes_is_impossible(about, told):
    with pytest.raises(Impossible, match=f"number {len(told)},"):
        replay(about, story(about, *told))


def test_a_watch_ends_once_and_may_be_answered_late():
    told = [CREATED, "at_risk", "degraded", ("extended", {"expires_at": 6000}), ("expired", {"detail": "no"})]
    told += ["acknowledged", ("late_answer", {"answer_sha256": "a"})]
    row = replay(About.WATCH, story(About.WATCH, *told))
    assert part(
        row, state="expired", ended_at=1004, expires_at=6000, detail="no", answer_sha256="a", late=False
    )


def test_a_gap_grows_and_may_be_withdrawn():
    told = [("missed", GAP), ("missed", GAP | {"ends_at": 3000})]
    assert part(replay(About.GAP, story(About.GAP, *told)), starts_at=POINT, ends_at=3000, cause="missed")
    events = story(About.GAP, *told, "withdrawn")
    assert compare(About.GAP, events, None) is None and "withdrawn" in compare(About.GAP, events, GAP).text


def test_only_a_revision_that_has_ended_may_lose_its_content():
    current = story(About.REVISION, PUBLISHED)
    rewound = ("rewound", {"starts_at": 900, "ends_at": 950, "furthest_cursor": 2000})
    over = story(About.REVISION, PUBLISHED, ("superseded", {"ends_at": 2000}), rewound)
    blank = {"content_sha256": None}
    assert compare(About.REVISION, over, blank | rewound[1]) is None
    assert "its message, title or data has been changed" in compare(About.REVISION, current, blank).text
    assert compare(About.REVISION, over, {"content_sha256": "other"})


def test_a_revision_s_event_holds_its_settings_but_only_the_digest_of_what_it_says():
    said, silent = (policy_facts(json.dumps({"to": ["a"], "data": data})) for data in ({"iban": 1}, None))
    assert said == {"settings": {"to": ["a"]}, "content_sha256": digest('[null,null,{"iban":1}]')}
    assert silent["content_sha256"] is None


def test_a_discrepancy_names_the_row_and_says_what_differs():
    events = story(About.DELIVERY, CLAIMED, started(1), ended("failed", 1))
    found = compare(About.DELIVERY, events, {"state": "delivered", "started_at": None, "attempts": 1})
    assert found.text == (
        "The delivery k of the job pay, of 1970-01-01T00:00:01+00:00: its state is delivered, but its events "
        "say failed; its started_at is empty, but its events say 1970-01-01T00:00:01.001+00:00."
    )
    assert (found.job, found.key, found.point, found.expected["state"]) == ("pay", "k", POINT, "failed")
    assert compare(About.DELIVERY, events, None).why == "it has been deleted"
    assert compare(About.DELIVERY, events, {"state": "failed"}) is None
    orphan = without_events(About.WATCH, None, b"\0", 10**18)
    assert (orphan.has_events, orphan.point, orphan.job) == (False, None, None)


def test_each_call_keeps_its_own_times_outcome_and_output():
    told = [
        CLAIMED,
        started(1),
        ended("failed", 1, "boom", started_at=1005, exit_code=2),
        "resent",
        started(2),
    ]
    assert [tuple(vars(call).values()) for call in calls_in(story(About.DELIVERY, *told))] == [
        (1005, 1900, "failed", 2, None, "boom"),
        (1004, None, None, None, None, None),
    ]


@pytest.mark.parametrize(
    ("state", "attempts", "outcome"),
    [
        ("delivered", 1, "delivered"),
        ("sending", 1, None),
        ("expired", 0, "not_taken"),
        ("pending", 1, "unknown"),
    ],
)
def test_an_imported_row_tells_of_its_last_call(state, attempts, outcome):
    facts = {"state": state, "attempts": attempts, "started_at": 1002}
    assert [call.outcome for call in calls_in(story(About.DELIVERY, ("imported", facts)))] == [outcome]


def test_a_line_keeps_braces_in_a_name_as_text_and_bears_with_facts_that_are_missing():
    assert (
        line_about("watch", "created", {"name": "{requester}", "requester": "ann"})
        == "{requester}, for ann, until ?"
    )
    assert line_about("gap", "skipped", {"cause": "paused"}).endswith("the job was paused")
    assert [line_about("delivery", "failed", facts) for facts in ({}, {"detail": "HTTP 500"})] == [
        None,
        "HTTP 500",
    ]


def gated(*told):
    claimed = ("claimed", CLAIMED[1] | {"wait_until": 9000, "finish_by": 1900})
    return replay(About.DELIVERY, story(About.DELIVERY, claimed, *told))


def test_a_gate_freezes_the_message_the_first_time_that_it_opens():
    first, again = (("opened", {"body_sha256": text}) for text in ("first", "again"))
    assert part(gated(), state="waiting", opened_at=None)
    assert part(gated(first), state="pending", opened_at=1001, body_sha256="first")
    assert part(gated("released"), state="pending", body_sha256=digest("{}"))
    resent = [first, started(1), ended("failed", 1, detail="no"), ("resent", {"wait_until": 9000})]
    assert part(gated(*resent), state="waiting", finish_by=1900)
    assert part(gated(*resent, again), state="pending", opened_at=1001, body_sha256="first", detail=None)


@pytest.mark.parametrize(("event", "state"), [("expired", "expired"), ("gate_failed", "failed")])
def test_a_gate_that_stays_shut_ends_its_delivery_with_its_story(event, state):
    assert part(gated((event, {"detail": "in vain"})), state=state, detail="in vain", finished_at=1001)
    assert part(gated((event, {"detail": "in vain"}), "reopened"), state="pending", resent_at=1002)


def test_a_finish_by_that_was_met_is_dropped_at_a_resend():
    for finished_at, left in ((1900, None), (1901, 1900)):
        done = ("delivered", {"call": 1, "finished_at": finished_at})
        assert gated("at_risk", "late", "opened", started(1), done, "resent")["finish_by"] == left


def test_a_retry_that_is_not_made_leaves_a_failure():
    assert part(delivery(started(1), ended("failed", 1, again_at=1950), "not_retried"), state="failed")


@pytest.mark.parametrize("told", [["late"], ["opened"], ["not_retried"], [("gate_failed", {"detail": "x"})]])
def test_a_delivery_without_a_gate_or_a_finish_by_has_no_such_events(told):
    with pytest.raises(Impossible):
        delivery(*told)


def test_a_waiting_delivery_cannot_have_been_started():
    with pytest.raises(Impossible):
        gated(started(1))
