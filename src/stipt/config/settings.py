"""The settings that `stipt.toml` and the Python API share.

`${NAME}` stays as written here, and is filled in only where a value is used, so that settings can be
stored and shown without their secrets. The fields' docstrings are what editors show.
"""

import re
from collections.abc import Collection, Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Annotated, Literal, NotRequired, Self, TypedDict

from pydantic import AfterValidator, Field, model_validator

from stipt.config.environment import expand
from stipt.config.fields import (
    Command,
    Data,
    DurationSetting,
    Environment,
    Function,
    Headers,
    HttpUrl,
    Moment,
    Name,
    Refusal,
    Settings,
    Text,
    Texts,
    Timeout,
    refusing,
    validate,
)
from stipt.config.gates import (
    FinishBy,
    RetryKeywords,
    RetrySettings,
    WaitForKeywords,
    WaitForSettings,
    WaitUntil,
    refuse_a_circle,
)
from stipt.config.probes import ProbeSettings
from stipt.config.tables import CalendarSettings, TableSettings
from stipt.errors import StiptError, nearest
from stipt.rules.history.seals import SigningKey
from stipt.rules.placeholders import check_template
from stipt.tables.calendars import is_name
from stipt.tables.source import file_hint
from stipt.timeline.durations import DAY
from stipt.timeline.instants import parse_instant

__all__ = [
    "Config",
    "DestinationSettings",
    "FiringSettings",
    "JobSettings",
    "TokenSettings",
    "validate",
]

MOST_AWAITED = 1000
INHERITED = ("starts_at", "ends_at", "label_from")
"""What a job with no schedule takes along with one, unless it has its own."""

_SCHEDULE_KINDS = ("file", "kairos", "cron", "rrule")
# Each kind of destination, and the keys that only it takes.
_DESTINATION_KINDS = {
    "file": (),
    "run": ("cwd", "env"),
    "webhook": ("secret", "headers"),
    "notify": (),
    "python": (),
    "celery": ("broker", "queue"),
    "temporal": ("address", "namespace", "task_queue", "api_key", "unlimited"),
}
_REQUIRED_KEYS = {
    "celery": {"broker": "${BROKER_URL}"},
    "temporal": {"address": "localhost:7233", "task_queue": "payroll"},
}


def _template(text: str) -> str:
    check_template(text)
    return text


Template = Annotated[str, AfterValidator(refusing(_template))]


def _only_one(settings: Settings, keys: Collection[str], what: str) -> str:
    given = [key for key in keys if getattr(settings, key) is not None]
    if not given:
        raise Refusal(f"it has no {what}", f"give it one of {', '.join(keys)}")
    if len(given) > 1:
        raise Refusal(f"it has both `{given[0]}` and `{given[1]}`", f"keep one {what}", given[1])
    return given[0]


def _refuse_keys(settings: Settings, keys: Iterable[str], owner: str) -> None:
    for key in keys:
        if getattr(settings, key):
            raise Refusal(f"this key only goes with {owner}", None, key)


def _require_known(names: Iterable[str], known: Collection[str], section: str, *keys: str) -> None:
    for name in names:
        if name not in known:
            hint = file_hint(name) or nearest(name, known) or f"add [{section}s.{name}]"
            raise Refusal(f"there is no {section} `{name}`", hint, *keys)


