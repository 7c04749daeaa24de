"""A short cut for the audit: nearly every delivery was claimed, called once and delivered.

Replaying the events of each would make a long audit three times slower. So for such a row the text of its
three events is worked out from the row, and compared with what is stored. Any row whose events are not
exactly that is left to be replayed, so the short cut can only ever say that a row is sound.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import sha256
from itertools import chain
from typing import Any

from pydantic_core import to_json
from sqlalchemy import ColumnElement, Text, cast, func, literal, select
from sqlalchemy.dialects.postgresql import aggregate_order_by

from stipt.ledger.db.schema.firing import deliveries
from stipt.ledger.db.schema.history import events
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history.subjects import DELIVERY

_d, _e = deliveries.c, events.c
_AT_ONCE = 2000
_NEVER_TOUCHED = (
    (_d.state == "delivered")
    & (_d.origin == "plan")
    & (_d.fence == 1)
    & (_d.attempts == 1)
    & (_d.uncovered.is_(False))
    & func.coalesce(_d.resent_at, _d.dismissed_at, _d.opened_at, _d.finish_by).is_(None)
)
_TOLD = (_d.destination, _d.revision, _d.slot, _d.runner, _d.detail, _d.exit_code, _d.body, _d.output)
_TIMES = (_d.woken_at, _d.claimed_at, _d.started_at, _d.finished_at)
_SEPARATOR = "\x1e"


def are_plain(tx: Transaction, where: Sequence[ColumnElement[bool]]) -> Iterator[str | None]:
    """For each delivery, None if it and its events are plainly in agreement, and otherwise its key."""
    line = _e.event + " " + cast(_e.at, Text) + " " + _e.facts + func.coalesce(" " + _e.output, "")
    joined = (  # SQLite goes through the index, and so by id.
        func.string_agg(line, aggregate_order_by(literal(_SEPARATOR), _e.id))
        if tx.is_postgresql
        else func.group_concat(line, _SEPARATOR)
    )
    story = select(joined).where(DELIVERY.owns).correlate(deliveries).scalar_subquery()
    query = select(_d.key, _NEVER_TOUCHED, story, *_TOLD, *_TIMES).where(*where)
    for key, untouched, stored, *row in chain.from_iterable(tx.stream(query, _AT_ONCE)):
        try:
            yield None if untouched and _is_told_by(stored, *row) else key
        except (AttributeError, TypeError, ValueError):  # A column has been given another type.
            yield key


def _is_told_by(
    stored: str,
    to: str,
    revision: int,
    slot: str,
    runner: str,
    detail: str | None,
    code: int | None,
    body: str,
    output: str | None,
    *times: int,
) -> bool:
    woken_at, claimed_at, started_at, finished_at = times
    claimed, started, delivered = stored.split(_SEPARATOR, 2)
    name, taken_at, facts = started.split(" ", 2)
    _, _, ending = delivered.partition("delivered ")
    expected = (
        f'claimed {claimed_at:d} {{"origin":"plan","destination":{_json(to)},"revision":{revision:d},'
        f'"slot":{to_json(slot).decode()},"uncovered":false,"woken_at":{woken_at:d},'
        f'"body_sha256":"{sha256(body.encode()).hexdigest()}"}}',
        "started",
        f'{{"call":1,"runner":{_json(runner)}}}',
        f'{{"call":1,"started_at":{started_at:d},"finished_at":{finished_at:d}'
        + _ending(detail, code, output),
    )
    found = (claimed, name, facts, ending.partition(" ")[2])
    return found == expected and delivered.startswith("delivered ") and int(taken_at) <= started_at


@lru_cache(maxsize=256)
def _json(value: Any) -> str:
    return to_json(value).decode()


@lru_cache(maxsize=256)
def _ending(detail: str | None, code: int | None, output: str | None) -> str:
    digest = None if output is None else sha256(output.encode()).hexdigest()
    facts = {"detail": detail, "exit_code": code, "output_sha256": digest}
    told = "".join(f',"{name}":{_json(value)}' for name, value in facts.items() if value is not None)
    return f"{told}}}" + ("" if output is None else f" {output}")
