"""The story of one instant or one day of a job."""

import re
from collections.abc import Iterator
from datetime import date, datetime
from itertools import groupby, islice
from operator import attrgetter

from stipt.errors import StiptError
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.views import delivery_views
from stipt.ledger.jobs.chain import Chain, Need
from stipt.models.audits import AuditRow, RevisionStory, TableRead, Why
from stipt.plans.plan import Plan
from stipt.plans.report import source_name
from stipt.plans.wallclock import START_OF_TIME
from stipt.proof.audit import JobAudit, Row
from stipt.proof.evidence import LedgerEvidence
from stipt.proof.findings import rows_json
from stipt.rules.deliveries.states import DeliveryState
from stipt.rules.jobs.after import JobPoint
from stipt.rules.jobs.limits import clock_time
from stipt.rules.jobs.revision import END_OF_TIME, Revision
from stipt.rules.jobs.standing import Run, Standing, Stands, newest_firing
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant, format_instant, from_date, parse_instant, to_datetime
from stipt.timeline.zones import Zone

MOST_ROWS = 50
UNPUBLISHED = "No runner has published the job yet."
_MOST_WALKED = 10
_EARLIEST = START_OF_TIME + 2 * DAY


def why(evidence: LedgerEvidence, job: str, when: date | str) -> Why:
    zone = JobAudit(evidence, job, None, None).zone
    lo = parse_instant(when, zone.tzinfo)
    if not _EARLIEST <= lo < END_OF_TIME - DAY:
        raise StiptError(f"{when} is too near the edge of the calendar to be asked about")
    whole_day = not isinstance(when, datetime) and re.fullmatch(r"[\d-]{8,10}", str(when).strip())
    hi = zone.day_start(zone.day_of(lo) + 1) if whole_day else lo + 1
    audit = JobAudit(evidence, job, to_datetime(lo), to_datetime(hi))
    rows = list(islice((row for rows in audit.slices() for row in rows), MOST_ROWS))
    owners = [each for each in audit.revisions if each.starts_at < hi and lo < (each.ends_at or hi)]
    claims = [row.claimed for row in rows if row.claimed]
    tellers = {each.id: each for each in (*owners, *(row.revision for row in rows if row.revision))}
    return Why(
        job=job,
        start=to_datetime(lo, zone.tzinfo),
        end=to_datetime(hi, zone.tzinfo),
        fired=any(claim.started_at is not None for claim in claims),
        notes=[
            *_notes(evidence, audit, owners, bool(rows)),
            *audit.notes,
            *_uncovered(rows),
            *_waiting(evidence, audit, rows),
        ],
        revisions=[_story(evidence.plan(each.fingerprint), each, lo, hi) for each in tellers.values()],
        rows=[AuditRow.model_validate(each) for each in rows_json(evidence, audit, rows)],
        deliveries=delivery_views(
            evidence.tx, [deliveries.find(evidence.tx, claim.key) for claim in claims], zone.tzinfo
        ),
    )


def outcome(told: Why, now: Instant) -> str:
    """What the job did, or will do, in a few words."""
    if any(row.verdict == "tampered" for row in told.rows):
        return "has a record that was tampered with"
    if told.fired:
        return (
            "is still being tried"
            if all(it.state == DeliveryState.PENDING for it in told.deliveries)
            else "fired"
        )
    if any(note.startswith("The ledger was pruned") for note in told.notes):
        return "has no firing left on record"
    if any(row.verdict == "waiting" for row in told.rows) or any(
        each.state == DeliveryState.WAITING for each in told.deliveries
    ):
        return "is waiting to fire"
    if told.rows and all(row.verdict == "future" for row in told.rows):
        return "will not fire" if all(row.reason for row in told.rows) else "is planned to fire"
    return "will not fire" if told.start > to_datetime(now) else "did not fire"


