"""One job as the API and the dashboard show it."""

import numpy as np

from stipt.errors import ScheduleError
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.jobs import revisions
from stipt.models.jobs import JobState, JobView
from stipt.plans.ics import to_ics
from stipt.plans.plan import Evaluation, Result
from stipt.plans.report import Report
from stipt.rules.jobs.firing import leading
from stipt.services.context import Context
from stipt.services.jobs.listing import job_view
from stipt.timeline.durations import DAY

FEED_SPAN = 366 * DAY
FEED_EVENTS = 1000


def find_job(context: Context, name: str) -> JobView:
    """Raises NotFound."""
    with context.ledger.read() as tx:
        revision = revisions.current(tx, name)
        last = next(iter(deliveries.newest(tx, name, 1)), None)
    state: JobState = "paused" if revision.paused else "active"
    try:
        return job_view(name, state, context.plans.get(revision.fingerprint), revision.policy, tx.now, last)
    except ScheduleError as error:
        return JobView(name=name, state="broken", error=error.message)


def feed(context: Context, name: str) -> str:
    """The coming firings as iCalendar. A paused job has none."""
    with context.ledger.read() as tx:
        revision = revisions.current(tx, name)
    plan = context.plans.get(revision.fingerprint)
    lo, hi = revision.window(tx.now, tx.now + FEED_SPAN)
    firings = [] if revision.paused else leading(plan, lo, hi, FEED_EVENTS)
    labels = [
        " · ".join(
            filter(None, (plan.event(point, revision.policy.label_from).label, "uncovered" * uncovered))
        )
        for point, uncovered in firings
    ]
    points = np.array([point for point, _ in firings], np.int64)
    # The events' identifiers come from the source, which is the job so that they outlast its revisions.
    result = Result(f"{context.ledger.app} {name}", 1, points, labels=labels)
    return to_ics(Report(plan.zone, lo, hi, Evaluation((result,))), name)
