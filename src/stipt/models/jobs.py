"""A job as it stands."""

from typing import Literal

from pydantic import JsonValue

from stipt.models.base import Moment, View
from stipt.models.deliveries import DeliveryView

JobState = Literal["active", "paused", "finished", "broken", "unpublished", "removed"]


class JobView(View):
    """A job as it stands, with its next firing and its last delivery."""

    name: str
    state: JobState
    """`finished` has no point in the next ten years; `unpublished` is declared, but no runner has seen it."""
    language: str | None = None
    schedule: str | None = None
    description: str | None = None
    """The job's own, or else `meaning`."""
    tz: str | None = None
    to: tuple[str, ...] = ()
    fingerprint: str | None = None
    next_at: Moment | None = None
    next_label: str | None = None
    last: DeliveryView | None = None
    error: str | None = None
    after: tuple[str, ...] = ()
    wait_for: str | None = None
    """What its probe looks at, with its placeholders."""
    wait_until: str | None = None
    finish_by: str | None = None
    checkin: bool = False
    ping_url: str | None = None
    """Where a check-in job says that it has run. Whoever has it can do so."""
    meaning: str | None = None
    """The schedule in words, where its text does not speak for itself."""
    tags: tuple[str, ...] = ()
    alerts: tuple[str, ...] | None = None
    """Its own destinations for alerts, if it has any."""
    paused_until: Moment | None = None
    failing_since: Moment | None = None
    """When it first failed, if it has not succeeded since."""
    data: JsonValue = None
    """What is sent along with each of its firings."""


def gate_in_words(job: JobView) -> str:
    """What a job waits for and when it has to be done. Empty for a job that has neither."""
    parts = (
        f"after {', '.join(job.after)}" if job.after else None,
        job.wait_for and f"waits for {job.wait_for}",
        job.wait_until and f"{'for up to' if job.wait_until[-1].isalpha() else 'until'} {job.wait_until}",
        job.finish_by and f"finish by {job.finish_by}",
    )
    return "; ".join(filter(None, parts)).replace("; until ", " until ").replace("; for up to ", ", up to ")
