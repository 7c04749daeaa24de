"""Making a proof, and recomputing one from nothing but itself."""

import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from operator import attrgetter
from pathlib import Path
from typing import Any

from stipt.errors import ScheduleError, StiptError
from stipt.ledger.jobs.claimed import Claimed
from stipt.models.audits import Verified
from stipt.plans.build import restore_plan
from stipt.plans.plan import Plan
from stipt.proof import document
from stipt.proof.audit import JobAudit, Row
from stipt.proof.document import JobPart, Proof, SnapshotPart
from stipt.proof.history import History
from stipt.rules.jobs.firing import Gap
from stipt.rules.jobs.revision import Revision
from stipt.timeline.instants import Instant, format_instant, to_datetime
from stipt.version import __version__


def prove(history: History, audits: Sequence[JobAudit]) -> dict[str, Any]:
    jobs, room = [], document.MOST_ROWS
    for audit in audits:
        rows = _all_rows(audit, room)
        if audit.broken:
            raise StiptError(audit.notes[-1])
        room -= len(rows)
        jobs.append(_job(audit, rows))
    fingerprints = sorted({revision["fingerprint"] for job in jobs for revision in job["revisions"]})
    pruned = history.pruned_before
    proof = {
        "format": document.FORMAT,
        "version": document.VERSION,
        "made_by": f"stipt {__version__}",
        "made_at": format_instant(history.now),
        "app": history.app,
        "pruned_before": None if pruned is None else format_instant(pruned),
        "jobs": jobs,
        "snapshots": {
            key: SnapshotPart.of(history.plan(key).snapshot).model_dump(mode="json") for key in fingerprints
        },
    }
    return proof | {"digest": document.digest_of(proof)}


def _all_rows(audit: JobAudit, room: int) -> list[Row]:
    rows: list[Row] = []
    for some in audit.slices():
        if len(rows := rows + some) > room:
            raise StiptError(f"a proof holds at most {document.MOST_ROWS:,} rows", "take a shorter window")
    return rows


def _points(rows: Iterable[Row]) -> list[Instant]:
    return sorted({row.scheduled_at for row in rows if row.verdict not in ("manual", "unplanned")})


def _job(audit: JobAudit, rows: list[Row]) -> dict[str, Any]:
    def written(fields: dict[str, Any]) -> dict[str, Any]:
        times = {
            key for key, value in fields.items() if key.endswith(("_at", "cursor")) and value is not None
        }
        return fields | {key: format_instant(fields[key], audit.zone.tzinfo) for key in times}

    used = {row.revision.id for row in rows if row.revision}
    used |= {
        each.id
        for each in audit.revisions
        if each.starts_at < audit.hi and audit.lo < (each.ends_at or audit.hi)
    }
    revisions = [each for each in audit.revisions if each.id in used] or audit.revisions[-1:]
    names = [name for name in document.RevisionPart.model_fields if name != "policy"]
    return {
        "name": audit.job,
        "from": format_instant(audit.lo, audit.zone.tzinfo),
        "to": format_instant(audit.hi, audit.zone.tzinfo),
        "summary": dict(Counter(row.verdict for row in rows)),
        "revisions": [
            written({name: getattr(each, name) for name in names})
            | {"policy": json.loads(each.policy.stored())}
            for each in revisions
        ],
        "points": [format_instant(point, audit.zone.tzinfo) for point in _points(rows)],
        "gaps": [written(asdict(gap)) for gap in audit.history.gaps(audit.job, audit.lo, audit.hi)],
        "deliveries": [
            written(row.claimed._asdict() | {"uncovered": row.uncovered}) for row in rows if row.claimed
        ],
    }


class ProofHistory(History):
    def __init__(self, proof: Proof) -> None:
        self.app, self.now, self.pruned_before = proof.app, proof.made_at, proof.pruned_before
        self.revisions = {
            job.name: [Revision(job=job.name, **dict(each)) for each in job.revisions] for job in proof.jobs
        }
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


_SCHEDULED = attrgetter("scheduled_at")


def verify(path: Path) -> Verified:
    return check(*document.read(path))


def check(proof: Proof, digest_holds: bool) -> Verified:
    history, mismatches, notes = ProofHistory(proof), [], []
    room, summary = document.MOST_ROWS, Counter[str]()
    for job in proof.jobs:
        audit = JobAudit(history, job.name, to_datetime(job.start), to_datetime(job.end))
        rows = _all_rows(audit, room)
        room -= len(rows)
        summary.update(job.summary)
        if audit.broken:
            mismatches += audit.notes
            break
        mismatches += _mismatches(audit, job, rows)
        notes += audit.notes
    if not digest_holds:
        mismatches.append("The file has been changed since it was written: its digest does not hold.")
    return Verified(
        ok=not mismatches,
        mismatches=mismatches,
        notes=notes,
        app=proof.app,
        jobs=[job.name for job in proof.jobs],
        points=sum(len(job.points) for job in proof.jobs),
        summary=summary,
    )


def _mismatches(audit: JobAudit, job: JobPart, rows: list[Row]) -> Iterator[str]:
    points = _points(rows)
    if points != job.points:
        odd = sorted(set(points) ^ set(job.points))
        first = f", first at {format_instant(odd[0], audit.zone.tzinfo)}" if odd else ""
        yield f"Job {job.name}: the points that are written differ from those recomputed{first}."
    elif Counter(row.verdict for row in rows) != job.summary or sum(bool(row.claimed) for row in rows) != len(
        job.deliveries
    ):
        yield f"Job {job.name}: its deliveries do not come to the verdicts that are written."
