"""Whether all is well, and each reason why not."""

from pydantic import Field

from stipt.models.base import Moment, View


class Problem(View):
    """One reason why `status` is red."""

    kind: str
    """What sort of problem it is, such as `failed`, `missed` or `stale_runner`."""
    text: str
    """What is wrong, and what to do about it."""
    job: str | None = None
    key: str | None = None
    """What `dismiss` takes, where the problem can be dismissed."""


class RunnerStatus(View):
    """A live runner."""

    id: str
    host: str
    pid: int
    started_at: Moment
    seen_at: Moment
    draining: bool = False
    """Whether it has been told to stop, and only waits for its calls."""


class WaitingFiring(View):
    """A firing whose gate is shut. That is no problem in itself."""

    job: str
    scheduled_at: Moment
    until: Moment
    text: str


class Status(View):
    """Whether all is well."""

    ok: bool
    problems: list[Problem]
    runners: list[RunnerStatus]
    """The live ones."""
    waiting: list[WaitingFiring] = Field(default_factory=list)
    """The hundred whose time runs out first."""
