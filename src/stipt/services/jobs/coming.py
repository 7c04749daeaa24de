"""A job's coming firings, for a feed or a page."""

import numpy as np

from stipt.ledger.jobs import revisions
from stipt.plans.ics import to_ics
from stipt.plans.plan import Evaluation, Plan, Result
from stipt.plans.report import Report
from stipt.rules.jobs.firing import leading
from stipt.rules.jobs.revision import Revision
from stipt.services.context import Context
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant

FEED_SPAN = 366 * DAY
FEED_EVENTS = 1000


def feed(context: Context, name: str) -> str:
    """The coming firings as iCalendar. A paused job has none."""
    with context.ledger.read() as tx:
        revision = revisions.current(tx, name)
    plan = context.plans.get(revision.fingerprint)
    lo, hi = revision.window(tx.now, tx.now + FEED_SPAN)
    firings = [] if revision.paused else coming(revision, plan, lo, hi, FEED_EVENTS)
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


def coming(revision: Revision, plan: Plan, lo: Instant, hi: Instant, most: int) -> list[tuple[Instant, bool]]:
    """A revision's first points in a window, each with whether it is uncovered."""
    return leading(plan, *revision.window(lo, hi), most)
