"""How long each kind of work has taken, and whose word that is."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, insert, select, true

from stipt.ledger.db.bulk import among
from stipt.ledger.db.schema.waiting import measurements
from stipt.ledger.db.transaction import Transaction
from stipt.rules.estimate import HISTORY, Measurement
from stipt.timeline.instants import Instant

_m = measurements.c


class Measured(NamedTuple):
    kind: str
    measurement: Measurement
    watch: str | None = None
    requester: str | None = None
    """The remote caller whose watch it was. None: the operator."""


def record(tx: Transaction, measured: Sequence[Measured]) -> None:
    """Store measurements. One from a watch replaces that watch's earlier one."""
    if ids := [each.watch for each in measured if each.watch]:
        tx.execute(delete(measurements).where(among(_m.watch, ids)))
    rows = [
        {"app": tx.app, "at": tx.now, "kind": kind, "watch": watch, "requester": requester, **took._asdict()}
        for kind, took, watch, requester in measured
    ]
    tx.execute_many(insert(measurements), rows)


def history(tx: Transaction, kind: str, requester: str | None = None) -> list[tuple[Instant, Measurement]]:
    """Those that count for a remote requester or for the operator, oldest first, with when they were made.

    These are its own and the operator's. Other requesters' count only where there are none of those.
    """
    trusted = _newest(tx, kind, _m.requester.is_(None))
    if requester is not None:
        trusted += _newest(tx, kind, _m.requester == requester)
    found = sorted(trusted or _newest(tx, kind, true()))[-HISTORY:]
    return [(at, measurement) for _, at, measurement in found]


def _newest(tx: Transaction, kind: str, whose: ColumnElement[bool]) -> list[tuple[int, Instant, Measurement]]:
    query = select(_m.number, _m.at, _m.took, _m.finished, _m.size).order_by(_m.number.desc()).limit(HISTORY)
    rows = tx.execute(query.where(_m.app == tx.app, _m.kind == kind, whose))
    return [(number, at, Measurement(*rest)) for number, at, *rest in rows]
