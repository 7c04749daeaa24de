"""What an audit goes by: a job's revisions and its rows, from a ledger or from a proof."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence

from stipt.errors import NotFound, nearest
from stipt.ledger import apps
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.jobs import gaps, revisions
from stipt.ledger.jobs.claimed import Claimed, claimed_between
from stipt.ledger.jobs.publishing import Declared
from stipt.ledger.jobs.snapshots import Plans
from stipt.plans.plan import EVALUATOR_VERSION, Plan
from stipt.rules.jobs.firing import Gap
from stipt.rules.jobs.revision import Revision, takes_over_at
from stipt.timeline.instants import Instant


class History(ABC):
    app: str
    now: Instant
    pruned_before: Instant | None
    revisions: Mapping[str, Sequence[Revision]]
    """Of each job, oldest first."""

    @abstractmethod
    def plan(self, fingerprint: str) -> Plan: ...

    @abstractmethod
    def gaps(self, job: str, lo: Instant, hi: Instant) -> Sequence[Gap]: ...

    @abstractmethod
    def claimed(self, job: str, lo: Instant, hi: Instant) -> Iterable[Claimed]: ...


class LedgerHistory(History):
    """One consistent view. A job that is declared but not yet published counts as published now."""

    def __init__(
        self, tx: Transaction, plans: Plans, job: str | None, unpublished: Collection[Declared] = ()
    ) -> None:
        self.tx, self._plans = tx, plans
        self.app, self.now, self.pruned_before = tx.app, tx.now, apps.pruned_before(tx)
        found: dict[str, list[Revision]] = {}
        for revision in revisions.history(tx, job):
            found.setdefault(revision.job, []).append(revision)
        self._declared = {each.plan.snapshot.fingerprint: each.plan for each in unpublished}
        for each in unpublished:
            start, fingerprint = takes_over_at(None, each.policy, tx.now), each.plan.snapshot.fingerprint
            found[each.name] = [
                Revision(
                    0,
                    each.name,
                    fingerprint,
                    each.policy,
                    EVALUATOR_VERSION,
                    False,
                    tx.now,
                    start,
                    None,
                    start,
                )
            ]
        if job is not None and job not in found:
            hint = nearest(job, [each.job for each in revisions.current_page(tx, "", 1000)])
            raise NotFound(
                f"there is no job `{job}` in the app `{tx.app}`", hint or "`stipt jobs` lists them"
            )
        self.revisions = dict(sorted(found.items()))

    def plan(self, fingerprint: str) -> Plan:
        return self._declared.get(fingerprint) or self._plans.get(fingerprint)

    def gaps(self, job: str, lo: Instant, hi: Instant) -> Sequence[Gap]:
        return gaps.overlapping(self.tx, job, lo, hi)

    def claimed(self, job: str, lo: Instant, hi: Instant) -> Iterable[Claimed]:
        return claimed_between(self.tx, job, lo, hi)
