"""Whether all is well, and each reason why not."""

from stipt.models.base import Moment, View


class Problem(View):
    kind: str
    text: str
    """What is wrong, and what to do about it."""
    job: str | None = None
    key: str | None = None
    """What `dismiss` takes, where the problem can be dismissed."""


class RunnerStatus(View):
    id: str
    host: str
    pid: int
    started_at: Moment
    seen_at: Moment


class Status(View):
    ok: bool
    problems: list[Problem]
    runners: list[RunnerStatus]
    """The live ones."""
