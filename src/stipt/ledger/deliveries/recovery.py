"""What calls do to the health of their destinations: outages, their alerts, and their ends."""

from collections.abc import Sequence
from typing import NamedTuple

from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import alerts, dispatch, health, streaks
from stipt.rules.deliveries import alerts as alerting
from stipt.rules.deliveries import health as rules
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.rules.deliveries.health import Health


class Counted(NamedTuple):
    """A call, as far as health goes."""

    destination: str
    job: str | None
    outcome: Outcome
    repeated: bool = False


def count_calls(tx: Transaction, calls: Sequence[Counted]) -> None:
    """Count calls towards their destinations' health, but for the silence that is one job's own."""
    troubled = {call.destination for call in calls if call.repeated or not call.outcome.answered}
    mending = health.restricted(tx).keys() & {call.destination for call in calls}
    before = health.lock(tx, "destination", troubled | mending)
    lanes = [streaks.lane_of(call.destination, call.job) for call in calls]
    silent = streaks.find(
        tx, [lane for lane, call in zip(lanes, calls, strict=True) if not call.outcome.answered]
    )
    states, last_failure = dict(before), {}
    for lane, (name, _, outcome, repeated) in zip(lanes, calls, strict=True):
        if outcome.answered:
            silent.pop(lane, None)
        else:
            silent[lane] = rules.after_silence(silent.get(lane), tx.now)
            last_failure[name] = outcome.detail
            if rules.is_its_own_fault(silent[lane], states[name]):
                continue
        if name in states:
            states[name] = _after(states[name], outcome, repeated, tx)
    streaks.replace(tx, lanes, silent)
    _save(tx, before, states, last_failure)


def count_test(tx: Transaction, name: str, accepted: Outcome) -> None:
    """Count a call that was made by hand, and accepted, as a trial. It speaks for every job."""
    streaks.end_all(tx, name)
    for before in health.lock(tx, "destination", health.restricted(tx).keys() & {name}).values():
        tried = rules.after_trial_starts(before, tx.now) if before.unhealthy else before
        _save(tx, {name: before}, {name: _after(tried, accepted, False, tx)}, {})


def _after(state: Health, outcome: Outcome, repeated: bool, tx: Transaction) -> Health:
    if not outcome.answered:
        return rules.after_call(state, False, tx.now)
    return rules.after_answer(state, tx.now, accepted=outcome.result is Result.ACCEPTED, repeated=repeated)


def _save(
    tx: Transaction, before: dict[str, Health], states: dict[str, Health], last_failure: dict[str, str | None]
) -> None:
    health.save(tx, "destination", states)
    for name, state in states.items():
        if state.unhealthy:
            alerts.raise_alert(tx, alerting.unhealthy(name, last_failure.get(name)))
        elif state.recovered_at > before[name].recovered_at:
            dispatch.hasten(tx, name, rules.budget_moments(state))
    mended = [name for name, state in states.items() if before[name].unhealthy and not state.unhealthy]
    alerts.clear(tx, [alerting.unhealthy_cause(name) for name in mended])
