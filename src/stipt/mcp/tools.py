"""The tools. Their descriptions and errors are written for a model that has read nothing else."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from stipt.app.limits import DEFAULT_PAGE, LARGEST_PAGE
from stipt.app.remote import Remote
from stipt.config.fields import DurationSetting, Settings, Texts
from stipt.config.preview import Question
from stipt.config.reasons import Reasoned
from stipt.config.watches import Deadline, RemoteRequest
from stipt.models.audits import Audit, Why
from stipt.models.base import View
from stipt.models.watches import Acknowledged, Probes, Report, Watch

INSTRUCTIONS = """Stipt waits for you. Call `watch` once with a deadline. Then either `wait`, or go away and
read `inbox` later. Do not poll the thing yourself. Only the state `completed` means success: `expired` means
that the deadline came first. Call `ack` for each report that you have acted on."""


class Nothing(Settings):
    pass


class OneWatch(Settings):
    id: str
    """The `id` that `watch` gave."""


class Wait(OneWatch):
    patience: DurationSetting | None = Field(default=None, alias="for")
    """How long to wait in this call, such as 20s. Default, and at most: 45s."""


class Extend(Deadline, OneWatch):
    pass


class Cancel(Reasoned, OneWatch):
    pass


class Resolve(Reasoned, OneWatch):
    answer: str | None = None
    """What the requester is told."""


class Page(Settings):
    limit: int = Field(default=DEFAULT_PAGE, ge=1, le=LARGEST_PAGE)


class Ack(Reasoned):
    ids: Texts
    """The `id` of each report."""


class AuditWindow(Page):
    job: str | None = None
    """Default: all."""
    start: str | None = Field(default=None, alias="from")
    """A date or an instant. Default: the job's start."""
    end: str | None = Field(default=None, alias="to")
    """The first date or instant left out. Default: now."""


class When(Settings):
    job: str
    when: str
    """A date, or an instant."""


class Inbox(View):
    reports: list[Report]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    takes: type[BaseModel]
    gives: type[BaseModel] | None
    run: Callable[[Remote, Any], Awaitable[BaseModel | dict[str, Any]]]
    read_only: bool = False


def _blocking(work: Callable[[Remote, Any], BaseModel]) -> Callable[[Remote, Any], Awaitable[BaseModel]]:
    return lambda remote, given: asyncio.to_thread(work, remote, given)


TOOLS = (
    Tool(
        "probes",
        "List what can be watched here, with the `params` that each probe needs.",
        Nothing,
        Probes,
        _blocking(lambda remote, _: remote.probes()),
        read_only=True,
    ),
    Tool(
        "watch",
        "Start waiting for something until a deadline. It returns at once; the watch goes on without you. "
        "Give a `probe` with its `params`, or `signal` to wait for someone's `resolve`. "
        "Give a deadline, not a number of tries: `expires_in`, `expires_at`, or a `kind` of work that has "
        "been measured. Be generous, since looks cost nothing. "
        "Always give a `key`, so that a call that you repeat after a time-out makes no second watch. "
        "If `served` is false, nothing is looking yet. The ending goes to your inbox and each `reply_to`.",
        RemoteRequest,
        Watch,
        lambda remote, given: remote.watch(given),
    ),
    Tool(
        "wait",
        "Wait up to 45 seconds for a watch to end. It is given anyway. If `state` is still `waiting`, call "
        "this again or read `inbox` later: the watch is unaffected. Only `completed` is success, with its "
        "`answer`. `expired` is not: the deadline came first, and `reason` says whether the thing did not "
        "happen or could not be looked at. The report stays in your inbox until you `ack` it.",
        Wait,
        Watch,
        lambda remote, given: remote.wait(given.id, given.patience),
        read_only=True,
    ),
    Tool(
        "show",
        "Give a watch as it stands: its state, deadline, last observation and progress.",
        OneWatch,
        Watch,
        _blocking(lambda remote, given: remote.watches.show(given.id)),
        read_only=True,
    ),
    Tool(
        "inbox",
        "List your unread reports, oldest first. Read it when you start, for what ended while you were away. "
        "An `event` is an ending (`completed`, `failed`, `expired` or `cancelled`), a `late_answer` or "
        "`late_change` after expiry, `at_risk` (consider `extend`) or `degraded` (looks are failing).",
        Page,
        Inbox,
        _blocking(lambda remote, given: Inbox(reports=remote.watches.inbox(remote.name, given.limit))),
        read_only=True,
    ),
    Tool(
        "ack",
        "Mark reports as read, once you have acted on them. An ending that stays unread alerts the operator.",
        Ack,
        Acknowledged,
        _blocking(lambda remote, given: remote.ack(given.ids, given.reason)),
    ),
    Tool(
        "extend",
        "Move the deadline of a waiting watch later. `expires_in` counts from now.",
        Extend,
        Watch,
        lambda remote, given: remote.extend(given.id, given),
    ),
    Tool(
        "cancel",
        "End a watch whose answer you no longer need.",
        Cancel,
        Watch,
        _blocking(lambda remote, given: remote.watches.cancel(given.id, given.reason)),
    ),
    Tool(
        "resolve",
        "Complete a watch with an answer. This is how a `signal` watch ends. "
        "If the watch has expired it stays so, and its requester is told of a late answer.",
        Resolve,
        Watch,
        _blocking(lambda remote, given: remote.watches.resolve(given.id, given.answer, given.reason)),
    ),
    Tool(
        "next",
        "Compute the coming points of a schedule, such as the last business day of each month. Use this and "
        "not your own date arithmetic. A point inside an annotation lies beyond what the calendar covers.",
        Question,
        None,
        lambda remote, given: remote.preview(given),
        read_only=True,
    ),
    Tool(
        "audit",
        "Set the plan of the jobs against what was delivered. `ok` is false if anything went wrong, "
        "and each job's `faults` say what. `limit` bounds only the `rows`.",
        AuditWindow,
        Audit,
        _blocking(lambda remote, given: remote.audit(given.job, given.start, given.end, given.limit)),
        read_only=True,
    ),
    Tool(
        "why",
        "Tell why a job fired at an instant or on a date, or why it did not.",
        When,
        Why,
        _blocking(lambda remote, given: remote.why(given.job, given.when)),
        read_only=True,
    ),
)
