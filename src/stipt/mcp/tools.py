"""The tools. Their descriptions and errors are written for a model that has read nothing else."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from pydantic import AliasChoices, BaseModel, Field

from stipt.app.limits import DEFAULT_PAGE, LARGEST_PAGE
from stipt.app.remote import Remote
from stipt.config.fields import DurationSetting, Settings, Text, Texts
from stipt.config.preview import Question
from stipt.config.reasons import Reasoned
from stipt.config.reminders import ReminderRequest
from stipt.config.watches import Deadline, Progress, Questioning, QuestionText, RemoteRequest
from stipt.errors import StiptError
from stipt.models.audits import Audit, Why
from stipt.models.watches import Acknowledged, Probes, Reminder, Reminders, Reports, StateName, Watch, Watches

INSTRUCTIONS = """Stipt waits for you: for a thing (`watch`), an answer (`ask`) or a time (`remind`). Start
one, then `wait` or read `inbox` later. Do not poll the thing yourself. Put what you will need after a restart
in `data`, and give a `key`, so that a repeated call makes no second one. Only `completed` is success:
`expired` means that the deadline came first. `ack` each report that you have acted on."""


class Nothing(Settings):
    pass


class OneWatch(Settings):
    id: str
    """The watch's `id`."""


class Wait(OneWatch):
    patience: DurationSetting | None = Field(default=None, alias="for")
    """How long to wait in this call, such as 20s. Default, and at most: 45s."""
    or_warning: bool = False
    """Also return when it is `at_risk`, `silent` or `degraded`. Then `ack` that, and maybe `extend`."""


class Ask(Questioning):
    ask: Text = Field(validation_alias=AliasChoices("ask", "to"))
    """Whom to ask: `inbox:NAME` for an agent, or a destination for a person."""
    question: QuestionText


class ReportProgress(Progress, OneWatch):
    pass


class Extend(Deadline, OneWatch):
    pass


class WithReason(Reasoned, OneWatch):
    pass


class Resolve(Reasoned, OneWatch):
    answer: str | None = None
    """What the requester is told. It is text, so write any JSON out as a string."""


class Page(Settings):
    limit: int = Field(default=DEFAULT_PAGE, ge=1, le=LARGEST_PAGE)


class LaterPage(Page):
    after: str | None = None
    """The `next` of the page before."""


class ReadInbox(LaterPage):
    patience: DurationSetting = Field(default=0, alias="for")
    """How long to wait for a report if there is none, such as 20s. At most 45s."""


class ListWatches(LaterPage):
    state: StateName | None = None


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


def _watches(remote: Remote, given: ListWatches) -> Watches:
    return Watches.page(remote.watches.watches(None, given.state, given.after, given.limit + 1), given.limit)


def _reminders(remote: Remote, given: LaterPage) -> Reminders:
    return Reminders.page(remote.reminders.list(None, given.after, given.limit + 1), given.limit)


def _resolve(remote: Remote, given: Resolve) -> Watch:
    """A model that leaves the answer out has forgotten it, and could not give it afterwards."""
    if not (given.answer or "").strip() and remote.show(given.id).ask:
        raise StiptError("a question needs an `answer`", "give one, or decline with the tool `reject`")
    return remote.watches.resolve(given.id, given.answer, given.reason)


async def _inbox(remote: Remote, given: ReadInbox) -> Reports:
    return Reports.page(await remote.inbox(None, given.patience, given.limit + 1, given.after), given.limit)


TOOLS = (
    Tool(
        "probes",
        "List what can be watched here, with each probe's `params`.",
        Nothing,
        Probes,
        _blocking(lambda remote, _: remote.probes()),
        read_only=True,
    ),
    Tool(
        "watch",
        "Start waiting, until a deadline (`expires_in`), for a `probe`, a `signal`, a `callback`, or "
        "`all_of` or `any_of` your watches. It returns at once, and the ending goes to your inbox. "
        "Looks cost nothing, so be generous.",
        RemoteRequest,
        Watch,
        lambda remote, given: remote.watch(given),
    ),
    Tool(
        "ask",
        "Ask an agent or a person a question, with a deadline (`expires_in`). It gives a watch, whose "
        "`answer` comes to your inbox.",
        Ask,
        Watch,
        lambda remote, given: remote.watch(RemoteRequest.model_construct(**dict(given))),
    ),
    Tool(
        "wait",
        "Wait up to 45 seconds for a watch to end. If `state` is still `waiting`, call this again. Only "
        "`completed` is success; otherwise read `reason`. The report stays in your inbox until you `ack` it.",
        Wait,
        Watch,
        lambda remote, given: remote.wait(given.id, given.patience, or_warning=given.or_warning),
        read_only=True,
    ),
    Tool(
        "show",
        "Give a watch as it stands.",
        OneWatch,
        Watch,
        _blocking(lambda remote, given: remote.show(given.id)),
        read_only=True,
    ),
    Tool(
        "watches",
        "List your watches and the questions that you were asked, newest first.",
        ListWatches,
        Watches,
        _blocking(_watches),
        read_only=True,
    ),
    Tool(
        "inbox",
        "List your unread reports, oldest first, or wait `for` one. Read it when you start. An `event` is "
        "an ending, a late answer, a warning such as `at_risk`, a `reminder`, or a question: `asked` "
        "(`resolve` or `reject` its `watch.id`) or `withdrawn`.",
        ReadInbox,
        Reports,
        _inbox,
        read_only=True,
    ),
    Tool(
        "ack",
        "Mark reports as read, once you have acted on them.",
        Ack,
        Acknowledged,
        _blocking(lambda remote, given: remote.ack(given.ids, given.reason)),
    ),
    Tool(
        "extend",
        "Move the deadline of your watch later. `expires_in` counts from now.",
        Extend,
        Watch,
        lambda remote, given: remote.extend(given.id, given),
    ),
    Tool(
        "cancel",
        "End a watch, a question or a reminder of yours.",
        WithReason,
        Watch,
        _blocking(lambda remote, given: remote.cancel(given.id, given.reason)),
    ),
    Tool(
        "resolve",
        "Answer a question that you were asked, or a `signal`. After the deadline it is passed on as late.",
        Resolve,
        Watch,
        _blocking(_resolve),
    ),
    Tool(
        "reject",
        "Say that you will not answer a question. The asker is told your `reason`.",
        WithReason,
        Watch,
        _blocking(lambda remote, given: remote.watches.reject(given.id, given.reason)),
    ),
    Tool(
        "progress",
        "Tell the asker that you are still at work on a question, and how far you are.",
        ReportProgress,
        Watch,
        _blocking(lambda remote, given: remote.watches.progress(given.id, given)),
    ),
    Tool(
        "remind",
        "Have a `text` put in your inbox after a `delay`, `at` a time, or on a schedule with a `tz`. Each "
        "business day is a `cron` with a `calendar`.",
        ReminderRequest,
        Reminder,
        lambda remote, given: remote.remind(given),
    ),
    Tool("reminders", "List your reminders.", LaterPage, Reminders, _blocking(_reminders), read_only=True),
    Tool(
        "next",
        "Compute the coming points of a schedule, in place of your own date arithmetic. A point inside an "
        "annotation lies beyond what the calendar covers.",
        Question,
        None,
        lambda remote, given: remote.preview(given),
        read_only=True,
    ),
    Tool(
        "audit",
        "Set the plan of the jobs against what was delivered. If `ok` is false, each job's `faults` say why.",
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
