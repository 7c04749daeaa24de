"""Deleting the parts of snapshots that no revision or reminder of any app uses.

Finding them reads every revision, so that is done in a read, which holds up nobody. Each batch is then
deleted under the lock on snapshots, once the rows that have been added since have been looked through too.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Column, delete, exists, select

from stipt.ledger.db.bulk import among
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.schema.firing import revisions, snapshot_parts
from stipt.ledger.db.schema.waiting import reminders
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.jobs import snapshots

_BATCH = 2000
_DIGEST = re.compile(r'"([0-9a-f]{64})"')
_p = snapshot_parts.c


class _Place(NamedTuple):
    """A place in a table whose rows name snapshots: after the row that has this number and date, if any."""

    numbers: Column[int]
    dates: Column[int]
    number: int = 0
    date: int = 0


_STARTS = (
    _Place(revisions.c.id, revisions.c.published_at),
    _Place(reminders.c.number, reminders.c.created_at),
)


def delete_unused(ledger: Ledger) -> None:
    with ledger.write() as tx:
        snapshots.lock(tx, to_delete=True)  # Whoever inserts a row from now on gets a higher number.
        seen = _ends(tx)
    with ledger.read() as tx:
        unused = set(tx.execute(select(_p.digest)).scalars())
        unused.difference_update(_used_after(tx, _STARTS))
    while unused:
        with ledger.write() as tx:
            snapshots.lock(tx, to_delete=True)
            unused.difference_update(_used_after(tx, seen))
            seen = _ends(tx)
            batch = [unused.pop() for _ in range(min(len(unused), _BATCH))]
            tx.execute(delete(snapshot_parts).where(among(_p.digest, batch)))


def _ends(tx: Transaction) -> list[_Place]:
    return [
        _Place(
            numbers,
            dates,
            *tx.execute(select(numbers, dates).order_by(numbers.desc()).limit(1)).first() or (),
        )
        for numbers, dates, *_ in _STARTS
    ]


def _used_after(tx: Transaction, places: Sequence[_Place]) -> Iterator[str]:
    """The digests of the manifests that the rows after these places name, and of what those name."""
    for numbers, dates, number, date in places:
        # If another prune has deleted that row, SQLite may have given lower numbers to new ones.
        is_there = tx.execute(select(exists().where(numbers == number, dates == date))).scalar()
        named = select(numbers.table.c.fingerprint).where(numbers > (number if is_there else 0))
        query = select(_p.digest, _p.content).where(_p.digest.in_(named))
        for manifests in tx.stream(query, _BATCH):
            for fingerprint, manifest in manifests:
                yield fingerprint
                yield from _DIGEST.findall(manifest)