class FiringSettings(Settings):
    """How a job fires, whatever its schedule."""

    to: Texts = ()
    """The destinations that each firing goes to."""
    message: Template | None = None
    """The text of the message, with placeholders such as {label}."""
    title: Template | None = None
    """A title, for destinations that show one."""
    data: Data = None
    """Any JSON value, sent along with each firing."""
    lookback: Timeout = DAY
    """How late a firing may still start. An older one is missed, and alerted."""
    catch_up: Literal["latest", "all"] = "latest"
    """Of several due or queued firings, whether only the newest is sent."""
    overlap: Literal["queue", "allow", "skip"] = "queue"
    """What a firing does while the previous one is still running."""
    once_per: Literal["instant", "day", "week", "month"] = "instant"
    """The civil period in which the job fires at most once, even if new data moves the firing."""
    starts_at: Moment | None = None
    """When the job starts: a date or an instant, in the job's zone unless it has an offset."""
    ends_at: Moment | None = None
    """When the job ends: a date or an instant, in the job's zone unless it has an offset."""
    timeout: Timeout | None = None
    """How long a firing may run."""
    jitter: DurationSetting = 0
    """The longest delay added to each firing. The delay is derived from the firing's key."""
    on_uncovered: Literal["fire", "hold"] = "fire"
    """What happens to a firing that rests on a table that has run out. Both are alerted."""
    label_from: Text | None = None
    """The table that gives a firing its label, where the schedule reads several with labels."""
    after: Annotated[Texts, Field(max_length=MOST_AWAITED)] = ()
    """The jobs that must have succeeded first. A job with no schedule takes that of the first of them."""
    wait_for: WaitForSettings | None = None
    """What each firing waits for: a probe's keys, or `probe` and `params`."""
    wait_until: WaitUntil | None = None
    """When to give up waiting: a duration after the point, or a time of day. Default: after `lookback`."""
    finish_by: FinishBy | None = None
    """When it has to be done: a duration after the point, a time of day, or "measured". It stops nothing."""
    retry: RetrySettings | None = None
    """When a call that answered with a failure is made again."""

    @model_validator(mode="after")
    def _check_waiting(self) -> Self:
        if not (self.after or self.wait_for):
            _refuse_keys(self, ["wait_until"], "`after` or `wait_for`")
        return self

    @model_validator(mode="after")
    def _check_period(self) -> Self:
        if self.starts_at and self.ends_at:
            start, end = self.starts_at, self.ends_at
            # The job's zone is not known here, so a civil time compares only roughly with an instant.
            civil = {not isinstance(each, datetime) or each.tzinfo is None for each in (start, end)}
            if parse_instant(end, UTC) + DAY * (len(civil) - 1) < parse_instant(start, UTC):
                raise Refusal("it is before `starts_at`", None, "ends_at")
        return self


class JobKeywords(TypedDict, total=False):
    """`FiringSettings` as Python callers give them, for type checkers and editors."""

    to: str | Sequence[str]
    message: str | None
    title: str | None
    data: object
    lookback: str | timedelta
    catch_up: Literal["latest", "all"]
    overlap: Literal["queue", "allow", "skip"]
    once_per: Literal["instant", "day", "week", "month"]
    starts_at: date | str | None
    ends_at: date | str | None
    timeout: str | timedelta | None
    jitter: str | timedelta
    on_uncovered: Literal["fire", "hold"]
    label_from: str | None
    after: str | Sequence[str]
    wait_for: WaitForKeywords | None
    wait_until: str | timedelta | time | None
    finish_by: str | timedelta | time | None
    retry: RetryKeywords | None


class JobSettings(FiringSettings):
    """A schedule with destinations."""

    file: Text | None = None
    """A .kairos file that holds the schedule, relative to the config."""
    kairos: Text | None = None
    """The schedule as a Kairos expression, or a whole program."""
    cron: Text | None = None
    """The schedule as a cron expression."""
    rrule: Text | None = None
    """The schedule as an RFC 5545 rule, with its DTSTART."""
    tz: Text | None = None
    """The zone, such as Europe/Amsterdam, of a schedule that does not name its own."""
    calendar: Texts = ()
    """The calendars, tables or sources that decide `bizDay` in a Kairos expression."""
    run: Command | None = None
    """A command to run, as a destination that is named after the job."""
    cwd: Text | None = None
    """The folder that `run` runs in. Default: the config's."""
    env: Environment = Field(default_factory=dict)
    """Environment variables for `run`."""

    @property
    def has_schedule(self) -> bool:
        return any(getattr(self, kind) is not None for kind in _SCHEDULE_KINDS)

    def with_schedule_of(self, leader: "JobSettings") -> Self:
        """With another job's schedule, and with its bounds and labels unless it has its own."""
        taken = {key: getattr(leader, key) for key in (*_SCHEDULE_KINDS, "tz", "calendar")}
        taken |= {key: getattr(self, key) or getattr(leader, key) for key in INHERITED}
        return self.model_copy(update=taken)

    @model_validator(mode="after")
    def _check_job(self) -> Self:
        if not self.has_schedule and self.after:
            _refuse_keys(self, ["calendar"], "a Kairos schedule of its own")
        elif _only_one(self, _SCHEDULE_KINDS, "schedule") in ("cron", "rrule"):
            _refuse_keys(self, ["calendar"], "a Kairos schedule")
        if self.tz is None and (self.cron or (self.kairos and not re.search(r"\btz\s*:", self.kairos))):
            raise Refusal("it has no time zone", 'add one, such as tz = "Europe/Amsterdam" or tz = "UTC"')
        if self.run is None:
            _refuse_keys(self, _DESTINATION_KINDS["run"], "`run`")
            if not self.to:
                raise Refusal("it has no destination", 'add to = ["NAME"] or run = "COMMAND"')
        return self


