"""A job as it stands."""

from typing import Literal

from stipt.models.base import Moment, View
from stipt.models.deliveries import DeliveryView

JobState = Literal["active", "paused", "finished", "broken", "unpublished"]


class JobView(View):
    """A job as it stands, with its next firing and its last delivery."""

    name: str
    state: JobState
    """`finished` has no point in the next ten years; `unpublished` is declared, but no runner has seen it."""
    language: str | None = None
    schedule: str | None = None
    description: str | None = None
    tz: str | None = None
    to: tuple[str, ...] = ()
    fingerprint: str | None = None
    next_at: Moment | None = None
    next_label: str | None = None
    last: DeliveryView | None = None
    error: str | None = None
