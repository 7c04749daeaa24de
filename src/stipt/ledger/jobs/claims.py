"""The claim: deliveries, their messages and the cursor, written together before anything is sent."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from stipt.ledger import apps
from stipt.ledger.db import isolation
from stipt.ledger.db.bulk import among
from stipt.ledger.db.schema.firing import deliveries
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import alerts, changes, lanes
from stipt.ledger.deliveries.changes import Lane
from stipt.ledger.jobs import gaps, revisions
from stipt.rules.jobs import overlap
from stipt.rules.jobs.alerts import unclaimed
from stipt.rules.jobs.claim import Claim
from stipt.rules.jobs.firing import EXPLANATIONS, Decision, Reason
from stipt.rules.jobs.revision import Revision
from stipt.timeline.instants import Instant

_HELD = 'its tables do not cover that day, and `on_uncovered` is "hold"'


def write_decisions(tx: Transaction, decisions: Sequence[Decision], woken_at: Instant) -> dict[int, Revision]:
    """Write those that still start from the ledger's cursor, and say where each revision now stands.

    A revision is left out of the answer if another runner holds its job.
    """
    locked = lanes.lock_jobs(tx, {decision.revision.job for decision in decisions}, wait=False)
    mine = [decision for decision in decisions if decision.revision.job in locked and decision.at <= tx.now]
    positions = revisions.positions(tx, [decision.revision for decision in mine]) if mine else {}
    standing: dict[int, Revision] = {}
    valid = []
    for decision in mine:
        revision = decision.revision
        # A revision that is gone has been removed and pruned.
        cursor, ends_at = positions.get(revision.id, (revision.cursor, revision.cursor))
        if (cursor, ends_at) == (revision.cursor, revision.ends_at):
            valid.append(decision)
        else:
            standing[revision.id] = replace(revision, cursor=cursor, ends_at=ends_at)
    moved = isolation.write_each(tx, valid, partial(_write, tx, woken_at), partial(_pass_over, tx))
    return standing | {revision.id: revision for revision in moved}


def _write(tx: Transaction, woken_at: Instant, decisions: Sequence[Decision]) -> list[Revision]:
    new = write_claims(tx, [claim for decision in decisions for claim in decision.claims], woken_at)
    for decision in decisions:
        for gap in (*decision.gaps, *overlap.used_up(decision, new)):
            gaps.add(tx, decision.revision, gap)
        for alert in decision.alerts:
            alerts.raise_alert(tx, alert)
    return _move_cursors(tx, decisions)


def _pass_over(tx: Transaction, decision: Decision, fault: Exception) -> list[Revision]:
    """Move the cursor past a decision that cannot be written, and alert.

    What cannot be recorded is not run. The audit finds its points missed.
    """
    alerts.raise_alert(tx, unclaimed(decision.revision.job, decision.at, isolation.name_of(fault)))
    return _move_cursors(tx, [decision])


def _move_cursors(tx: Transaction, decisions: Sequence[Decision]) -> list[Revision]:
    by_cursor = defaultdict(list)
    for decision in decisions:
        by_cursor[decision.cursor].append(decision.revision.id)
    for cursor, ids in by_cursor.items():
        revisions.move_cursors(tx, ids, cursor)
    return [replace(decision.revision, cursor=decision.cursor) for decision in decisions]


def write_claims(tx: Transaction, claims: Sequence[Claim], woken_at: Instant) -> set[str]:
    """Insert those whose slot is free, and return their keys. The caller holds their jobs' locks."""
    if claims and (pruned := apps.pruned_before(tx)) is not None:  # Their rows no longer guard those points.
        claims = [claim for claim in claims if claim.scheduled_at >= pruned]
    if not claims:
        return set()
    busy = lanes.busy(tx, list({claim.revision.job for claim in claims}))
    by_lane: dict[Lane, list[Claim]] = defaultdict(list)
    for claim in claims:
        by_lane[Lane(claim.revision.job, claim.destination)].append(claim)
    crowded = {lane: members for lane, members in by_lane.items() if lane in busy or len(members) > 1}

    rows = [_row(claim, woken_at, lane in crowded) for lane in by_lane for claim in by_lane[lane]]
    new = changes.add(tx, rows)
    if held := [claim.key for claim in claims if claim.held and claim.key in new]:
        changes.skip(tx, among(deliveries.c.key, held), _HELD)
    for lane, members in crowded.items():
        _make_way(tx, lane, [each for each in members if each.key in new and not each.held])
    lanes.advance(tx, crowded.keys())
    return new


def _make_way(tx: Transaction, lane: Lane, claims: Sequence[Claim]) -> None:
    if (newest := overlap.overtakes(claims)) is not None:
        lanes.skip_overtaken(tx, lane, newest, EXPLANATIONS[Reason.CATCH_UP])
    if overlap.gives_way(claims) and lane in lanes.busy(tx, [lane.job]):
        lanes.skip_keys(tx, [claim.key for claim in claims], overlap.OVERLAPPED)


def _row(claim: Claim, woken_at: Instant, crowded: bool) -> dict[str, object]:
    revision = claim.revision
    return {
        "key": claim.key,
        "origin": claim.origin,
        "job": revision.job,
        "revision": revision.id,
        "slot": claim.slot,
        "destination": claim.destination,
        "body": claim.body,
        "uncovered": claim.uncovered,
        "scheduled_at": claim.scheduled_at,
        "woken_at": woken_at,
        "queued": overlap.waits_its_turn(claim, crowded=crowded),
        "due_at": claim.due_at,
        "start_by": claim.start_by,
        "expires_at": claim.start_by,
        "timeout": revision.policy.timeout,
    }
