"""What events say of their row, and which rows of events cannot have been written."""

import json

import pytest

from stipt.rules.deliveries.delivery import Result
from stipt.rules.history.events import About, digest
from stipt.rules.history.replay import OUTCOMES, Impossible, differing, policy_facts, replay
from tests.support.rules import call_ended as ended
from tests.support.rules import call_started as started
from tests.support.rules import story

POINT = 1000
CLAIMED = ("claimed", {"origin": "plan", "destination": "out", "body_sha256": digest("{}")})
CREATED = ("created", {"name": "it", "requester": "ann", "probe_sha256": "p", "expires_at": 5000})
PUBLISHED = ("published", {"starts_at": POINT, "paused": False, "content_sha256": "c"})
GAP = {"revision": 1, "ends_at": 2000, "cause": "missed"}


def delivery(*told):
    return replay(About.DELIVERY, story(About.DELIVERY, CLAIMED, *told))


def part(row, **expected):
    return {name: row[name] for name in expected} == expected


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
        (About.GAP, [("vanished", GAP)]),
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


def replayed(about, *told):
    return replay(about, story(about, *told))


@pytest.mark.parametrize("name", ["claimed", "triggered", "backfilled"])
def test_a_claim_leaves_a_row_with_its_facts_and_no_trace_of_a_call(name):
    facts = CLAIMED[1] | {"revision": 7, "slot": "s", "uncovered": True, "woken_at": 990, "finish_by": 5000}
    own = {"job": "pay", "scheduled_at": POINT, "claimed_at": POINT, "state": "pending"}
    times = dict.fromkeys(("started_at", "finished_at", "resent_at", "dismissed_at", "opened_at"))
    call = dict.fromkeys(("runner", "detail", "exit_code", "output_sha256")) | {"attempts": 0, "call": 0}
    assert replayed(About.DELIVERY, (name, facts)) == facts | own | times | call


def test_a_call_may_begin_at_the_instant_of_its_lease_and_leaves_its_detail():
    row = delivery(started(1), ended("failed", 1, started_at=1001, detail="HTTP 500"))
    assert part(row, started_at=1001, detail="HTTP 500")


def test_an_output_is_checked_unless_the_events_come_without_theirs():
    events = story(About.DELIVERY, CLAIMED, started(1), ended("failed", 1, output_sha256="o"))
    assert replay(About.DELIVERY, events, with_output=False)["output_sha256"] == "o"
    with pytest.raises(Impossible, match=r"^its event `failed`, number 3, is not as written$"):
        replay(About.DELIVERY, events)


@pytest.mark.parametrize(
    ("name", "ends_at"), [("published", None), ("paused", None), ("resumed", None), ("imported", 2000)]
)
def test_a_revision_begins_with_its_settings_and_only_an_imported_one_with_its_end(name, ends_at):
    facts = PUBLISHED[1] | {"fingerprint": "f", "settings": {"to": ["a"]}, "evaluator": 1}
    own = {"job": "pay", "published_at": POINT, "ends_at": ends_at, "furthest_cursor": None}
    assert replayed(About.REVISION, (name, facts | {"ends_at": 2000})) == facts | own


@pytest.mark.parametrize("name", ["superseded", "removed"])
def test_a_revision_ends_and_a_rewinding_moves_its_whole_period(name):
    told = [PUBLISHED, (name, {"ends_at": 2000})]
    assert part(replayed(About.REVISION, *told), starts_at=POINT, ends_at=2000)
    period = {"starts_at": 900, "ends_at": 950, "furthest_cursor": 2000}
    assert part(replayed(About.REVISION, *told, ("rewound", period)), **period)


@pytest.mark.parametrize(
    ("content", "hashed"),
    [
        ({"message": "Pay", "title": "Now", "data": {"iban": 1}}, '["Pay","Now",{"iban":1}]'),
        ({"message": ""}, '["",null,null]'),
        ({"data": None}, None),
    ],
)
def test_a_revision_s_event_holds_its_settings_but_only_the_digest_of_what_it_says(content, hashed):
    facts = policy_facts(json.dumps({"to": ["a"], **content}))
    assert facts == {"settings": {"to": ["a"]}, "content_sha256": digest(hashed)}


def test_settings_that_are_no_object_have_no_facts():
    with pytest.raises(ValueError, match=r"^its settings are no object$"):
        policy_facts("[]")


