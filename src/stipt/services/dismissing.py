"""Taking failures and gaps out of `status`, by a key, a job or a destination."""

from contextlib import suppress

from stipt.errors import NotFound
from stipt.ledger.deliveries import alerts
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.jobs import gates, revisions
from stipt.rules.deliveries.states import WENT_WRONG, DeliveryState
from stipt.rules.history.events import Act
from stipt.rules.jobs.after import JobPoint
from stipt.services.context import Context


def dismiss(context: Context, key: str, act: Act) -> int:
    """Dismiss what a key, a job or a destination stands for, and give how many that was."""
    with context.ledger.write(act=act) as tx:
        jobs = [key]
        if not (deliveries.is_job(tx, key) or alerts.find(tx, key)):
            with_gaps = revisions.latest(tx, alerts.jobs_with_gaps(tx))
            jobs += [name for name, revision in with_gaps.items() if key in revision.policy.to]
        dismissed = deliveries.dismiss(tx, key) + alerts.dismiss(tx, key, jobs)
        if not (
            dismissed or context.has_destination(key) or alerts.find(tx, key) or deliveries.is_job(tx, key)
        ):
            deliveries.find(tx, key)  # Raises `NotFound`, unless it is a delivery with nothing to dismiss.
    return dismissed


def still_held_up(context: Context, key: str) -> dict[str, str]:
    """What waits right behind a delivery that went wrong, or a job's last one: a key for each job."""
    with context.ledger.read() as tx, suppress(NotFound):
        delivery = deliveries.last(tx, key) or deliveries.find(tx, key)
        if delivery.job and delivery.state in WENT_WRONG:
            return {
                behind.job: each.key
                for behind in gates.shut_for(tx, JobPoint(delivery.job, delivery.scheduled_at))
                for each in deliveries.at_point(tx, behind.job, behind.point)
                if each.state is DeliveryState.WAITING
            }
    return {}