def _notes(
    evidence: LedgerEvidence, audit: JobAudit, owners: list[Revision], has_rows: bool
) -> Iterator[str]:
    def text(instant: Instant) -> str:
        return format_instant(instant, audit.zone.tzinfo)

    def by(revision: Revision, ending: bool = False) -> str:
        act = evidence.acts_behind([revision], ending=ending).get(revision.id)
        return f", by {act.actor}" + f" ({act.reason})" * bool(act.reason) if act else ""

    yield from (
        f"The record has been tampered with. {each.text}" for each in evidence.suspects.all[:MOST_ROWS]
    )
    lo, hi, first = audit.lo, audit.hi, audit.revisions[0]
    if not first.id:
        yield UNPUBLISHED
    if evidence.pruned_before is not None and lo < evidence.pruned_before:
        yield f"The ledger was pruned before {text(evidence.pruned_before)}, so it may no longer know."
    if first.starts_at > lo and not has_rows:
        yield f"The job only starts at {text(first.starts_at)}, and never fires the past by itself."
    starts = {revision.starts_at for revision in audit.revisions}
    for revision in audit.revisions:
        ended = revision.ends_at
        if ended and ended not in starts and ended < hi and not any(ended < start <= lo for start in starts):
            yield f"The job was removed at {text(ended)}{by(revision, ending=True)}."
    for revision in owners:
        policy = revision.policy
        if revision.paused:
            until = f" until {text(end)}" if (end := revision.ends_at or revision.resume_at) else ""
            was = "was" if revision.ends_at else "is"
            yield f"The job {was} paused from {text(revision.starts_at)}{until}{by(revision)}."
        if policy.starts_at is not None and policy.starts_at > lo:
            yield f"Its `starts_at` is {text(policy.starts_at)}."
        if policy.ends_at is not None and policy.ends_at < hi:
            yield f"Its `ends_at` is {text(policy.ends_at)}."


def _uncovered(rows: list[Row]) -> Iterator[str]:
    if any(row.uncovered for row in rows):
        yield "That day lies outside the data of its tables, so a holiday or closure on it is not known."


def _waiting(evidence: LedgerEvidence, audit: JobAudit, rows: list[Row]) -> Iterator[str]:
    """What each of its first points waited for, back to the first cause, and whether that made it late."""
    chain = evidence.chain()
    for point, same in islice(groupby(rows, attrgetter("scheduled_at")), _MOST_WALKED):
        at, its = JobPoint(audit.job, point), list(same)
        runs = newest_firing(chain.runs(at))
        subject = audit.job if len(its) == len(rows) else f"At {format_instant(point, audit.zone.tzinfo)}, it"
        for story in dict.fromkeys(_gate_story(chain, at, run) for run in runs if run.story):
            yield f"{subject} {story}."
        if (
            not runs
            and (revision := its[0].revision)
            and revision.id
            and its[0].verdict == "future"
            and not its[0].why
        ):
            for need in chain.needs(revision, point):
                yield f"{subject} {_will_wait(need, audit.zone)}."
        for by in {row.claimed.finish_by or 0 for row in its if row.late and row.claimed}:
            yield f"{subject} was not done by {clock_time(by, point, audit.zone)}, and so is late."


def _gate_story(chain: Chain, at: JobPoint, run: Run) -> str:
    if run.state == DeliveryState.SKIPPED and run.detail:
        return f"was skipped ({run.detail})"
    return chain.traced(Standing(at, Stands.COMING, run.story or "", [run], run)).words


def _will_wait(need: Need, zone: Zone) -> str:
    if isinstance(need, JobPoint):
        return f"will wait for {need.job} at {format_instant(need.point, zone.tzinfo)}"
    return f"will expire, as it cannot wait for {need.at.job}, which by then {need.words}"


def _story(plan: Plan, revision: Revision, lo: Instant, hi: Instant) -> RevisionStory:
    zone, story = plan.zone.tzinfo, plan.story(lo, hi)
    point = plan.first_firing(lo, hi)
    if not story or (point is not None and plan.describe()):
        outcome = "has no point then" if point is None else f"gives {format_instant(point, zone)}"
        story.append(f"The schedule ({plan.describe() or plan.snapshot.definition.language}) {outcome}.")
    story += _holidays_in(plan, " ".join(story))
    if point is not None and (label := plan.event(point, revision.policy.label_from).label):
        story.append(f"Its label is {label}.")
    return RevisionStory(
        fingerprint=revision.fingerprint,
        published_at=to_datetime(revision.published_at, zone),
        language=plan.snapshot.definition.language,
        schedule=plan.snapshot.definition.text.strip(),
        tables=[
            TableRead(source=source_name(c.source), covering=c.covering, asof=c.asof) for c in plan.coverage()
        ],
        story=story,
    )


def _holidays_in(plan: Plan, story: str) -> Iterator[str]:
    """The names of the closed days that a story gives only as dates."""
    calendar = plan.snapshot.calendar
    for text in dict.fromkeys(re.findall(r"(\d{4}-\d\d-\d\d) is a row of", story)):
        day = from_date(date.fromisoformat(text))
        for table in (*(calendar.closed if calendar else ()), *plan.snapshot.tables.values()):
            if table.kind == "dates" and table.labels and day in table.rows:
                yield f"{text} is {table.labels[table.rows.index(day)]} in {source_name(table.source)}."