@pytest.mark.parametrize(
    ("about", "ends_at", "row", "fields"),
    [
        (About.REVISION, 2000, {"content_sha256": None, "paused": False}, []),
        (About.REVISION, 2000, {"content_sha256": None, "paused": True}, ["paused"]),
        (About.REVISION, 2000, {"content_sha256": "other"}, ["content_sha256"]),
        (About.REVISION, None, {"content_sha256": None}, ["content_sha256"]),
        (About.GAP, 2000, {"content_sha256": None}, ["content_sha256"]),
    ],
)
def test_only_a_revision_that_has_ended_may_lose_its_content(about, ends_at, row, fields):
    assert differing(about, PUBLISHED[1] | {"ends_at": ends_at}, row) == fields


@pytest.mark.parametrize(
    ("first", "then"), [("missed", "missed"), ("skipped", "shortened"), ("imported", "skipped")]
)
def test_a_gap_is_as_its_last_event_says_until_it_is_withdrawn(first, then):
    told = [(first, GAP), (then, GAP | {"ends_at": 1500})]
    assert replayed(About.GAP, *told) == GAP | {"job": "pay", "starts_at": POINT, "ends_at": 1500}
    assert replayed(About.GAP, *told, "withdrawn") is None


@pytest.mark.parametrize(("name", "state"), [("created", "waiting"), ("imported", "completed")])
def test_a_watch_begins_by_waiting_unless_it_is_imported(name, state):
    own = {"created_at": POINT, "state": state, "late": False}
    unended = dict.fromkeys(("ended_at", "detail", "answer_sha256", "answered_by", "ask", "parent"))
    unended |= {f"{name}_sha256": None for name in ("question", "choices", "data", "members")}
    assert replayed(About.WATCH, (name, CREATED[1] | {"state": "completed"})) == CREATED[1] | own | unended


def test_a_watch_keeps_its_last_answer_and_whether_that_was_late():
    ending = {"late": True, "answer_sha256": "a"}
    assert part(replayed(About.WATCH, CREATED, ("completed", ending)), state="completed", **ending)
    changed = replayed(About.WATCH, CREATED, ("expired", ending), ("late_change", {"answer_sha256": "b"}))
    assert part(changed, state="expired", answer_sha256="b")


@pytest.mark.parametrize(
    ("result", "facts", "state"),
    [
        (Result.ACCEPTED, {}, "delivered"),
        (Result.ERROR, {}, "failed"),
        (Result.UNKNOWN, {}, "unknown"),
        (Result.NOT_TAKEN, {"again_at": 1950}, "pending"),
    ],
)
def test_the_event_of_each_result_replays_to_its_state_and_counts_only_a_call_that_was_taken(
    result, facts, state
):
    row = delivery(started(1), ended(OUTCOMES[result], 1, **facts))
    assert part(row, state=state, attempts=int(result is not Result.NOT_TAKEN))


def test_a_check_in_starts_from_its_wait_and_one_that_comes_after_a_miss_counts_as_a_resend():
    heard, missed = ("started", {"call": 1, "runner": "check-in"}), ("missed", {"detail": "no word"})
    assert part(gated(heard), state="sending", resent_at=None)
    assert part(gated(missed), state="missed", detail="no word", finished_at=1001)
    row = gated(missed, "dismissed", heard)
    assert part(row, state="sending", resent_at=1003, dismissed_at=None, finished_at=None)


@pytest.mark.parametrize("told", [[started(1)], [started(1), ended("failed", 1, again_at=1950)]])
def test_asking_to_kill_a_call_or_its_repeat_changes_nothing_by_itself(told):
    assert delivery(*told, "killed") == delivery(*told)


def test_a_delivery_that_has_ended_cannot_have_been_killed():
    with pytest.raises(Impossible):
        delivery(started(1), ended("delivered", 1), "killed")


def test_a_question_keeps_whom_it_asks_and_the_digest_of_what():
    asked = {"ask": "inbox:bob", "question_sha256": "q"}
    assert part(replayed(About.WATCH, ("created", CREATED[1] | asked)), **asked)


@pytest.mark.parametrize("name", ["at_risk", "degraded", "silent", "progress"])
def test_a_warning_or_progress_leaves_a_watch_as_it_was(name):
    assert replayed(About.WATCH, CREATED, name) == replayed(About.WATCH, CREATED)
