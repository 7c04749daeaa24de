"""Recomputing a proof from nothing but itself."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

from stipt.errors import ScheduleError
from stipt.ledger.jobs.claimed import Claimed
from stipt.models.audits import Verified
from stipt.plans.build import restore_plan
from stipt.plans.plan import Plan
from stipt.proof import document
from stipt.proof.audit import WRONG, JobAudit, Row
from stipt.proof.document import JobPart, Proof
from stipt.proof.evidence import Evidence
from stipt.proof.findings import MOST_FAULTS
from stipt.proof.proving import all_rows, points_of
from stipt.proof.suspects import Suspects
from stipt.proof.vouching import vouch
from stipt.rules.history.seals import Checkpoint, VerifierKey
from stipt.rules.jobs.firing import Gap
from stipt.rules.jobs.revision import Revision
from stipt.timeline.instants import Instant, format_instant, to_datetime
from stipt.wording import counted


class ProofEvidence(Evidence):
    def __init__(self, proof: Proof) -> None:
        self.app, self.now, self.pruned_before = proof.app, proof.made_at, proof.pruned_before
        self.revisions = {
            job.name: [Revision(job=job.name, **dict(each)) for each in job.revisions] for job in proof.jobs
        }
        self.suspects = Suspects()
        self._snapshots = proof.snapshots
        self._plans: dict[str, Plan] = {}
        self._gaps = {job.name: [Gap(**dict(gap)) for gap in job.gaps] for job in proof.jobs}
        self._claimed = {
            job.name: sorted((Claimed(**dict(each)) for each in job.deliveries), key=_SCHEDULED)
            for job in proof.jobs
        }

    def plan(self, fingerprint: str) -> Plan:
        if fingerprint not in self._plans:
            try:
                snapshot = self._snapshots[fingerprint].snapshot()
            except (KeyError, ValueError):
                raise ScheduleError("its snapshot is missing or damaged") from None
            if snapshot.fingerprint != fingerprint:
                raise ScheduleError("its definition, tables or zone rules have been changed")
            self._plans[fingerprint] = restore_plan(snapshot)
        return self._plans[fingerprint]

    def gaps(self, job: str, lo: Instant, hi: Instant) -> Sequence[Gap]:
        return self._gaps[job]

    def claimed(self, job: str, lo: Instant, hi: Instant) -> Iterable[Claimed]:
        rows = self._claimed[job]
        return rows[bisect_left(rows, lo, key=_SCHEDULED) : bisect_left(rows, hi, key=_SCHEDULED)]


_NAMED = 20
_SCHEDULED = attrgetter("scheduled_at")


def check(
    proof: Proof,
    digest_holds: bool,
    seals: Sequence[Checkpoint] | None = None,
    keys: Sequence[VerifierKey] = (),
) -> Verified:
    evidence, mismatches, notes = ProofEvidence(proof), [], []
    room, summary = document.MOST_ROWS, Counter[str]()
    windows = defaultdict[str, list[str]](list)
    for job in proof.jobs:
        audit = JobAudit(evidence, job.name, to_datetime(job.start), to_datetime(job.end))
        start, end = (format_instant(each, audit.zone.tzinfo) for each in (job.start, job.end))
        windows[f"from {start} to {end}"].append(job.name)
        rows = all_rows(audit, room)
        room -= len(rows)
        summary.update(job.summary)
        if audit.broken:
            mismatches += audit.notes
            break
        mismatches += _mismatches(audit, job, rows)
        notes += [*audit.notes, *_shortfalls(audit, rows)]
    vouched = vouch(proof, seals, keys)
    mismatches += [f"When it was made, the ledger had been tampered with. {text}" for text in proof.tampered]
    mismatches += vouched.mismatches[:MOST_FAULTS]
    if not digest_holds:
        mismatches.append("The file has been changed since it was written: its digest does not hold.")
    return Verified(
        consistent=not mismatches or (vouched.out_of_reach and mismatches == vouched.mismatches),
        ok=not mismatches,
        mismatches=mismatches,
        notes=notes,
        app=proof.app,
        jobs=[job.name for job in proof.jobs],
        points=sum(len(job.points) for job in proof.jobs),
        summary=summary,
        sealed=vouched.sealed and not mismatches,
        checked=["Its points were recomputed from its snapshots.", *_extent(windows), *vouched.checked],
    )


def _shortfalls(audit: JobAudit, rows: list[Row]) -> Iterator[str]:
    """What went wrong with a job. The counts of verdicts name no job, and tell of no missed deadline."""
    troubles = {f"has the verdict `{it}`": [row for row in rows if row.verdict == it] for it in sorted(WRONG)}
    troubles["was not done by its `finish_by`"] = [row for row in rows if row.late]
    for trouble, its_rows in troubles.items():
        if points := points_of(its_rows):
            first = f"{'the first ' * bool(points[1:])}at {format_instant(points[0], audit.zone.tzinfo)}"
            yield f"Job {audit.job} {trouble} for {counted(len(points), 'point')}, {first}."
    if points := points_of([row for row in rows if row.made_good]):
        yield f"Job {audit.job} was then run by hand, with success, for {counted(len(points), 'such point')}."


def _extent(jobs_by_window: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for window, jobs in jobs_by_window.items():
        more = f" and {len(jobs) - _NAMED:,} more" * (len(jobs) > _NAMED)
        yield f"It covers {', '.join(jobs[:_NAMED])}{more}, {window}."


def _mismatches(audit: JobAudit, job: JobPart, rows: list[Row]) -> Iterator[str]:
    points = points_of(rows)
    if points != job.points:
        odd = sorted(set(points) ^ set(job.points))
        first = f", first at {format_instant(odd[0], audit.zone.tzinfo)}" if odd else ""
        yield f"Job {job.name}: the points that are written differ from those recomputed{first}."
    elif Counter(row.verdict for row in rows) != job.summary or sum(bool(row.claimed) for row in rows) != len(
        job.deliveries
    ):
        yield f"Job {job.name}: its deliveries do not come to the verdicts that are written."
