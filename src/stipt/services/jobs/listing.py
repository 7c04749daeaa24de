"""Jobs as they stand: each with its next firing and its last delivery."""

from collections.abc import Mapping
from datetime import UTC
from itertools import islice
from typing import Any

from stipt.config.fields import check_name
from stipt.errors import NotFound, ScheduleError, StiptError
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import failing
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.views import delivery_views
from stipt.ledger.jobs import revisions
from stipt.ledger.jobs.chain import Chain
from stipt.ledger.jobs.outlook import Outlook
from stipt.models.base import moment
from stipt.models.jobs import JobView
from stipt.plans.plan import Plan
from stipt.proof.evidence import as_if_published
from stipt.rules.jobs.firing import FAR_HORIZON
from stipt.rules.jobs.revision import END_OF_TIME, Revision
from stipt.services.context import Context
from stipt.services.jobs import probes
from stipt.services.jobs.declaring import declared_job
from stipt.services.jobs.ping_keys import PingKeys


def list_jobs(
    context: Context,
    after: str = "",
    limit: int | None = None,
    tag: str | None = None,
    only_failing: bool = False,
) -> list[JobView]:
    if limit is not None and limit < 0:
        raise StiptError(f"`limit` cannot be {limit}", "leave it out to get all")
    declared = {name: job.tags for name, job in context.declared_settings().items()}
    with context.ledger.read() as tx:
        if only_failing:
            found = _current(tx, list(failing.since(tx)))
        elif tag is None:
            found = revisions.current_page(tx, after, limit)
        else:
            found = [
                *islice(revisions.tagged(tx, check_name(tag), after), limit),
                *_current(tx, [it for it in declared if tag in declared[it]]),
            ]
        current = {each.job: each for each in found}
        tags = ({} if only_failing else declared) | {each.job: each.policy.tags for each in found}
        names = sorted(name for name in tags if name > after and (tag is None or tag in tags[name]))[:limit]
        context.plans.prefetch(current[name] for name in names if name in current)
        views = _views(context, tx, {name: current.get(name) for name in names})
    return _with_urls(context, views)


def find_job(context: Context, name: str) -> JobView:
    """One job that has been published, even if it has since been removed. Raises `NotFound`."""
    with context.ledger.read() as tx:
        views = _views(
            context, tx, {name: revisions.latest(tx, [name]).get(name) or revisions.current(tx, name)}
        )
    return _with_urls(context, views)[0]


def jobs_named(context: Context, names: list[str]) -> list[JobView]:
    """These jobs, in this order. One that has been removed but is declared again is `unpublished`."""
    with context.ledger.read() as tx:
        latest = revisions.latest(tx, names).values()
        found = {each.job: each for each in latest if each.ends_at is None or not context.declares(each.job)}
        context.plans.prefetch(found.values())
        views = _views(context, tx, {name: found.get(name) for name in names})
    return _with_urls(context, views)


def _current(tx: Transaction, names: list[str]) -> list[Revision]:
    return [each for each in revisions.latest(tx, names).values() if each.ends_at is None]


def _with_urls(context: Context, jobs: list[JobView]) -> list[JobView]:
    keys = PingKeys(context)
    return [
        job.model_copy(update={"ping_url": keys.url(job.name)})
        if job.checkin and job.state != "removed"
        else job
        for job in jobs
    ]


def _views(context: Context, tx: Transaction, jobs: Mapping[str, Revision | None]) -> list[JobView]:
    found = [newest for job in jobs if (newest := deliveries.last(tx, job))]
    last, since = {view.job: view for view in delivery_views(tx, found)}, failing.since(tx, list(jobs))
    chain, views = context.chain(tx), []
    for name, revision in jobs.items():
        facts = {"name": name, "last": last.get(name), "failing_since": moment(since.get(name), UTC)}
        try:
            if revision:
                facts |= _facts(tx, chain, revision, chain.plan(revision))
            elif job := declared_job(context, name):
                facts |= _facts(tx, chain, as_if_published(job, tx.now), job.plan) | {"state": "unpublished"}
            else:
                raise NotFound(f"the job `{name}` has just been removed from the config")
        except ScheduleError as error:
            facts = {"name": name, "state": "broken", "error": error.message}
        views.append(JobView.model_validate(facts))
    return views


def _facts(tx: Transaction, chain: Chain, revision: Revision, plan: Plan) -> dict[str, Any]:
    policy, definition = revision.policy, plan.snapshot.definition
    try:
        outlook = _outlook(tx, chain, revision, plan)
    except ScheduleError as fault:
        outlook = {"state": "broken", "error": fault.message}
    plain = ("to", "after", "wait_until", "finish_by", "checkin", "tags", "alerts", "data")
    return {
        **outlook,
        **{name: getattr(policy, name) for name in plain},
        "language": definition.language,
        "schedule": definition.text.strip(),
        "description": policy.description or plan.describe(),
        "meaning": plan.describe(),
        "tz": plan.zone.name,
        "fingerprint": plan.snapshot.fingerprint,
        "wait_for": probes.summary(policy.wait_for) if policy.wait_for else None,
    }


def _outlook(tx: Transaction, chain: Chain, revision: Revision, plan: Plan) -> dict[str, Any]:
    """Its state, and its next firing."""
    if revision.ends_at is not None:
        return {"state": "removed"}
    zone, lo = plan.zone.tzinfo, revision.window(tx.now)[0]
    hi = END_OF_TIME if plan.snapshot.definition.language in ("at", "every") else lo + FAR_HORIZON
    facts: dict[str, Any] = {"state": "active"}
    if revision.is_paused_at(tx.now):
        facts = {"state": "paused", "paused_until": moment(revision.resume_at, zone)}
    if ahead := Outlook(tx, chain, revision, plan).firings(lo, hi, 1):
        point, label_from = ahead[0][0], revision.policy.label_from
        return facts | {"next_at": moment(point, zone), "next_label": plan.event(point, label_from).label}
    lo, hi = revision.window(min(lo, revision.cursor), hi)  # A point that is still to be claimed counts.
    is_over = facts["state"] == "active" and (lo == hi or plan.first_firing(lo, hi) is None)
    return {"state": "finished"} if is_over else facts
