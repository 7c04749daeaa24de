import pytest

from stipt.rules.history.discrepancies import Discrepancy, compare, found, is_instant, when, without_events
from stipt.rules.history.events import About
from stipt.rules.history.replay import replay
from tests.support.rules import at, call_ended, call_started, story

POINT = "1970-01-01T00:00:01+00:00"
FAILED = story(About.DELIVERY, ("claimed", {"body_sha256": "b"}), call_started(1), call_ended("failed", 1))
PUBLISHED = story(About.REVISION, ("published", {"content_sha256": "c", "settings": {"jitter": 0}}))
GAP = {"revision": 1, "ends_at": 2000, "cause": "missed"}


def test_a_row_that_is_as_its_events_say_is_no_discrepancy():
    assert compare(About.DELIVERY, FAILED, {"state": "failed", "attempts": 1}) is None


def test_a_discrepancy_names_the_row_and_holds_it_as_it_should_be():
    why = "its state is delivered, but its events say failed"
    text, expected = f"The delivery k of the job pay, of {POINT}: {why}.", replay(About.DELIVERY, FAILED)
    assert compare(About.DELIVERY, FAILED, {"state": "delivered"}) == Discrepancy(
        text, "delivery", "pay", "k", 1000, expected, has_events=True, why=why
    )


@pytest.mark.parametrize(
    ("events", "row", "why"),
    [
        (FAILED, None, "it has been deleted"),
        (FAILED, {"attempts": 2}, "its attempts is 2, but its events say 1"),
        (FAILED, {"claimed_at": None}, f"its claimed_at is empty, but its events say {POINT}"),
        (FAILED, {"resent_at": "soon"}, "its resent_at is soon, but its events say empty"),
        (FAILED, {"body_sha256": "x"}, "its message has been changed"),
        (FAILED, {"output_sha256": "x"}, "its output has been changed"),
        (PUBLISHED, {"content_sha256": None}, "its message, title or data has been changed"),
        (PUBLISHED, {"settings": {"jitter": 1}}, "its settings have been changed"),
        (PUBLISHED, {"furthest_cursor": 1000}, f"its furthest_cursor is {POINT}, but its events say empty"),
    ],
)
def test_it_says_what_differs_with_instants_as_dates_and_without_digests(events, row, why):
    assert compare(events[0].about, events, row).why == why


def test_only_the_first_three_differences_are_named():
    row = {f"{name}_sha256": "x" for name in ("body", "output", "probe", "answer")}
    assert compare(About.DELIVERY, FAILED, row).why == (
        "its message has been changed; its output has been changed; its probe has been changed"
    )


def test_a_gap_that_was_withdrawn_must_be_gone():
    events = story(About.GAP, ("missed", GAP), "withdrawn")
    assert compare(About.GAP, events, None) is None
    assert compare(About.GAP, events, GAP).why == "its events say that it was withdrawn"


def test_events_that_cannot_be_replayed_are_a_discrepancy_whatever_the_row_holds():
    events = [*FAILED[:2], FAILED[2]._replace(output="added")]
    odd = compare(About.DELIVERY, events, {})
    assert (odd.why, odd.expected) == ("its event `failed`, number 3, is not as written", None)
    assert compare(About.DELIVERY, events, {}, with_output=False) is None


def test_a_row_without_events_is_named_by_its_own_fields():
    why = "the history has no event of it"
    text = f"The gap k of the job pay, of {POINT}: {why}."
    assert without_events(About.GAP, "pay", "k", 1000) == (text, "gap", "pay", "k", 1000, None, False, why)


@pytest.mark.parametrize(
    ("about", "key", "name"),
    [
        (About.APP, "k", "app"),
        (About.PRUNING, "", "pruning"),
        (About.REVISION, 7, "revision 7"),
        (About.WATCH, "w_1", "watch w_1"),
    ],
)
def test_only_a_row_is_named_with_its_key(about, key, name):
    odd = found(about, None, key, 1000, "it is odd")
    assert odd[:4] == (f"The {name}, of {POINT}: it is odd.", about, None, str(key) or None)


def test_an_instant_is_an_integer_that_has_a_date_in_every_zone():
    first, last = at("0001-01-02"), at("9999-12-31")
    assert [is_instant(each) for each in (first - 1, first, last, last + 1)] == [False, True, True, False]
    assert [when(each) for each in (1000, "1000", 1000.0)] == [POINT, "1000", "1000.0"]


def test_what_an_altered_record_holds_is_cut_short_and_made_storable():
    odd = found("watch", "a\0b", "k" * 5000, 10**18, "it is\0odd")
    assert odd.text == f"The watch {odd.key} of the job a\ufffdb, of {10**18}: it is\ufffdodd."
    assert (odd.point, odd.why) == (None, "it is\ufffdodd") and len(odd.key) < 500


def test_a_revision_that_has_ended_may_have_had_its_content_pruned():
    events = story(About.REVISION, ("published", {"content_sha256": "c"}), ("removed", {"ends_at": 2000}))
    assert compare(About.REVISION, events, {"content_sha256": None}) is None
