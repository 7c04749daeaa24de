"""From what a config or a program declares to the ledger's revisions."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from stipt.config.jobs import INHERITED, FiringSettings
from stipt.config.schedules import plan_of_job
from stipt.errors import ScheduleError, StiptError
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import alerts
from stipt.ledger.jobs import publishing, revisions
from stipt.ledger.jobs.publishing import Declared, DeclaredIn, FirstDue
from stipt.plans.plan import Plan
from stipt.rules.deliveries.alerts import Alert
from stipt.rules.history.events import Act
from stipt.rules.jobs.claim import USUAL_GRACE
from stipt.rules.jobs.doubts import Bounds, doubts_about
from stipt.rules.jobs.firing import next_due
from stipt.rules.jobs.revision import (
    END_OF_TIME,
    Policy,
    Revision,
    first_revision,
    moved_points,
    plan_changed,
)
from stipt.services.context import Context
from stipt.services.jobs import probes
from stipt.timeline.durations import DAY, format_duration
from stipt.timeline.instants import Instant, parse_instant

log = logging.getLogger("stipt")

_PUBLISHED_AT_ONCE = 5000
_SETTINGS = [each.name for each in fields(Policy) if each.name != "follows"]


@dataclass
class Compiled:
    jobs: list[Declared] = field(default_factory=list)
    faults: dict[str, StiptError] = field(default_factory=dict)


def declare(
    name: str, source: DeclaredIn, plan: Plan, settings: FiringSettings, put_in: Path | None = None
) -> Declared:
    """A job as it is published. `put_in` is the folder of the process that puts it, if one does."""
    values = {name: getattr(settings, name) for name in _SETTINGS}
    for bound in ("starts_at", "ends_at"):
        values[bound] = values[bound] and parse_instant(values[bound], plan.zone.tzinfo)
    values["to"] = tuple(dict.fromkeys(settings.to))
    values["retry"] = settings.retry and settings.retry.rule()
    values["wait_for"] = settings.wait_for and probes.kept(settings.wait_for, put_in)
    if settings.checkin:  # Every point is owed a word, and nothing is Stipt's to skip or to queue.
        values |= {"checkin": True, "to": (name,), "catch_up": "all", "overlap": "allow"}
        values["finish_by"] = settings.finish_by or format_duration(USUAL_GRACE)
    headers = settings.wait_for.headers if settings.wait_for else {}
    return Declared(name, source, plan, Policy(**values), headers=headers)


def following(job: Declared, leader: Policy) -> Declared:
    """A job that has no schedule of its own, with the bounds and labels of the one whose plan it has."""
    own = {key: getattr(job.policy, key) for key in INHERITED}
    taken = {key: getattr(leader, key) for key, value in own.items() if value is None}
    return replace(job, policy=replace(job.policy, follows=True, **taken))


def compile_jobs(context: Context) -> Compiled:
    """Compile the config's jobs. One job's fault does not keep the others from compiling."""
    compiled = Compiled()
    for name, job in context.config.jobs.items():
        try:
            plan = context.plans.keep(plan_of_job(name, job, context.folder, context.catalog))
            compiled.jobs.append(declare(name, DeclaredIn.CONFIG, plan, job))
        except Exception as error:
            compiled.faults[name] = explained(error, f"job {name}")
    return compiled


def explained(error: Exception, subject: str) -> StiptError:
    """An exception as an error that can be alerted.

    Even a bug that one definition brings out is that definition's fault alone.
    """
    if isinstance(error, StiptError):
        return error
    log.error("%s: reading it broke down", subject, exc_info=error)
    return StiptError(f"{subject}: reading it broke down ({type(error).__name__})", "this is a bug in Stipt")


def publish(context: Context, jobs: Sequence[Declared], act: Act | None = None) -> None:
    """Start a revision for each job that has changed.

    Plans are compared before the write, so that no lock is held while they are evaluated.
    """
    for job in jobs:
        if job.policy.wait_for and job.source is not DeclaredIn.PUT:
            context.declared_probes[probes.unfilled(job.policy.wait_for).definition] = job.headers
    for start in range(0, len(jobs), _PUBLISHED_AT_ONCE):
        chunk = jobs[start : start + _PUBLISHED_AT_ONCE]
        names = [job.name for job in chunk]
        with context.ledger.read() as tx:
            latest, sources, now = revisions.latest(tx, names), publishing.sources(tx, names), tx.now
        changed = [
            job for job in chunk if not job.matches(latest.get(job.name)) or sources[job.name] != job.source
        ]
        if finished := [job.name for job in chunk if job.name in latest and _is_a_list(job.plan)]:
            with context.ledger.write() as tx:
                publishing.drop_runways(tx, finished)
        if not changed:
            continue
        for job in changed:
            for warning in (*job.plan.warnings, *_never_fires(job, now), *_doubts(job, now)):
                log.warning("job %s: %s", job.name, warning)
        moved = {
            job.name: _compare(context, latest[job.name], job, now) for job in changed if job.name in sources
        }
        first_due = {job.name: _first_due(job, now) for job in changed}
        with context.ledger.write(act=act) as tx:
            for name in publishing.publish(tx, changed, first_due):
                if alert := moved.get(name):
                    alerts.raise_alert(tx, alert)
            _lead_followers(tx, {job.name: job.plan for job in changed if job.name in sources})


def _first_due(job: Declared, now: Instant) -> FirstDue:
    revision = first_revision(job.name, job.plan.snapshot.fingerprint, job.policy, now)
    try:
        return FirstDue(now, next_due(revision, job.plan, now))
    except Exception:  # Whatever it is, it is this job's alone. A runner finds it at once, and alerts.
        return FirstDue(now, now)


def _is_a_list(plan: Plan) -> bool:
    """Whether its points are written out in its definition, so that it ends with the last."""
    return not plan.awaited_data and any(each.implied for each in plan.coverage())


def _doubts(job: Declared, now: Instant) -> list[str]:
    return doubts_about(job.plan, job.policy.once_per, Bounds(job.policy.starts_at, job.policy.ends_at), now)


def _never_fires(job: Declared, now: Instant) -> list[str]:
    """A warning for a one-off whose instant has passed before it is published."""
    since = now if job.policy.starts_at is None else job.policy.starts_at
    if job.plan.snapshot.definition.language != "at" or job.plan.first_firing(since, END_OF_TIME) is not None:
        return []
    return [f"it has no point to come ({job.plan.describe()}), and a job never fires the past by itself"]


def _lead_followers(tx: Transaction, plans: dict[str, Plan]) -> None:
    """Give these jobs' plans to the jobs that have no schedule but theirs, and so on down."""
    followers = [each for each in revisions.chained(tx) if each.policy.follows] if plans else []
    while behind := [each for each in followers if each.policy.after[0] in plans]:
        plans = {each.job: plans[each.policy.after[0]] for each in behind}
        followers = [each for each in followers if each.job not in plans]
        sources = publishing.sources(tx, list(plans))
        publishing.publish(
            tx, [Declared(it.job, sources[it.job], plans[it.job], it.policy, it.id) for it in behind]
        )