class DestinationSettings(Settings):
    """Where firings, reports and alerts go. It is of exactly one kind."""

    file: Text | None = None
    """A file that gets one JSON message a line, relative to the config."""
    run: Command | None = None
    """A command that gets the message on standard input: a string for /bin/sh, or a list of arguments."""
    webhook: HttpUrl | None = None
    """A URL that the message is posted to."""
    notify: Text | None = None
    """An Apprise URL, or several with spaces between them, for chat, mail and push services."""
    python: Function | None = None
    """A function to call, as package.module:function."""
    celery: Text | None = None
    """The name of a Celery task to send."""
    temporal: Text | None = None
    """The name of a Temporal workflow to start."""

    idempotent: bool = False
    """Whether the receiver drops a repeated key, so that a call in doubt may be repeated."""
    timeout: Timeout | None = None
    """How long one call may take. Default: 30s, and 24h for run and python. For celery it is the task's
    expiry, and Temporal ends a workflow that has run for so long: both 24h by default."""
    replies: bool = False
    """Whether callers over HTTP and MCP may have their reports sent here."""

    cwd: Text | None = None
    """For run: the folder to run in. Default: the config's."""
    env: Environment = Field(default_factory=dict)
    """For run: environment variables to add."""
    secret: Text | None = None
    """For webhook: the secret that requests are signed with: whsec_ and then base64."""
    headers: Headers = Field(default_factory=dict)
    """For webhook: headers to add."""
    broker: Text | None = None
    """For celery: the broker's URL."""
    queue: Text | None = None
    """For celery: the queue. Default: celery."""
    address: Text | None = None
    """For temporal: the server, as host:port."""
    namespace: Text | None = None
    """For temporal: the namespace. Default: default."""
    task_queue: Text | None = None
    """For temporal: the task queue that the workflow's workers poll."""
    api_key: Text | None = None
    """For temporal: an API key, which also turns TLS on."""
    unlimited: bool = False
    """For temporal: whether the workflow may run past `timeout`, for as long as it needs."""

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        kind = _only_one(self, _DESTINATION_KINDS, "kind")
        for other, keys in _DESTINATION_KINDS.items():
            if other != kind:
                _refuse_keys(self, keys, f"`{other}`")
        for key, example in _REQUIRED_KEYS.get(kind, {}).items():
            if getattr(self, key) is None:
                raise Refusal(f"`{kind}` needs `{key}`", f'add it, such as {key} = "{example}"')
        return self


class TokenSettings(Settings):
    """A requester's access over HTTP."""

    token: Text
    """The bearer token, best given as ${NAME}."""
    admin: bool = False
    """Whether it reaches everything, not just this requester's watches and inbox."""


class SealSettings(Settings):
    """How the history is sealed, so that an auditor can tell that it has not been rewritten."""

    signing_key: Text
    """The `signing_key` from `stipt keygen`, best given as ${NAME}."""
    to: Texts = ()
    """The destinations that get each seal. Choose ones that the ledger's owner cannot edit."""
    every: Timeout = DAY
    """The time between seals."""

    def key(self) -> SigningKey:
        return SigningKey.parse(expand(self.signing_key))


