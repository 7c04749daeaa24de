"""The one writer of deliveries. Each change goes by the table of states, and appends its event."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Update, bindparam, func, update

from stipt.ledger.db import bulk
from stipt.ledger.db.bulk import among, among_bound
from stipt.ledger.db.schema.base import constant
from stipt.ledger.db.schema.firing import TROUBLED, deliveries
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history import reading
from stipt.ledger.history.subjects import DELIVERY
from stipt.ledger.history.writing import Happened, append
from stipt.rules.deliveries.delivery import NOTICE_LIFETIME, Origin, Outcome, Sending, Settlement
from stipt.rules.deliveries.states import TRANSITIONS, Change, State, after, allows
from stipt.rules.history.events import About, digest
from stipt.rules.history.replay import OUTCOMES, TIME_UP
from stipt.rules.history.telling import facts_of
from stipt.timeline.durations import Duration
from stipt.timeline.instants import Instant

_d = deliveries.c
_CLAIMS = {Origin.MANUAL: "triggered", Origin.BACKFILL: "backfilled"}


class Lane(NamedTuple):
    """One job's deliveries to one destination."""

    job: str
    destination: str


class Finished(NamedTuple):
    """A call that is over."""

    sending: Sending
    outcome: Outcome
    started_at: Instant | None
    finished_at: Instant
    reads_report: bool = False
    tells_of_health: bool = True
    """False where the outcome is the runner's own doing."""


@cache
def changing(change: Change) -> Update:
    """An UPDATE that makes this change. It leaves alone every row whose state does not allow it."""
    sources = [state for state in State if allows(state, change)]
    (target,) = {after(state, change) for state in sources}
    allowed = _d.state.in_(map(constant, sources)) if sources[1:] else _d.state == constant(sources[0])
    return update(deliveries).where(allowed).values(state=target)


_START = (
    changing(Change.TAKEN)
    .where(among_bound(_d.id, "ids"))
    .values(fence=_d.fence + 1, attempts=_d.attempts + 1, calls=_d.calls + 1)
    .values(started_at=func.coalesce(_d.started_at, bindparam("now")), finished_at=None)
    .values(called_at=bindparam("now"))
    .values(expires_at=_d.start_by + func.coalesce(_d.timeout, bindparam("usual_timeout")))
)
_OUTCOME = {
    "started_at": func.coalesce(bindparam("first_started_at", type_=_d.started_at.type), _d.started_at),
    "due_at": func.coalesce(bindparam("again_at", type_=_d.due_at.type), _d.due_at),
    "expires_at": func.coalesce(bindparam("again_by", type_=_d.expires_at.type), _d.expires_at),
}
_SETTLE = {
    change: changing(change).where(_d.id == bindparam("of_id")).values(_OUTCOME)
    for change in TRANSITIONS[State.SENDING]
}


def add(tx: Transaction, rows: Sequence[Mapping[str, Any]]) -> set[str]:
    """Insert, as pending, those whose key and slot are free, and give their keys."""
    shared = {"app": tx.app, "state": State.PENDING, "claimed_at": tx.now}
    new = bulk.insert_new(tx, _d.key, [{**row, **shared} for row in rows]) if rows else set()
    inserted = {row["key"]: row for row in reversed(rows) if row["key"] in new}
    append(tx, About.DELIVERY, map(_claimed, reversed(inserted.values())))
    return new


def start(tx: Transaction, runner: str, calls: Sequence[tuple[Sending, Duration]]) -> None:
    """Put locked deliveries under a runner's lease. Each comes with its destination's time-out."""
    alike = defaultdict(list)
    for sending, usual in calls:
        alike[sending.idempotent, usual].append(sending.id)
    for (idempotent, usual), ids in alike.items():
        tx.execute(_START, ids=ids, now=tx.now, usual_timeout=usual, runner=runner, idempotent=idempotent)
    started = (
        Happened("started", each.job, each.key, each.scheduled_at, {"call": each.fence, "runner": runner})
        for each, _ in calls
    )
    append(tx, About.DELIVERY, started)


