import json

import pytest

from stipt.rules.history.discrepancies import Discrepancy, when
from stipt.rules.history.events import ENTRY, Event, entry_of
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


def checkpoint(size, events=EVENTS):
    return Checkpoint("o", size, root_of(leaves_of(entries(events[:size]))))


def walked(events, hashed=EVENTS, sealed=(SIZE,), pruned_before=None, spoil=lambda *tiles: tiles, last=None):
    """A walk and what it finds. A size in `sealed` stands for a seal of the honest history.

    `spoil` changes the stored tiles, and `last` is the ledger's word on the last event in the tree.
    """
    checkpoints = [checkpoint(each) if isinstance(each, int) else each for each in sealed]
    walk, tiles, peaks = Walk("shop", checkpoints, pruned_before, events), [], Peaks()
    for at in range(0, len(hashed), TILE):
        tile = entries(hashed[at : at + TILE])
        tiles.append((root := root_of(leaves_of(tile)), b"".join(tile)))
        if len(tile) == TILE:
            peaks.add(root)
    found = [each for tile in spoil(*tiles) for each in walk.through_tile(*tile)]
    if last is None:
        last = hashed[-1].number if hashed else 0
    return walk, [*found, *walk.to_the_end(len(hashed), b"".join(peaks.hashes), last)]


def without(index, *others):
    return [*EVENTS[:index], *others, *EVENTS[index + 1 :]]


def whys(*args, **how):
    return [each.why for each in walked(*args, **how)[1]]


def rebuilt(size, among):
    text = f"The first {size} events do not have the root that was sealed. The tree has been rebuilt around"
    return Discrepancy(f"{text} a change that lies among the last {among} of them.", "app")


def test_an_honest_history_agrees_with_seals_of_any_size():
    walk, found = walked([*EVENTS, event(9000)], sealed=(0, 1, TILE, TILE + 1, 2 * TILE, SIZE - 3))
    assert (found, walk.sealed, walk.later, walk.sealed_until) == ([], SIZE - 3, 4, EVENTS[-4].at)
    longer = [event(n) for n in range(1, 3 * TILE + 1)]
    assert walked(longer, hashed=longer, sealed=[checkpoint(3 * TILE, longer)])[1] == []


def test_a_seal_of_no_events_holds_whatever_comes_after_it():
    walk, found = walked([event(1)], hashed=[], sealed=[0])
    assert (found, walk.later, walk.sealed_until) == ([], 1, None)


@pytest.mark.parametrize("index", [0, TILE - 1, TILE, SIZE - 1])
def test_an_event_that_is_changed_dropped_or_added_is_named(index):
    number, point = EVENTS[index].number, EVENTS[index].point
    changed = without(index, EVENTS[index]._replace(facts='{"a":1}'))
    assert whys(changed) == [f"its event `tested`, number {number}, has been changed"]
    added = without(index, event(number - 1), EVENTS[index])
    assert whys(added) == [f"its event `tested`, number {number - 1}, has been added among older ones"]
    dropped = f"The event number {number}, about {when(point)}, has been dropped."
    assert walked(without(index))[1] == [Discrepancy(dropped, point=point)]


def test_an_odd_event_names_its_row():
    (found,) = walked(without(0, EVENTS[0]._replace(about="gap", job="pay", key="k")))[1]
    assert found[1:5] == ("gap", "pay", "k", EVENTS[0].point)


def test_an_event_outside_the_tree_must_be_newer_than_its_last_by_the_tiles_and_by_the_ledger_s_word():
    added = "its event `tested`, number {}, has been added among older ones"
    assert whys([*EVENTS, event(9000), event(9001)], last=9000) == [added.format(9000)]
    assert whys([*EVENTS, EVENTS[-1]], last=0) == [added.format(EVENTS[-1].number)]


@pytest.mark.parametrize(
    ("sealed", "found"), [((100, 290, 310, SIZE - 1, SIZE), rebuilt(310, 20)), ((310,), rebuilt(310, 310))]
)
def test_a_tree_that_was_rebuilt_fails_the_first_seal_after_the_change(sealed, found):
    forged = without(300, event(EVENTS[300].number, "moved"))
    assert walked(forged, hashed=forged, sealed=sealed)[1] == [found]


def test_a_history_that_was_cut_short_is_found():
    text = "A seal covers 522 events, but the ledger's tree has only 400. The rest have been dropped,"
    assert walked(EVENTS[:400], hashed=EVENTS[:400])[1] == [
        Discrepancy(f"{text} or this is an older copy.", "app")
    ]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda first, *others: [(bytes(32), first[1]), *others],
        lambda first, *others: [(first[0], first[1] + b"!"), *others],
        lambda first, *others: [(first[0], first[1] + bytes(ENTRY.size - 1)), *others],
        lambda *tiles: [*tiles, (bytes(32), b"")],
        lambda *tiles: tiles[:-1],
    ],
    ids=["a wrong root", "a stray byte", "most of an entry", "a tile after the last", "a tile too few"],
)
def test_a_tree_that_is_damaged_is_found(spoil):
    found = walked(EVENTS, sealed=[1], spoil=spoil, last=0)[1]
    assert found == [Discrepancy("The ledger's tree of hashes has been altered.", "app")]


def test_only_as_many_events_may_be_gone_as_were_pruned_and_only_old_ones():
    told = [{"events": 2}, {}, {"events": "many"}, {"events": 3}]
    prunings = [event(9000 + n, "deleted", "pruning", **facts) for n, facts in enumerate(told)]
    edge = EVENTS[10].point
    walk, found = walked([*EVENTS[5:], *prunings], pruned_before=edge)
    assert (found, walk.missing, walk.pruned_later) == ([], 5, 4)
    assert walked([*EVENTS[6:], *prunings], pruned_before=edge)[1] == [
        Discrepancy("6 old events are gone, but `prune` has deleted 5.", "pruning")
    ]
    (dropped,) = walked([*without(10)[5:], *prunings], pruned_before=edge)[1]
    assert dropped.point == edge


def test_an_event_after_the_seal_may_be_dated_before_it_only_if_it_says_so():
    copy = EVENTS[-1]._replace(number=9000)
    assert whys([*EVENTS, copy]) == ["its event `tested`, number 9000, has been added to the sealed past"]
    assert whys([*EVENTS, copy._replace(at="soon")]) == ["its event `tested`, number 9000, has no date"]


def test_the_clock_counts_as_set_back_for_each_such_event_that_is_over_a_second_early():
    early = [
        event(9000 + ms, after_seal=True)._replace(at=EVENTS[-1].at - ms) for ms in (0, 1000, 1001, 5000)
    ]
    walk, found = walked([*EVENTS, *early])
    assert (found, walk.set_back) == ([], 2)


def test_a_seal_whose_last_event_has_no_date_has_none_either():
    assert walked(without(SIZE - 1, EVENTS[-1]._replace(at="soon")))[0].sealed_until is None


def test_nothing_is_imported_after_the_upgrade():
    events = [event(1, "imported"), event(2, "imported"), event(3, "upgraded"), event(4, "imported")]
    assert whys(events, hashed=[], sealed=[0]) == [
        "its event `imported`, number 4, has been added after the upgrade"
    ]


def test_a_history_with_no_events_agrees_with_a_seal_of_none():
    assert walked([], hashed=[], sealed=[0])[1] == []