class SealKeywords(TypedDict):
    """`SealSettings` as Python callers give them."""

    signing_key: str
    to: NotRequired[str | Sequence[str]]
    every: NotRequired[str | timedelta]


class Config(Settings):
    """The settings of one Stipt app."""

    app: Name = "stipt"
    """The name that keeps this app apart from others in the same ledger."""
    database: Text | None = None
    """The ledger: a URL, or the path of a SQLite file. Default: stipt.db beside the config."""
    alerts: Texts = ()
    """The destinations that hear of failures, gaps, unread reports and short runway."""
    heartbeat: HttpUrl | None = None
    """A URL that is called each minute while all is well, so that a dead runner is noticed."""
    concurrency: int = Field(default=64, ge=1, le=10_000, strict=True)
    """How many calls one runner makes at a time to each destination."""
    run_stored_commands: bool = False
    """On PostgreSQL, whether this runner executes the commands of watches that others wrote to the ledger."""
    allowed_hosts: Texts = ()
    """Host names by which the server may be addressed, beside the one that it listens on."""

    jobs: dict[Name, JobSettings] = Field(default_factory=dict)
    """Schedules with destinations, by name."""
    destinations: dict[Name, DestinationSettings] = Field(default_factory=dict)
    """Where firings, reports and alerts go, by name."""
    tables: dict[Name, TableSettings] = Field(default_factory=dict)
    """Calendar data that schedules read, by name."""
    calendars: dict[Name, CalendarSettings] = Field(default_factory=dict)
    """Business-day calendars, by name."""
    probes: dict[Name, ProbeSettings] = Field(default_factory=dict)
    """The probes that callers may name."""
    tokens: dict[Name, TokenSettings] = Field(default_factory=dict)
    """Bearer tokens for HTTP, by requester."""
    seal: SealSettings | None = None
    """How the history is sealed. Without this it is kept, but nothing is signed."""

    @model_validator(mode="after")
    def _check_destinations(self) -> Self:
        commands = {name for name, job in self.jobs.items() if job.run is not None}
        for name in sorted(commands & self.destinations.keys()):
            message = f"this makes a destination `{name}`, but there already is one"
            raise Refusal(message, "rename the job or the destination", "jobs", name, "run")
        known = commands | self.destinations.keys()
        _require_known(self.alerts, known, "destination", "alerts")
        _require_known(self.seal.to if self.seal else (), known, "destination", "seal", "to")
        for name, job in self.jobs.items():
            _require_known(job.to, known, "destination", "jobs", name, "to")
        return self

    @model_validator(mode="after")
    def _check_calendars(self) -> Self:
        for name, calendar in self.calendars.items():
            for key, entries in (("closed", calendar.closed), ("open", calendar.open)):
                _require_known(filter(is_name, entries), self.tables, "table", "calendars", name, key)
        known = self.calendars.keys() | self.tables.keys()
        for name, job in self.jobs.items():
            _require_known(filter(is_name, job.calendar), known, "calendar", "jobs", name, "calendar")
        return self

    @model_validator(mode="after")
    def _check_gates(self) -> Self:
        for name, job in self.jobs.items():
            _require_known(job.after, self.jobs, "job", "jobs", name, "after")
            try:
                if job.wait_for:
                    job.wait_for.check_against(self.probes)
            except StiptError as error:
                raise Refusal(error.message, error.hint, "jobs", name, "wait_for") from None
        try:
            refuse_a_circle({name: job.after for name, job in self.jobs.items() if job.after})
        except Refusal as circle:
            raise Refusal(str(circle), circle.hint, "jobs", *circle.keys, "after") from None
        for name, job in self.jobs.items():
            if not job.has_schedule and job.tz and job.tz != self.leader_of(name).tz:
                hint = "take `tz` out, or give the job a schedule of its own"
                raise Refusal(
                    f"it has the schedule of `{job.after[0]}`, and so its zone", hint, "jobs", name, "tz"
                )
        return self

    def leader_of(self, name: str) -> JobSettings:
        """The job whose schedule a job has, which may be itself."""
        while not self.jobs[name].has_schedule:
            name = self.jobs[name].after[0]
        return self.jobs[name]
