"""Checking a whole ledger against seals from outside."""

from collections.abc import Iterator, Sequence

from stipt.errors import ScheduleError
from stipt.ledger import apps
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history import comparing, reading, tree
from stipt.ledger.history.comparing import Scope
from stipt.ledger.history.subjects import REVISION, WATCH
from stipt.ledger.jobs import revisions, snapshots
from stipt.ledger.watches import store as watches
from stipt.proof.evidence import LedgerEvidence
from stipt.rules.history.discrepancies import Discrepancy, found, when
from stipt.rules.history.events import About
from stipt.rules.history.replay import IMPORTED
from stipt.rules.history.seals import Checkpoint
from stipt.rules.history.telling import facts_of
from stipt.rules.history.walking import Walk

_TOLD_EVERY = 16


def check_ledger(evidence: LedgerEvidence, checkpoints: Sequence[Checkpoint]) -> list[str]:
    """Add all that is amiss in the ledger to the suspects, and say what has been checked."""
    tx, suspects = evidence.tx, evidence.suspects
    suspects.add(comparing.discrepancies(tx, REVISION, Scope()))
    evidence.inspect_scope(Scope())
    suspects.add(comparing.discrepancies(tx, WATCH, Scope(), evidence.progress))
    suspects.add(_altered_snapshots(tx, REVISION.stored_keys(suspects.by_key[About.REVISION])))

    suspects.add(_altered_extensions(tx))

    stored = tree.find(tx)
    ours = [each for each in checkpoints if stored and each.origin == stored.origin]
    if foreign := next((each for each in checkpoints if each not in ours), None):
        has = f"its history is {stored.origin}" if stored else "its history has never been sealed"
        text = f"A seal is of {foreign.origin}, but {has}: it is another ledger, or one that was made anew."
        suspects.add([Discrepancy(text, About.APP)])
    if not (stored and ours):
        return ["Each row was checked against its events, but no seal is of this history."]

    walk = Walk(tx.app, ours, evidence.pruned_before, reading.in_order(tx))
    for number, (root, entries) in enumerate(tree.all_tiles(tx)):
        suspects.add(walk.through_tile(root, entries))
        if not number % _TOLD_EVERY:
            evidence.progress(walk.size, stored.size)
    suspects.add(walk.to_the_end(stored.size, stored.peaks, stored.last_event))
    return [*_checked(walk, len(ours), evidence)]


def _altered_snapshots(tx: Transaction, altered: Sequence[object]) -> Iterator[Discrepancy]:
    for fingerprint, revision in {
        each.fingerprint: each for each in revisions.history(tx, but=altered)
    }.items():
        try:
            snapshots.load(tx, fingerprint)
        except ScheduleError as error:
            yield found(About.REVISION, revision.job, revision.id, revision.published_at, error.message)


def _altered_extensions(tx: Transaction) -> Iterator[Discrepancy]:
    """The watches whose extensions, as `show` has them, are not those of their events."""
    rows = watches.extensions_by_watch(tx)
    told = {each.key for each in reading.named(tx, About.WATCH, "extended")}
    for key, (first, *later) in reading.of_rows(tx, WATCH, rows.keys() | told).items():
        deadline, expected = facts_of(first).get("expires_at"), []
        for event in (each for each in later if each.name == "extended"):
            facts = facts_of(event)
            expected.append((event.at, facts.get("actor"), deadline, deadline := facts.get("expires_at")))
        own = rows.get(key, [])
        if (own[len(own) - len(expected) :] if first.name == IMPORTED else own) != expected:
            yield found(About.WATCH, None, key, first.point, "its extensions are not those of its events")


def _checked(walk: Walk, seals: int, evidence: LedgerEvidence) -> Iterator[str]:
    which = "the seal" if seals == 1 else f"{seals:,} seals"
    until = "" if walk.sealed_until is None else f", up to {when(walk.sealed_until)},"
    yield (
        f"The first {min(walk.sealed, walk.size):,} events{until} were checked against {which}, "
        "and each delivery, revision, gap and watch against its events."
    )
    if retired := apps.retired(evidence.tx):
        yield f"This ledger takes no more writes, so later seals are not of it: {retired}."
    if walk.later:
        yield f"No seal that was given covers the {walk.later:,} later event(s)."
    if walk.set_back:
        yield f"Of those, {walk.set_back:,} say that they were written while the clock was set back."
    if (pruning := evidence.pruning) and walk.missing:
        unsealed = " No seal that was given covers that pruning." * (walk.pruned_later > 0)
        yield (
            f"Only the hashes are left of {walk.missing:,} events from before "
            f"{when(evidence.pruned_before)}: the ledger was last pruned at {when(pruning.at)}.{unsealed}"
        )
