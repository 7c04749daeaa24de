"""What a runner hands to a destination."""

from abc import ABC, abstractmethod
from contextvars import ContextVar
from dataclasses import dataclass

from stipt.clock import Clock
from stipt.rules.delivery import Outcome
from stipt.timeline.durations import SECOND, Duration
from stipt.timeline.instants import Instant

current_deadline: ContextVar[Instant | None] = ContextVar("current_deadline", default=None)
"""The deadline of the call inside which Python code is running. A watch made there inherits it."""

HAND_OVER = 30 * SECOND
"""How long a cluster may take to accept work, whose own deadline is much further off."""


@dataclass(frozen=True, slots=True)
class Call:
    key: str
    body: str
    """The message, as one line of JSON. Every repeat sends the same bytes."""
    deadline: Instant
    attempt: int
    clock: Clock


class Destination(ABC):
    """One receiver. It makes one call for each `send` and never retries."""

    idempotent = False
    timeout: Duration = 30 * SECOND
    """Of one call: as configured, or the default of its kind."""
    confirms_reading = True
    """Whether a report that it accepts counts as read."""

    @abstractmethod
    async def send(self, call: Call) -> Outcome:
        """Return by the call's deadline, and raise nothing. If cancelled, stop whatever was started."""

    async def aclose(self) -> None:  # noqa: B027
        """Let go of connections."""
