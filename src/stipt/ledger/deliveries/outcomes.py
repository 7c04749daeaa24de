"""From sending to what came of it, and the fate of deliveries that time or their runner has left behind."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import partial

from sqlalchemy import ColumnElement, select

from stipt.ledger import runners
from stipt.ledger.db import isolation
from stipt.ledger.db.bulk import among_bound
from stipt.ledger.db.schema.firing import ACTIVE, PENDING, SENDING, deliveries, of_app_unindexed
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import aftermath, alerts, changes, health, lanes, news, notices, output, store
from stipt.ledger.deliveries.changes import Finished, Lane
from stipt.ledger.deliveries.recovery import Counted, count_calls
from stipt.rules.deliveries import alerts as alerting
from stipt.rules.deliveries.delivery import (
    CLOCK_WAS_WRONG,
    OUTSIDE,
    Origin,
    Outcome,
    Result,
    Settlement,
    after_a_kill,
    run_out,
    settle,
)
from stipt.rules.deliveries.health import holding_back
from stipt.rules.deliveries.states import WENT_WRONG, DeliveryState, after
from stipt.timeline.instants import Instant

_d = deliveries.c
_MOST_EXPIRED_AT_ONCE = 5000
_HELD = (
    select(_d.id, _d.key, _d.fence, _d.state, _d.called_at, _d.killed_by)
    .where(among_bound(_d.id, "ids"))
    .order_by(_d.id)
    .with_for_update()
)
_LOCK_AND_HELD = _HELD.where(lanes.AFTER_LOCKING)


HeldUp = Callable[[str, Instant], Sequence[str]]
"""Gives the jobs that wait in vain now that a job's point has gone wrong."""


def nothing(_job: str, _point: Instant) -> Sequence[str]:
    return ()


def record(tx: Transaction, calls: Sequence[Finished], held_up: HeldUp = nothing) -> dict[int, DeliveryState]:
    """Write each outcome, and return the new states. One whose fence has been passed changes no state."""
    ids, jobs = [call.sending.id for call in calls], {call.sending.job for call in calls if call.sending.job}
    found = tx.execute(_LOCK_AND_HELD if tx.is_postgresql else _HELD, ids=ids, app=tx.app, names=list(jobs))
    rows = {key: rest for _, key, *rest in found.all()}
    held, late = [], []
    for call in (each for each in calls if each.sending.key in rows):
        fence, state, taken_at, killed_by = rows[call.sending.key]
        if (fence, state) == (call.sending.fence, DeliveryState.SENDING):
            if killed_by:
                sending, outcome = after_a_kill(call.sending, call.outcome, killed_by)
                call = call._replace(sending=sending, outcome=outcome, tells_of_health=False)
            set_back = call.started_at is not None and call.started_at < taken_at
            held.append(call._replace(started_at=taken_at) if set_back else call)
        elif call.started_at is not None:
            late.append(call)
    isolation.write_each(tx, late, partial(_keep_late, tx), lambda *_: ())
    return dict(isolation.write_each(tx, held, partial(_record, tx, held_up), partial(_record_bare, tx)))


def _keep_late(tx: Transaction, calls: Sequence[Finished]) -> Sequence[Finished]:
    changes.keep_late_outcomes(tx, calls)
    return calls


def _record_bare(tx: Transaction, call: Finished, fault: Exception) -> Iterable[tuple[int, DeliveryState]]:
    """Keep whether the call was accepted, which is what matters, without all that came with it."""
    sending, why = call.sending, isolation.name_of(fault)
    if sending.origin is not Origin.ALERT:
        alerts.raise_alert(tx, alerting.unrecorded(f"Delivery {sending.key}", sending.job, why))
    bare = Outcome(call.outcome.result, f"its details could not be recorded: {why}")
    return _record(tx, nothing, [call._replace(outcome=bare)])


def _record(
    tx: Transaction, held_up: HeldUp, calls: Sequence[Finished]
) -> Iterable[tuple[int, DeliveryState]]:
    ended = [(call, settle(call.sending, call.outcome, call.finished_at)) for call in calls]
    changes.end_calls(tx, ended)
    states = {}
    for (sending, outcome, *_), settlement in ended:
        state = states[sending.id] = settlement.state
        if state in WENT_WRONG and sending.origin is not Origin.ALERT:
            about = (state, sending.key, sending.fence, sending.job)
            alert = alerting.went_wrong(*about, sending.destination, outcome.detail)
            if sending.runner == OUTSIDE:
                alert = alerting.run_went_wrong(*about, outcome.detail)
            alert = replace(
                alert, destination=sending.destination, point=sending.scheduled_at, output=outcome.output
            )
            behind = held_up(sending.job, sending.scheduled_at) if sending.job else ()
            alerts.raise_alert(tx, alerting.holding_up(alert, behind))
    _follow_up(tx, ended)
    return states.items()


