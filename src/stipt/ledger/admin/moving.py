"""Moving a whole ledger, with all of its apps, to another database.

The source stops taking writes, and the copy takes none until it has been checked and the source has named
it as its successor. So whenever this is interrupted at most one of them is live, and it can be run again.
"""

import hashlib
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from sqlalchemy import Row, Table, delete, func, insert, inspect, select, text, update
from sqlalchemy.exc import DBAPIError

from stipt.errors import Conflict, LedgerUnavailable, StiptError
from stipt.ledger import apps, runners
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.engines import make_engine
from stipt.ledger.db.faults import first_line
from stipt.ledger.db.schema import base, firing, metadata
from stipt.ledger.db.schema.history import trees
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history.writing import note
from stipt.rules.history.events import Act

PATIENCE_SECONDS = 30
"""For the calls under way, whose results could not be recorded in a retired ledger."""

_OWN = (base.ledger, base.runners, base.wakeup_counts)
_COPIED = [table for table in metadata.sorted_tables if table not in _OWN]
_BATCH = 2000


def move(source: Ledger, target: Ledger, act: Act) -> dict[str, int]:
    """Copy a ledger, check the copy, and retire the source.

    Gives the number of rows in each table of the copy.
    """
    old = _identity(source)
    if _is_made(target):
        _check_target(old, target)
    elif old.successor:
        raise Conflict(f"the ledger {source.name} cannot be moved again: {old.why_retired}")
    if old.successor is None:
        _stop_writes(source, target)
        try:
            _copy(source, old.id, target)
        except StiptError:
            with suppress(StiptError):
                _mark(source, base.ledger.c.successor.is_(None), why_retired=None)
            raise
        successor, moved = _identity(target).id, f"it was moved to {target.name}"
        if not _mark(source, base.ledger.c.successor.is_(None), successor=successor, why_retired=moved):
            raise Conflict(f"the ledger {source.name} was moved elsewhere in the meantime")
    _put_in_use(source, target, act)
    with target.read() as tx:
        return {
            table.name: tx.execute(select(func.count()).select_from(table)).scalar_one() for table in _COPIED
        }


_FILLING = "it is the unfinished copy of another ledger. Run `stipt move` again"


def _identity(ledger: Ledger) -> Row[Any]:
    with ledger.read() as tx:
        return tx.execute(select(base.ledger)).one()


def _is_made(target: Ledger) -> bool:
    """Whether the target already holds a ledger.

    Opening it would make a second live ledger, so this only looks for its table.
    """
    engine = make_engine(target.url)
    try:
        return inspect(engine).has_table(base.ledger.name)
    except DBAPIError as error:
        raise LedgerUnavailable(f"cannot use the ledger {target.name}: {first_line(error.orig)}") from error
    finally:
        engine.dispose()


def _check_target(old: Row[Any], target: Ledger) -> None:
    new = _identity(target)
    if new.id == old.id:
        raise Conflict(f"{target.name} is this same ledger, or a copy of its file")
    if old.successor not in (None, new.id):
        raise Conflict(f"this ledger cannot be moved again: {old.why_retired}")
    if old.successor is None:
        with target.read() as tx:
            _require_empty(tx, old.id, target)


def _require_empty(tx: Transaction, source_id: str, target: Ledger) -> None:
    new = tx.execute(select(base.ledger)).one()
    if (new.predecessor, new.why_retired) == (source_id, _FILLING):
        return
    if new.why_retired or any(tx.execute(select(table).limit(1)).first() for table in _COPIED):
        raise Conflict(f"the ledger {target.name} is not empty", "move to a new file or an empty database")


def _mark(ledger: Ledger, where: Any, **values: str | None) -> bool:
    with ledger.write(even_if_retired=True) as tx:
        return bool(tx.execute(update(base.ledger).where(where).values(values)).rowcount)


def _put_in_use(source: Ledger, target: Ledger, act: Act) -> None:
    """Let the copy take writes, of which the first is the move, in the history of each app."""
    with target.write(even_if_retired=True) as tx:
        if tx.execute(
            update(base.ledger).where(base.ledger.c.why_retired == _FILLING).values(why_retired=None)
        ).rowcount:
            closed_until = dict(tx.execute(select(trees.c.app, trees.c.closed_until)).all())
            for app in sorted({tx.app, *apps.names(tx), *closed_until}):
                its = Transaction(tx.connection, app, tx.now, act)
                its.closed_until = closed_until.get(app)
                note(its, "moved", source=source.name, target=target.name)


def _exclude_writers(tx: Transaction) -> None:
    """Keep every other writer out until this transaction ends.

    Every transaction reads this table first, so the lock waits for those that have begun.
    """
    if tx.is_postgresql:
        tx.execute(text(f"LOCK TABLE {base.ledger.name} IN ACCESS EXCLUSIVE MODE"))


def _stop_writes(source: Ledger, target: Ledger) -> None:
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while True:
        with source.write(even_if_retired=True) as tx:
            _exclude_writers(tx)
            sending = (
                firing.ACTIVE & firing.SENDING & firing.deliveries.c.runner.in_(runners.live_anywhere(tx))
            )
            if not tx.execute(select(firing.deliveries.c.id).where(sending).limit(1)).first():
                why = f"it is being moved to {target.name}. If that was interrupted, run `stipt move` again"
                tx.execute(
                    update(base.ledger).where(base.ledger.c.successor.is_(None)).values(why_retired=why)
                )
                return
        if time.monotonic() > give_up_at:
            raise Conflict("a runner has calls under way, and nothing was moved", "stop the runners first")
        time.sleep(0.05)


def _copy(source: Ledger, source_id: str, target: Ledger) -> None:
    with target.write(even_if_retired=True) as tx:
        _exclude_writers(tx)
        _require_empty(tx, source_id, target)
        tx.execute(update(base.ledger).values(predecessor=source_id, why_retired=_FILLING))
    for table in _COPIED:
        with target.write(even_if_retired=True) as tx:
            tx.execute(delete(table))
        with source.read() as reading:
            for rows in _batches(reading, table):
                with target.write(even_if_retired=True) as tx:
                    tx.execute_many(insert(table), [row._asdict() for row in rows])
        if not target.is_sqlite and (serial := table.autoincrement_column) is not None:
            with target.write(even_if_retired=True) as tx:
                sequence = func.pg_get_serial_sequence(table.name, serial.name)
                tx.execute(select(func.setval(sequence, func.coalesce(func.max(serial), 0) + 1, False)))
        if _checksum(source, table) != _checksum(target, table):
            raise StiptError(f"the copy of {table.name} differs from the source, which stays live")


def _batches(tx: Transaction, table: Table) -> Iterable[Sequence[Row[Any]]]:
    return tx.stream(select(table), _BATCH)


def _checksum(ledger: Ledger, table: Table) -> int:
    """A digest of a table's rows in any order, since the two databases sort text differently."""
    with ledger.read() as tx:
        rows = (row for batch in _batches(tx, table) for row in batch)
        return sum(
            int.from_bytes(hashlib.blake2b(ascii(tuple(row)).encode(), digest_size=16).digest())
            for row in rows
        )
