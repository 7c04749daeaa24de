"""Hashing events into the app's tree, some at a time and never in a firing's transaction.

The leaves are the events in the order of their ids. On PostgreSQL a lower id may be committed after a higher
one, so events are hashed only up to a horizon, which is fixed at a moment when no other write is under way.
"""

import secrets
import time
from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import delete, insert, select, update

from stipt.errors import LedgerUnavailable, StiptError
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.faults import sqlstate
from stipt.ledger.db.schema.history import events, tiles, trees
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history import reading
from stipt.rules.history.events import ENTRY, entry_of
from stipt.rules.history.merkle import Peaks, root_of
from stipt.rules.history.seals import Checkpoint, origin_for
from stipt.rules.history.tiles import TILE, entries_in, leaves_of
from stipt.timeline.instants import Instant

HASHED_AT_ONCE = 8 * TILE
_TRIES_FOR_A_HORIZON = 20
_LOCK_TIMED_OUT = "55P03"
_HASH = 32

_e, _t = events.c, trees.c


class Tree(NamedTuple):
    """An app's tree as it stands. The table says what the fields mean."""

    origin: str
    horizon: int
    closed_until: Instant
    last_event: int
    size: int
    peaks: bytes
    sealed_at: Instant | None

    @property
    def is_at_horizon(self) -> bool:
        return self.last_event >= self.horizon

    def full_tiles(self) -> Peaks:
        return Peaks(
            self.size // TILE, (self.peaks[at : at + _HASH] for at in range(0, len(self.peaks), _HASH))
        )


def find(tx: Transaction, *, lock: bool = False) -> Tree | None:
    query = select(*(_t[name] for name in Tree._fields)).where(_t.app == tx.app)
    row = tx.execute(query.with_for_update() if lock else query).first()
    return Tree(*row) if row else None


def fix_horizon(ledger: Ledger) -> None:
    """Let every event that has been committed so far into the tree.

    It gives way to other writes and tries again, so that a slow one does not make all the rest wait.
    """
    for tries_left in reversed(range(_TRIES_FOR_A_HORIZON)):
        try:
            with ledger.write(alone=True) as tx:
                _fix_horizon(tx)
            return
        except LedgerUnavailable as error:
            if not tries_left or sqlstate(error.__cause__) != _LOCK_TIMED_OUT:
                raise
        time.sleep(0.25)


def _fix_horizon(tx: Transaction) -> None:
    if (tree := find(tx)) is None:
        tree = Tree(origin_for(tx.app, secrets.token_bytes(8)), 0, 0, 0, 0, b"", None)
        tx.execute(insert(trees), app=tx.app, **tree._asdict())
    newer = select(_e.id, _e.at).where(reading.of_app(tx), _e.id > tree.horizon)
    if last := tx.execute(newer.order_by(_e.id.desc()).limit(1)).first():
        _save(tx, horizon=last.id, closed_until=max(tree.closed_until, last.at))


def hash_some(ledger: Ledger) -> bool:
    """Take more events into the tree. Gives whether any are left before the horizon."""
    with ledger.read() as tx:
        if (tree := find(tx)) is None or tree.is_at_horizon:
            return False
        entries = unfinished_tile(tx, tree)
        new = [*reading.in_order(tx, _e.id > tree.last_event, _e.id <= tree.horizon, limit=HASHED_AT_ONCE)]
    entries += [entry_of(ledger.app, event) for event in new]
    peaks, first, rows = tree.full_tiles(), tree.size // TILE, []
    for number, at in enumerate(range(0, len(entries), TILE), first):
        tile = entries[at : at + TILE]
        root = root_of(leaves_of(tile)) if len(tile) == TILE else None
        rows.append({"app": ledger.app, "number": number, "root": root, "entries": b"".join(tile)})
        if root:
            peaks.add(root)
    more = len(new) == HASHED_AT_ONCE
    with ledger.write() as tx:
        if (now := find(tx, lock=True)) is None or now.last_event != tree.last_event:
            return True  # Another process is at it too.
        tx.execute(delete(tiles).where(tiles.c.app == tx.app, tiles.c.number >= first))
        tx.execute_many(insert(tiles), rows)
        last_event = new[-1].number if more else tree.horizon
        _save(tx, last_event=last_event, size=tree.size + len(new), peaks=b"".join(peaks.hashes))
    return last_event < now.horizon


def catch_up(ledger: Ledger) -> None:
    """Take every event that has been committed so far into the tree."""
    fix_horizon(ledger)
    while hash_some(ledger):
        pass


def checkpoint(tx: Transaction, tree: Tree) -> Checkpoint:
    return Checkpoint(tree.origin, tree.size, tree.full_tiles().root(leaves_of(unfinished_tile(tx, tree))))


def mark_sealed(tx: Transaction) -> None:
    _save(tx, sealed_at=tx.now)


def tile(tx: Transaction, number: int) -> bytes:
    query = select(tiles.c.entries).where(tiles.c.app == tx.app, tiles.c.number == number)
    return _octets(tx.execute(query).scalar())


def roots(tx: Transaction) -> list[bytes]:
    """The roots of the full tiles."""
    query = select(tiles.c.root).where(tiles.c.app == tx.app, tiles.c.root.is_not(None))
    return [_octets(root) for root in tx.execute(query.order_by(tiles.c.number)).scalars()]


def all_tiles(tx: Transaction) -> Iterator[tuple[bytes, bytes]]:
    """The root and the entries of each tile, in order."""
    query = select(tiles.c.root, tiles.c.entries).where(tiles.c.app == tx.app).order_by(tiles.c.number)
    return ((_octets(root), _octets(entries)) for batch in tx.stream(query, 64) for root, entries in batch)


def damaged() -> StiptError:
    return StiptError(
        "the tree of hashes in the ledger has been altered",
        "`stipt audit` with --seal and --verifier-key finds what else has",
    )


def unfinished_tile(tx: Transaction, tree: Tree) -> list[bytes]:
    content = tile(tx, tree.size // TILE)
    peaks = (tree.size // TILE).bit_count()
    if len(content) != tree.size % TILE * ENTRY.size or len(tree.peaks) != peaks * _HASH:
        raise damaged()
    return entries_in(content)


def _octets(stored: object) -> bytes:
    return stored if isinstance(stored, bytes) else b""


def _save(tx: Transaction, **values: object) -> None:
    tx.execute(update(trees).where(_t.app == tx.app).values(values))