def _follow_up(tx: Transaction, ended: Sequence[tuple[Finished, Settlement]]) -> None:
    """Pass on the end of calls: to gates, to failing jobs, to lanes, to reports and to health."""
    calls, sent = [call for call, _ in ended], [call.sending for call, _ in ended]
    bears_on = aftermath.of(tx, sent)
    if bears_on.is_awaited:
        news.of_points(tx, [(each.job, each.scheduled_at) for each in sent])
    if bears_on.was_failing:
        alerts.note_successes(tx, [call.sending for call in calls if call.outcome.result is Result.ACCEPTED])
    if bears_on.has_queue:
        lanes.advance(tx, {Lane(each.job, each.destination) for each in sent if each.job})
    accepted = [call for call in calls if call.reads_report and call.outcome.result is Result.ACCEPTED]
    if read := [call.sending.report for call in accepted if call.sending.report]:
        notices.mark_read(tx, read)
    counted = [
        Counted(call.sending.destination, call.sending.job, call.outcome, settlement.again_at is not None)
        for call, settlement in ended
        if call.tells_of_health
    ]
    if counted and (bears_on.had_trouble or any(it.repeated or not it.outcome.answered for it in counted)):
        count_calls(tx, counted)


def take_over_lapsed(tx: Transaction, held_up: HeldUp = nothing) -> None:
    """End, as unknown, the calls that dead runners left.

    The calls of a runner whose lease has lapsed may or may not have been made.
    """
    outcome = Outcome(Result.UNKNOWN, "its runner stopped answering during the call")
    _abandon(tx, (_d.runner != OUTSIDE) & _d.runner.not_in(runners.live_ids(tx)), outcome, held_up)


def give_up_on_runs(tx: Transaction, held_up: HeldUp = nothing) -> None:
    """End, as unknown, the runs of check-in jobs that have outlasted their `timeout`."""
    outcome = Outcome(Result.UNKNOWN, "no word came of its end")
    _abandon(tx, (_d.runner == OUTSIDE) & (_d.expires_at < tx.now), outcome, held_up)


def return_unstarted(tx: Transaction, runner: str, known: Collection[int]) -> None:
    """After a commit whose fate was not known, give back what the runner took without hearing of it."""
    outcome = Outcome(Result.NOT_TAKEN, "the ledger was away")
    _abandon(tx, (_d.runner == runner) & _d.id.not_in(known), outcome, nothing)


def _abandon(tx: Transaction, which: ColumnElement[bool], outcome: Outcome, held_up: HeldUp) -> None:
    query = store.CALLS.where(of_app_unindexed(tx.app), ACTIVE, SENDING, which).limit(_MOST_EXPIRED_AT_ONCE)
    if held := store.calls_in(tx.execute(query)):
        printed = output.so_far(tx, [each.key for each in held])
        ends = ((each, replace(outcome, output=printed.get((each.key, each.fence)))) for each in held)
        record(tx, [Finished(*end, None, tx.now, tells_of_health=False) for end in ends], held_up)
        tx.wake(Topic.DELIVERIES)


def expire_overdue(tx: Transaction, held_up: HeldUp = nothing) -> bool:
    """End the pending deliveries whose time is up, with one alert for each lane. True if more remain."""
    overdue = (
        select(_d.id, _d.key, _d.fence, _d.origin, _d.job, _d.destination, _d.attempts, _d.detail)
        .add_columns(_d.retrying, _d.scheduled_at)
        .where(_d.app == tx.app, PENDING, _d.expires_at < tx.now)
        .order_by(_d.expires_at)
        .limit(_MOST_EXPIRED_AT_ONCE)
    )
    rows = tx.execute(overdue).all()
    if not rows:
        return False
    locked = lanes.lock_jobs(tx, {row.job for row in rows if row.job}, wait=False)
    rows = [
        row
        for row in tx.execute(overdue.with_for_update(skip_locked=True))
        if not row.job or row.job in locked
    ]
    ends = {row.id: run_out(row.attempts, bool(row.retrying)) for row in rows}
    for change in set(ends.values()):
        changes.run_out(tx, change, [id_ for id_, its in ends.items() if its is change])
    alike = defaultdict(list)
    for row in rows:
        if row.origin != Origin.ALERT:
            alike[after(DeliveryState.PENDING, ends[row.id]), row.job, row.destination].append(row)
    for (state, job, destination), (first, *others) in alike.items():
        why = first.detail or holding_back(health.restricted(tx).get(destination), destination)
        about = (first.key, first.fence, job, destination, why, len(others))
        behind = held_up(job, first.scheduled_at) if job else ()
        alert = replace(alerting.went_wrong(state, *about), destination=destination, point=first.scheduled_at)
        alerts.raise_alert(tx, alerting.holding_up(alert, behind))
    lanes.advance(tx, {Lane(row.job, row.destination) for row in rows if row.job})
    tx.wake(Topic.DELIVERIES)
    return len(rows) == _MOST_EXPIRED_AT_ONCE


def redate_pending(tx: Transaction) -> None:
    """Make due now each delivery that a wrong clock put off to the far future."""
    misdated = (_d.app == tx.app) & PENDING & (_d.claimed_at > tx.now + CLOCK_WAS_WRONG)
    tx.execute(changes.making_due(misdated), due=tx.now)
    tx.wake(Topic.DELIVERIES)
