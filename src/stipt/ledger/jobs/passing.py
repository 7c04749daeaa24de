"""Deliveries on their way through a gate: let through, or sent back to wait again.

The caller holds the locks of their jobs.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import changes, store
from stipt.ledger.deliveries.changes import AtGate, Passing
from stipt.ledger.deliveries.store import Delivery
from stipt.ledger.jobs import claims, gates
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.jobs.claim import GRACE, Claim, time_to_wait, with_answer
from stipt.rules.jobs.gate import Gate
from stipt.rules.jobs.revision import Revision
from stipt.timeline.instants import Instant
from stipt.timeline.zones import Zone


class Opening(NamedTuple):
    """A gate that opens."""

    revision: Revision
    keys: Sequence[str]
    story: str
    waited_until: Instant
    """The latest that it could have opened."""
    waited_for: dict[str, object] | None = None


def let_through(tx: Transaction, event: str, openings: Sequence[Opening], *, by_hand: bool = False) -> None:
    """Make waiting deliveries pending. The message of each is frozen the first time."""
    of_key = {key: opening for opening in openings for key in opening.keys}
    found = {each.key: each for each in store.several(tx, of_key)}

    def write(entering: list[tuple[Claim, bool]]) -> set[str]:
        changes.pass_gates(
            tx, event, [_passing(found[it.key], of_key[it.key], queued) for it, queued in entering]
        )
        return set(found)

    in_order = sorted(found.values(), key=lambda each: each.scheduled_at)
    if claims.enter_lanes(
        tx, [_as_claim(each, of_key[each.key].revision, by_hand) for each in in_order], write
    ):
        tx.wake(Topic.DELIVERIES)


def resend(
    tx: Transaction,
    ended: Sequence[Delivery],
    revision: Revision,
    zone: Zone,
    *,
    reopened: Gate | None = None,
) -> None:
    """Send one job's deliveries again, through a revision's gate if it has one, with its time anew.

    `reopened` is the gate that they had expired at, if it is that which sends them.
    """
    event = "reopened" if reopened else "resent"
    if not revision.policy.is_gated:
        store.resend(tx, ended, event)
        return
    by_point = defaultdict(list)
    for each in ended:
        by_point[each.scheduled_at].append(each.key)
    for point, keys in by_point.items():
        until = tx.now + time_to_wait(revision.policy, zone, point)
        gate = gates.new(revision, point, tx.now, until, by_hand=True)
        gate = gate._replace(mended=True, cause=reopened.cause) if reopened else gate
        gates.add(tx, [gate])
        changes.resend(tx, keys, event, AtGate(gate.id, until, until + GRACE))


def _passing(delivery: Delivery, opening: Opening, queued: bool) -> Passing:
    answer = opening.waited_for if delivery.opened_at is None and delivery.started_at is None else None
    body = with_answer(delivery.body, answer) if answer else None
    start_by = opening.waited_until + GRACE
    return Passing(
        delivery.key, opening.revision.job, delivery.scheduled_at, queued, body, start_by, opening.story
    )


def _as_claim(delivery: Delivery, revision: Revision, by_hand: bool) -> Claim:
    """As much of a claim as the lanes go by. One that was resent counts as asked for by hand."""
    origin = Origin.MANUAL if by_hand or delivery.resent_at is not None else delivery.origin
    times = (delivery.scheduled_at, delivery.due_at, delivery.due_at)
    return Claim(
        delivery.key, origin, revision, delivery.slot, delivery.destination, *times, delivery.body, False
    )