def end_calls(tx: Transaction, ended: Sequence[tuple[Finished, Settlement]]) -> None:
    """Write what came of calls whose deliveries are locked, and still under the same fence."""
    rows = defaultdict(list)
    for (sending, outcome, started_at, finished_at, *_), settlement in ended:
        rows[settlement.change].append(
            {
                "of_id": sending.id,
                "attempts": settlement.attempts,
                "again_at": settlement.again_at,
                "again_by": settlement.again_by,
                "first_started_at": started_at if sending.fence == 1 else None,
                "finished_at": finished_at if settlement.again_at is None else None,
                "detail": outcome.detail,
                "output": outcome.output,
                "exit_code": outcome.exit_code,
            }
        )
    for change, alike in rows.items():
        tx.execute_many(_SETTLE[change], alike)
    outcomes = (_of_call(OUTCOMES[call.outcome.result], call, again_at=it.again_at) for call, it in ended)
    append(tx, About.DELIVERY, outcomes)


def keep_late_outcomes(tx: Transaction, calls: Sequence[Finished]) -> None:
    """Keep the word of a runner that was taken over during its calls. It changes no state.

    A runner that did not hear of its commit gives the same word again, and that is kept once.
    """
    stories = reading.of_rows(tx, DELIVERY, [call.sending.key for call in calls])

    def is_news(call: Finished) -> bool:
        told = (facts_of(event) for event in stories[call.sending.key])
        own = (call.sending.fence, call.finished_at)
        return not any(
            (each.get("call"), each.get("finished_at")) == own and "started_at" in each for each in told
        )

    late = (
        _of_call("late_outcome", call, outcome=OUTCOMES[call.outcome.result])
        for call in calls
        if is_news(call)
    )
    append(tx, About.DELIVERY, late)


def skip(tx: Transaction, which: ColumnElement[bool], why: str) -> set[Lane]:
    """Skip those that are pending, and give their lanes."""
    statement = changing(Change.PASSED_OVER).values(queued=False, finished_at=tx.now, detail=why)
    return set(_write(tx, statement.where(which), "skipped", detail=why))


def run_out(tx: Transaction, change: Change, ids: Collection[int]) -> None:
    """End pending deliveries whose time is up."""
    statement = changing(change).where(among(_d.id, ids)).values(queued=False, finished_at=tx.now)
    _write(tx, statement, TIME_UP[change])


def resend(tx: Transaction, keys: Collection[str]) -> None:
    """Make those that have ended pending again. A job's queues in its lane."""
    again = changing(Change.RESENT).values(
        queued=_d.job.is_not(None),
        calls=0,
        called_at=None,
        due_at=tx.now,
        resent_at=tx.now,
        start_by=tx.now + NOTICE_LIFETIME,
        expires_at=tx.now + NOTICE_LIFETIME,
        finished_at=None,
        dismissed_at=None,
    )
    _write(tx, again.where(among(_d.key, keys)), "resent")


def dismiss(tx: Transaction, which: ColumnElement[bool]) -> int:
    """Dismiss those that went wrong, and give their number."""
    return len(_write(tx, update(deliveries).where(TROUBLED, which).values(dismissed_at=tx.now), "dismissed"))


def making_due(which: ColumnElement[bool]) -> Update:
    """An UPDATE of `due_at`. When a pending delivery's turn comes is no event."""
    return update(deliveries).where(which).values(due_at=bindparam("due"))


def leaving_the_queue(which: ColumnElement[bool]) -> Update:
    """An UPDATE that gives a queued delivery its turn, which is no event either."""
    return update(deliveries).where(which).values(queued=False)


def _write(tx: Transaction, statement: Update, event: str, **facts: object) -> list[Lane]:
    rows = sorted(tx.execute(statement.returning(_d.id, _d.job, _d.key, _d.scheduled_at, _d.destination)))
    append(tx, About.DELIVERY, (Happened(event, job, key, point, facts) for _, job, key, point, _ in rows))
    return [Lane(row.job, row.destination) for row in rows]


def _claimed(row: Mapping[str, Any]) -> Happened:
    facts = {
        name: row.get(name) for name in ("origin", "destination", "revision", "slot", "uncovered", "woken_at")
    }
    facts["body_sha256"] = digest(row["body"])
    return Happened(
        _CLAIMS.get(row["origin"], "claimed"), row.get("job"), row["key"], row["scheduled_at"], facts
    )


def _of_call(event: str, call: Finished, **more: object) -> Happened:
    sending, outcome, started_at, finished_at, *_ = call
    facts = {
        "call": sending.fence,
        "started_at": started_at,
        "finished_at": finished_at,
        "detail": outcome.detail,
        "exit_code": outcome.exit_code,
        "output_sha256": digest(outcome.output),
        **more,
    }
    return Happened(event, sending.job, sending.key, sending.scheduled_at, facts, outcome.output)
