"""The part of a proof that ties it to seals: its events, each with its path to the root of the tree."""

from base64 import b64encode
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any

from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history import reading, tree
from stipt.rules.history.events import ENTRY, About, Event, entry_of
from stipt.rules.history.merkle import consistency_path, inclusion_path, root_of
from stipt.rules.history.seals import seals_in
from stipt.rules.history.telling import facts_of
from stipt.rules.history.tiles import TILE, entries_in, leaves_of, subtrees

MOST_SEALS = 1000
"""A proof is tied to so many: half of them the first that cover it, and half the latest."""


def event_part(event: Event) -> dict[str, Any]:
    return dict(
        zip(("number", "at", "about", "event", "job", "key", "point", "facts"), event[:-1], strict=True)
    )


def with_paths(tx: Transaction, events: Sequence[Event]) -> dict[str, Any]:
    """The `events` and the `tree` of a proof, for the history as it stands."""
    whole = _WholeTree(tx)
    parts = [event_part(event) for event in events]
    for part in parts:
        if (index := whole.index_of(part["number"])) is not None:
            part.update(index=index, path=_written(inclusion_path(index, whole.size, whole.subtree)))
    covering = [*_seals(tx, whole, max((part.get("index", 0) + 1 for part in parts), default=1))]
    del covering[MOST_SEALS // 2 : -MOST_SEALS // 2]
    seals = [
        {"text": text, "path": _written(consistency_path(size, whole.size, whole.subtree))}
        for text, size in covering
    ]
    root = _written([whole.subtree(0, whole.size)])
    return {
        "events": parts,
        "tree": {"origin": whole.origin, "size": whole.size, "root": root, "seals": seals},
    }


class _WholeTree:
    """The stored tree, with the events that are not in it yet. Those are hashed in memory."""

    def __init__(self, tx: Transaction) -> None:
        stored = tree.find(tx)
        self.origin = stored.origin if stored else None
        roots = tree.roots(tx)
        if len(roots) != (stored.size if stored else 0) // TILE:
            raise tree.damaged()
        rest = bytearray(b"".join(tree.unfinished_tile(tx, stored)) if stored else b"")
        for event in reading.select_events(tx, after=stored.last_event if stored else 0):
            rest += entry_of(tx.app, event)
        full, width = len(roots), TILE * ENTRY.size
        self.size = full * TILE + len(rest) // ENTRY.size

        @cache
        def tile(number: int) -> bytes:
            at = (number - full) * width
            return tree.tile(tx, number) if at < 0 else bytes(rest[at : at + width])

        roots += (root_of(leaves_of(entries_in(tile(number)))) for number in range(full, self.size // TILE))
        self._tile, self.subtree = tile, subtrees(roots, tile)

    def index_of(self, number: int) -> int | None:
        """The place of an event among the leaves."""
        index = bisect_left(range(self.size), number, key=self._number_at)
        return index if index < self.size and self._number_at(index) == number else None

    def _number_at(self, index: int) -> int:
        at = index % TILE * ENTRY.size
        return int.from_bytes(self._tile(index // TILE)[at : at + 8])


def _seals(tx: Transaction, whole: _WholeTree, least: int) -> Iterator[tuple[str, int]]:
    """The text and the size of each seal of this tree that covers so many events."""
    for event in reading.named(tx, About.APP, "sealed"):
        text = str(facts_of(event).get("text"))
        with suppress(ValueError):
            ((checkpoint, *_),) = seals_in(text)
            if checkpoint.origin == whole.origin and least <= checkpoint.size <= whole.size:
                yield text, checkpoint.size


def _written(hashes: Iterable[bytes]) -> str:
    return b64encode(b"".join(hashes)).decode()
