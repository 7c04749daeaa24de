"""The latest output of the calls under way, in pieces, so that any process can follow it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import bindparam, delete, exists, select

from stipt.ledger.db.bulk import among
from stipt.ledger.db.schema.base import output
from stipt.ledger.db.schema.firing import SENDING, deliveries
from stipt.ledger.db.transaction import Transaction
from stipt.timeline.durations import MINUTE

KEPT_PIECES = 30
KEPT_AFTER_THE_END = MINUTE
_SHOWN = 8 * 1024
_o = output.c
_OLD = delete(output).where(
    _o.key == bindparam("key"), _o.call == bindparam("call"), _o.piece <= bindparam("up_to")
)


class Piece(NamedTuple):
    key: str
    call: int
    piece: int
    """Its place among those of its call, from 1."""
    text: str


def add(tx: Transaction, pieces: Sequence[Piece]) -> None:
    tx.execute_many(tx.insert_new(output), [{"app": tx.app, "at": tx.now, **it._asdict()} for it in pieces])
    old = [{"key": it.key, "call": it.call, "up_to": it.piece - KEPT_PIECES} for it in pieces]
    tx.execute_many(_OLD, [each for each, it in zip(old, pieces, strict=True) if it.piece > KEPT_PIECES])


def so_far(tx: Transaction, keys: Collection[str]) -> dict[tuple[str, int], str]:
    """The end of what the calls of these deliveries have printed until now, by key and call."""
    query = select(_o.key, _o.call, _o.text).where(among(_o.key, keys)).order_by(_o.key, _o.call, _o.piece)
    texts: dict[tuple[str, int], str] = {}
    for key, call, text in tx.execute(query) if keys else ():
        texts[key, call] = (texts.get((key, call), "") + text)[-_SHOWN:]
    return texts


def after(tx: Transaction, key: str, call: int, piece: int) -> list[Piece]:
    query = select(*(_o[name] for name in Piece._fields)).where(
        _o.key == key, _o.call == call, _o.piece > piece
    )
    return [Piece(*row) for row in tx.execute(query.order_by(_o.piece))]


def forget_ended(tx: Transaction) -> None:
    """Delete what is left of the calls that are over, once whoever follows them has had time to read it."""
    d = deliveries.c
    running = exists().where(d.key == _o.key, d.fence == _o.call, SENDING)
    ended = exists().where(d.key == _o.key, d.finished_at > tx.now - KEPT_AFTER_THE_END)
    tx.execute(delete(output).where(_o.app == tx.app, _o.at < tx.now - KEPT_AFTER_THE_END, ~running, ~ended))
