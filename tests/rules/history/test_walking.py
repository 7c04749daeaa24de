import json

import pytest

from stipt.rules.history.events import Event, entry_of
from stipt.rules.history.merkle import Peaks, root_of
from stipt.rules.history.seals import Checkpoint
from stipt.rules.history.tiles import TILE, leaves_of
from stipt.rules.history.walking import Walk

SIZE = 2 * TILE + 10


def event(number, name="tested", about="app", **facts):
    return Event(number, 10_000 * number, about, name, "", "", 10_000 * number, json.dumps(facts))


EVENTS = [event(2 * n) for n in range(1, SIZE + 1)]


def entries(events):
    return [entry_of("shop", each) for each in events]


def walked(events, hashed=EVENTS, sealed=(SIZE,), pruned_before=None, spoil=lambda root: root):
    """What a walk finds, with seals of the honest history."""
    checkpoints = [Checkpoint("o", size, root_of(leaves_of(entries(EVENTS[:size])))) for size in sealed]
    walk, found, peaks = Walk("shop", checkpoints, pruned_before, events), [], Peaks()
    for at in range(0, len(hashed), TILE):
        tile = entries(hashed[at : at + TILE])
        root = root_of(leaves_of(tile))
        if len(tile) == TILE:
            peaks.add(root)
        found += walk.through_tile(spoil(root), b"".join(tile))
    found += walk.to_the_end(len(hashed), b"".join(peaks.hashes), hashed[-1].number if hashed else 0)
    return walk, [each.text for each in found]


def without(index, *others):
    return [*EVENTS[:index], *others, *EVENTS[index + 1 :]]


def test_an_honest_history_agrees_with_seals_of_any_size():
    walk, found = walked([*EVENTS, event(9000)], sealed=(0, 1, TILE, TILE + 1, 2 * TILE, SIZE - 3))
    assert (found, walk.sealed, walk.later, walk.sealed_until) == ([], SIZE - 3, 4, EVENTS[-4].at)
    assert walked([], hashed=[], sealed=[0])[1] == []


@pytest.mark.parametrize("index", [0, TILE - 1, TILE, SIZE - 1])
def test_an_event_that_is_changed_dropped_or_added_is_named(index):
    number = EVENTS[index].number
    for events, said in (
        (without(index, EVENTS[index]._replace(facts='{"a":1}')), f"number {number}, has been changed"),
        (without(index), f"number {number}, about"),
        (without(index, event(number - 1), EVENTS[index]), f"number {number - 1}, has been added"),
    ):
        (found,) = walked(events)[1]
        assert said in found


def test_a_tree_that_was_rebuilt_fails_the_first_seal_after_the_change():
    forged = without(300, event(EVENTS[300].number, "moved"))
    (found,) = walked(forged, hashed=forged, sealed=(100, 290, 310, SIZE))[1]
    assert "first 310 events" in found and "last 20 of them" in found


def test_a_history_that_was_cut_short_or_whose_tree_is_damaged_is_found():
    assert "has only 400" in walked(EVENTS[:400], hashed=EVENTS[:400])[1][0]
    assert walked(EVENTS, spoil=lambda _: bytes(32))[1] == ["The ledger's tree of hashes has been altered."]


def test_only_as_many_events_may_be_gone_as_were_pruned_and_only_old_ones():
    pruning, edge = event(9000, "deleted", "pruning", events=5), EVENTS[10].point
    walk, found = walked([*EVENTS[5:], pruning], pruned_before=edge)
    assert (found, walk.missing, walk.pruned_later) == ([], 5, 1)
    assert walked([*EVENTS[6:], pruning], pruned_before=edge)[1] == [
        "6 old events are gone, but `prune` has deleted 5."
    ]
    assert "has been dropped" in walked([*without(10)[4:], pruning], pruned_before=edge)[1][0]


def test_an_event_after_the_seal_may_be_dated_before_it_only_if_it_says_so():
    copy = EVENTS[-1]._replace(number=9000)
    assert "added to the sealed past" in walked([*EVENTS, copy])[1][0]
    walk, found = walked([*EVENTS, event(1, after_seal=True)._replace(number=9000)])
    assert (found, walk.set_back) == ([], 1)
    assert "has no date" in walked([*EVENTS, copy._replace(at="soon")])[1][0]


def test_nothing_is_imported_after_the_upgrade():
    assert "after the upgrade" in walked([*EVENTS, event(9000, "imported")])[1][0]
