"""The history: events, calls and seals."""

from pydantic import JsonValue

from stipt.models.base import Moment, View


class EventView(View):
    """Something that happened, and who did it."""

    at: Moment
    event: str
    job: str | None
    key: str | None
    """Of a delivery, a watch or an alert."""
    actor: str | None
    """The name of the token or of the system's user. None for the runner."""
    reason: str | None
    detail: str | None
    """One line for people."""
    about: str
    """`delivery`, `revision`, `gap`, `watch`, `pruning` or `app`."""
    number: int
    """Its place in the order of the history."""
    facts: dict[str, JsonValue]


class AuditCall(View):
    """One try at a delivery."""

    started_at: Moment
    finished_at: Moment | None
    outcome: str | None
    """`delivered`, `failed`, `unknown` or `not_taken`. None while the call is under way."""
    exit_code: int | None


class CallView(AuditCall):
    """One try at a delivery, with what came back."""

    detail: str | None
    output: str | None