def _compare(context: Context, current: Revision, job: Declared, now: Instant) -> Alert | None:
    """Log what a new snapshot does to the coming year, and alert what it does to the past month."""
    if current.fingerprint == job.plan.snapshot.fingerprint:
        return None
    try:
        old = context.plans.get(current.fingerprint)
    except ScheduleError:
        return None
    try:
        days = 365 if len(job.plan.firings(now, now + DAY).points) < 200 else 1
        added, removed = moved_points(old, job.plan, now, now + days * DAY)
        span = "year" if days > 1 else "day"
        log.info(
            "job %s: a new snapshot adds %d points and removes %d in the coming %s",
            job.name,
            len(added),
            len(removed),
            span,
        )
    except ScheduleError as error:
        log.info("job %s: a new snapshot, whose coming points were not counted: %s", job.name, error.message)
    with context.ledger.read() as tx:
        began = revisions.history(tx, job.name)[0].starts_at
    since = job.policy.starts_at
    # New data may move a coming point to before the job began. A program's edit is not meant for that time.
    if since is None and job.source is DeclaredIn.PUT and _was_edited(old, job.plan):
        since = began
    return plan_changed(job.name, old, job.plan, now, since, began=began, checkin=job.policy.checkin)


def _was_edited(old: Plan, new: Plan) -> bool:
    before, after = old.snapshot.definition, new.snapshot.definition
    return (before.text, before.tz) != (after.text, after.tz)


def declared_job(context: Context, name: str) -> Declared | None:
    """The job as this process's config or code has it, whatever the ledger holds."""
    if job := context.config.jobs.get(name):
        return declare(name, DeclaredIn.CONFIG, plan_of_job(name, job, context.folder, context.catalog), job)
    return (context.code_jobs or {}).get(name)
