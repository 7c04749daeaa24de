"""What is alerted about a job's definition and its data."""

from stipt.rules.deliveries.alerts import Alert
from stipt.rules.messages import make_key
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant, format_instant

SHORT_RUNWAY = 75 * DAY


def runway(source: str, ends_at: Instant, job: str, jobs: int, now: Instant) -> Alert:
    readers = f"job {job}" + (f" and {jobs - 1} more" if jobs > 1 else "")
    when = f"ends in {(ends_at - now) // DAY} days" if ends_at > now else "has ended"
    text = f"The data in {source}, read by {readers}, {when} (at {format_instant(ends_at)})."
    return Alert("runway", f"runway {source} {ends_at}", text, job if jobs == 1 else None)


def table_failed(job: str, error: str) -> Alert:
    text = f"Job {job} stays on its last snapshot, as a table cannot be read: {error}"
    return Alert("table_failed", f"table_failed {job}", text, job, standing=True)


def reload_failed(job: str | None, error: str) -> Alert:
    subject = f"Job {job} keeps its last good revision" if job else "The last good config stays in force"
    return Alert("reload_failed", make_key("reload", job, error), f"{subject}: {error}", job, standing=True)


def broken_cause(job: str) -> str:
    return f"broken {job}"


def broken(job: str, error: str) -> Alert:
    text = f"Job {job} cannot fire, as its schedule cannot be evaluated: {error}"
    return Alert("failed", broken_cause(job), text, job, standing=True)


def unclaimed(job: str, at: Instant, fault: str) -> Alert:
    """The alert for a claim that the ledger refuses.

    There is one for each day, so that a frequent job does not flood.
    """
    when = format_instant(at)
    text = f"Job {job}: what was due at {when} did not fire, as the ledger cannot record it ({fault})."
    return Alert("failed", f"unclaimed {job} {when[:10]}", text, job, standing=True)
