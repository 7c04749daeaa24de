"""What an audit comes to, as users see it."""

from array import array
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from stipt.ledger.history import reading
from stipt.ledger.history.subjects import DELIVERY
from stipt.models.audits import Audit, Fault, JobFindings, Tampering
from stipt.proof.audit import WRONG, JobAudit, Row
from stipt.proof.evidence import LedgerEvidence
from stipt.rules.history.telling import PastCall, calls_in
from stipt.timeline.instants import Instant, format_instant, to_date, to_datetime

SEVERITY = (
    *("tampered", "unplanned", "missed", "failed", "unknown", "expired", "late"),
    *("waiting", "sending", "pending", "delivered", "manual", "skipped", "pruned", "future"),
)
"""A day takes the colour of the first of these that it has."""
MOST_FAULTS = 1000
UNSEALED = (
    "These rows were checked against the plan and against their events. No seal was given, so the events "
    "themselves were not: whoever can write to the ledger could have changed both."
)

RowsAsJson = Callable[[Sequence[Row]], list[dict[str, object]]]
OnRows = Callable[[Sequence[Row], RowsAsJson], None]
"""Is given some rows, and the function that makes the JSON of those that it wants."""


def rows_json(evidence: LedgerEvidence, audit: JobAudit, rows: Sequence[Row]) -> list[dict[str, object]]:
    """The JSON of an `AuditRow` for each, without the cost of making one."""
    stories = reading.of_rows(evidence.tx, DELIVERY, [row.key for row in rows if row.key])
    return [_row_json(audit, row, calls_in(stories.get(row.key or "", ()))) for row in rows]


def _row_json(audit: JobAudit, row: Row, calls: Sequence[PastCall]) -> dict[str, object]:
    claim, zone = row.claimed, audit.zone.tzinfo
    times = (claim.woken_at, claim.claimed_at, claim.started_at, claim.finished_at) if claim else (None,) * 4
    woken, claimed, started, finished = (None if at is None else format_instant(at, zone) for at in times)
    return {
        "job": audit.job,
        "destination": row.destination,
        "scheduled_at": format_instant(row.scheduled_at, zone),
        "verdict": row.verdict,
        "key": row.key,
        "fingerprint": row.revision.fingerprint if row.revision else None,
        "uncovered": row.uncovered,
        "woken_at": woken,
        "claimed_at": claimed,
        "started_at": started,
        "finished_at": finished,
        "lateness_ms": None if times[2] is None else times[2] - row.scheduled_at,
        "attempts": claim.attempts if claim else 0,
        "reason": row.why,
        "calls": [
            {
                "started_at": format_instant(call.started_at, zone),
                "finished_at": None if call.finished_at is None else format_instant(call.finished_at, zone),
                "outcome": call.outcome,
                "exit_code": call.exit_code,
            }
            for call in calls
        ],
        "late": row.late,
    }


@dataclass
class _Run:
    first: Row
    last: Instant
    points: int = 1


class _Tally:
    def __init__(self, audit: JobAudit) -> None:
        self._audit = audit
        self._summary = Counter[str]()
        self._late = 0
        self._lateness = array("q")
        self._days: dict[int, int] = {}
        self._runs: list[_Run] = []
        self._open: dict[str, _Run] = {}

    def add(self, rows: Sequence[Row]) -> None:
        verdicts = [row.verdict for row in rows]
        self._summary.update(verdicts)
        if late := sum(row.late for row in rows):
            self._late += late
            verdicts = ["late" if row.late and row.verdict not in WRONG else row.verdict for row in rows]
        sent = (row.claimed for row in rows if row.claimed and row.verdict != "unplanned")
        self._lateness.extend(
            c.started_at - c.scheduled_at for c in sent if c.started_at and c.origin == "plan"
        )
        days = self._audit.zone.days_of(np.array([row.scheduled_at for row in rows], np.int64))
        for day, verdict in set(zip(days.tolist(), verdicts, strict=True)):
            self._days[day] = min(SEVERITY.index(verdict), self._days.get(day, len(SEVERITY)))
        if WRONG.isdisjoint(verdicts) and not (self._open or late or "manual" in verdicts):
            return
        for row in rows:
            run = self._open.pop(row.destination, None)
            if run and (row.verdict, row.why, row.key) == ("missed", run.first.why, run.first.key):
                run.last, run.points = row.scheduled_at, run.points + 1
            elif row.verdict in WRONG or row.late or (row.claimed and row.claimed.state in WRONG):
                self._runs.append(run := _Run(row, row.scheduled_at))
            if run and row.verdict == "missed":
                self._open[row.destination] = run
        del self._runs[:-MOST_FAULTS]

    def findings(self) -> JobFindings:
        zone = self._audit.zone.tzinfo
        p50, p99 = (
            np.percentile(self._lateness, [50, 99], method="higher").tolist()
            if self._lateness
            else (None, None)
        )
        faults = [
            Fault(
                destination=row.destination,
                verdict=row.verdict,
                first=to_datetime(row.scheduled_at, zone),
                last=to_datetime(last, zone),
                points=points,
                key=row.key,
                reason=row.why,
                late=row.late,
            )
            for row, last, points in ((run.first, run.last, run.points) for run in self._runs)
        ]
        return JobFindings(
            job=self._audit.job,
            summary=dict(self._summary),
            lateness_p50_ms=p50,
            lateness_p99_ms=p99,
            days={to_date(day): SEVERITY[rank] for day, rank in sorted(self._days.items())},
            faults=faults,
            late=self._late,
        )


def conclude(
    evidence: LedgerEvidence, audits: Sequence[JobAudit], checked: Sequence[str], on_rows: OnRows
) -> Audit:
    """Run audits, and sum up what they find.

    The rows are not kept: they go to `on_rows` as they are found.
    """
    notes: list[str] = []
    jobs, summary, broken = [], Counter[str](), False
    for done, audit in enumerate(audits):
        tally, as_json = _Tally(audit), partial(rows_json, evidence, audit)
        for rows in audit.slices():
            tally.add(rows)
            on_rows(rows, as_json)
            evidence.progress(done + audit.share_done, len(audits))
        jobs.append(findings := tally.findings())
        summary.update(findings.summary)
        notes, broken = notes + audit.notes, broken or audit.broken
    suspects, late = evidence.suspects.all, sum(job.late for job in jobs)
    if len(suspects) > MOST_FAULTS:
        notes.append(f"Only the first {MOST_FAULTS:,} of {len(suspects):,} signs of tampering are listed.")
    return Audit(
        ok=WRONG.isdisjoint(summary) and not (broken or suspects or late),
        late=late,
        summary=summary,
        jobs=jobs,
        notes=notes,
        rows=[],
        tampered=[
            Tampering(about=s.about, job=s.job, key=s.key, text=s.text) for s in suspects[:MOST_FAULTS]
        ],
        checked=list(checked),
    )
