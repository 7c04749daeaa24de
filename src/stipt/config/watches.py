"""What a request for a watch may say, and the part of it that is stored to look with."""

import json
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Self, TypedDict

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stipt.config.fields import (
    Data,
    DurationSetting,
    Name,
    Refusal,
    Settings,
    Text,
    Texts,
    Timeout,
    refuse_keys,
    the_one_of,
)
from stipt.config.probes import PROBE_KINDS, LookKeywords, LookSettings
from stipt.config.reasons import Reason, Reasoned
from stipt.config.timing import InstantText
from stipt.rules.redaction import printable
from stipt.rules.watches.steps import WatchEvent
from stipt.rules.watches.ties import MOST_MEMBERS
from stipt.rules.watches.watch import DEFAULT_UNREAD_AFTER

MOST_REPLIES = 20
LONGEST_LABEL = 200
LONGEST_QUESTION = 4000
LONGEST_NOTE = 1000
MOST_CHOICES = 20
LARGEST_DATA = 64 * 1024
SENT_KINDS = ("signal", "ask", "callback", "all_of", "any_of")
"""The keys that stand in place of a probe, and look at nothing."""
_STATED = ("expires_at", "expires_in", "expires_on")


def at_most(longest: int) -> AfterValidator:
    def check(text: str) -> str:
        if len(text) > longest:
            raise Refusal(f"it is longer than {longest:,} characters")
        return text

    return AfterValidator(check)


def _few(most: int) -> AfterValidator:
    def check(items: tuple[str, ...]) -> tuple[str, ...]:
        if len(items) > most:
            raise Refusal(f"there are more than {most}")
        return items

    return AfterValidator(check)


def _labels(items: tuple[str, ...]) -> tuple[str, ...]:
    if any(len(each) > LONGEST_LABEL for each in items):
        raise Refusal(f"one is longer than {LONGEST_LABEL} characters")
    return items


def _small(data: object) -> object:
    if len(json.dumps(data, ensure_ascii=False).encode()) > LARGEST_DATA:
        raise Refusal(
            f"it is larger than {LARGEST_DATA // 1024} KiB as JSON", "store it elsewhere, and give its id"
        )
    return data


def _routes(value: object) -> object:
    """Recipients by event. They may also be given as the flag takes them."""
    pairs = [value] if isinstance(value, str) else value
    if not isinstance(pairs, list | tuple):
        return value
    if not all(isinstance(pair, str) and "=" in pair for pair in pairs):
        raise Refusal("it takes an event and a destination", "write it like expired=pager")
    routes: dict[str, list[str]] = {}
    for event, _, to in (pair.partition("=") for pair in pairs):
        routes.setdefault(event, []).append(to)
    return routes


def _mended(name: object) -> object:
    """A name with U+FFFD for half of a character.

    A name is only read by people, so one that was cut in the middle of a character is taken.
    """
    return printable(name) if isinstance(name, str) and "\0" not in name else name


Label = Annotated[Text, at_most(LONGEST_LABEL)]
QuestionText = Annotated[Text, at_most(LONGEST_QUESTION)]
Recipients = Annotated[Texts, _few(MOST_REPLIES)]
Members = Annotated[Texts, _few(MOST_MEMBERS), AfterValidator(_labels)]
OwnData = Annotated[Data, AfterValidator(_small)]
Size = Annotated[float, Field(ge=1e-9, le=1e18)]


class Deadline(Settings):
    """When to stop waiting: one of `expires_at`, `expires_in` and `expires_on`, or else a `kind`."""

    expires_at: InstantText | None = None
    """An instant, such as 2027-01-31T17:00:00+01:00. With `tz`, 17:00 is the next such time."""
    expires_in: Timeout | None = None
    """A duration from now, such as 90m."""
    expires_on: Text | None = None
    """A Kairos expression in which `now` is a table of one point. Its first later point is the deadline."""
    tz: Text | None = None
    """The zone of `expires_on`, and of an `expires_at` that has no offset."""
    calendar: Texts = ()
    """What decides `bizDay` in `expires_on`."""
    kind: Name | None = None
    """The kind of work. Its duration is recorded, and earlier ones give the deadline if none is stated."""
    size: Size | None = None
    """How much work there is, in any unit that the kind always uses."""
    detach: bool = False
    """Do not cut the deadline to that of the job or check that asks."""
    reason: Reason = None

    @model_validator(mode="after")
    def _check_deadline(self) -> Self:
        stated = [key for key in _STATED if getattr(self, key) is not None]
        if len(stated) > 1:
            raise Refusal(f"it has both `{stated[0]}` and `{stated[1]}`", "keep one deadline")
        if self.size is not None and self.kind is None:
            raise Refusal("this only goes with `kind`", None, "size")
        if self.calendar and self.expires_on is None:
            raise Refusal("this only goes with `expires_on`", None, "calendar")
        return self


class Reporting(Deadline):
    """What any request may give, whatever it waits for."""

    requester: Name | None = None
    """Whose inbox the reports go to."""
    reply_to: Recipients = ()
    """Destinations, or `inbox:NAME`, that get the reports too."""
    on: Annotated[dict[WatchEvent, Recipients], BeforeValidator(_routes)] = Field(default_factory=dict)
    """The same for single events, such as {"expired": "pager"}."""
    data: OwnData = None
    """Any JSON value. It comes back with every report."""
    parent: Label | None = None
    """A watch whose deadline bounds this one, and whose ending cancels it."""
    silent_after: Timeout | None = None
    """Report `silent` when no progress has come for this long."""
    linger: DurationSetting | None = None
    """How long to go on looking after expiry. Default: the time allowed, at most 24h."""
    unread_after: DurationSetting = DEFAULT_UNREAD_AFTER
    """When an unread ending is alerted. Default: 15m."""
    name: Annotated[Label, BeforeValidator(_mended)] | None = None
    """What is waited for, in words."""
    key: Label | None = None
    """A repeat of the request with the same key gives the same watch."""

    @property
    def recipients(self) -> list[str]:
        return [*self.reply_to, *(to for each in self.on.values() for to in each)]


class Questioning(Reporting):
    """A request that may be a question."""

    ask: Text | None = None
    """Whom to ask: `inbox:NAME` for an agent, or a destination, which gets a link for a person."""
    question: QuestionText | None = None
    choices: Annotated[Texts, _few(MOST_CHOICES), AfterValidator(_labels)] = ()
    """The only answers that are allowed. Default: any text."""

    @model_validator(mode="before")
    @classmethod
    def _take_the_choice_flag(cls, data: object) -> object:
        if isinstance(data, dict) and "choice" in data:
            if "choices" in data:
                raise Refusal("it has both `choice` and `choices`", "keep `choices`")
            return {"choices" if key == "choice" else key: value for key, value in data.items()}
        return data

    @model_validator(mode="after")
    def _check_question(self) -> Self:
        if self.ask is None:
            refuse_keys(self, ("question", "choices"), "`ask`")
        elif self.question is None:
            raise Refusal("`ask` needs a `question`")
        return self


class Asking(Questioning):
    """All of a request that a remote caller may give."""

    probe: Name | None = None
    """The name of a probe in the config."""
    params: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(default_factory=dict)
    """The values of that probe's parameters."""
    signal: bool = False
    """Wait for `resolve`, and look at nothing."""
    callback: bool = False
    """Wait for a POST to the watch's `callback_url`."""
    all_of: Members = ()
    """Wait until all of these watches of yours have completed."""
    any_of: Members = ()
    """Wait until one of these watches of yours has completed."""
    cancel_rest: bool = False
    """When the group ends, cancel the members that are still waiting."""

    @property
    def is_sent(self) -> bool:
        """Whether its answer is sent to it, so that there is nothing to look at."""
        return any(getattr(self, key) for key in SENT_KINDS)

    @model_validator(mode="after")
    def _check_group(self) -> Self:
        if not (self.all_of or self.any_of):
            refuse_keys(self, ["cancel_rest"], "`any_of` or `all_of`")
        elif self.silent_after:
            raise Refusal("a group takes no progress", "give it to the members", "silent_after")
        return self

    @model_validator(mode="before")
    @classmethod
    def _take_the_params_flag(cls, data: object) -> object:
        if not isinstance(data, dict) or "param" not in data or "params" in data:
            return data
        given = [data["param"]] if isinstance(data["param"], str) else data["param"]
        if isinstance(given, list | tuple):
            if not all(isinstance(pair, str) and "=" in pair for pair in given):
                raise Refusal("a parameter has a name and a value", "write it like id=42", "param")
            given = dict(pair.split("=", 1) for pair in given)
        return {key: value for key, value in data.items() if key != "param"} | {"params": given}


class RemoteRequest(Asking):
    """A named probe or a wait that looks at nothing, and a deadline."""

    every: Timeout | None = None
    """The time between looks. Default: the probe's own."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_the_operators_keys(cls, data: object) -> object:
        for key in {*LookSettings.model_fields, "header"} - {"every"}:
            if isinstance(data, dict) and key in data:
                raise Refusal(
                    "only the operator may set this", "name a `probe` that is on offer, or use `signal`", key
                )
        return data

    @model_validator(mode="after")
    def _check_probe(self) -> Self:
        the_one_of(self, ("probe", *SENT_KINDS), "probe")
        return self


class WatchRequest(Asking, LookSettings):
    @model_validator(mode="after")
    def _check_probe(self) -> Self:
        the_one_of(self, (*PROBE_KINDS, "probe", *SENT_KINDS), "probe")
        if self.params and self.probe is None:
            raise Refusal("this only goes with `probe`", None, "param")
        for key in ("check", "until", "until_output", "fail_if", "progress"):
            if self.is_sent and getattr(self, key) is not None:
                what = "a signal" if self.signal else "this kind of watch"
                raise Refusal(f"{what} is not looked at, so this has nothing to work on", None, key)
        return self


class Progress(Reasoned):
    """Word that the work goes on."""

    share: Annotated[float, Field(ge=0, le=1, strict=True)] | None = None
    """How much is done, from 0 to 1."""
    note: Annotated[Text, at_most(LONGEST_NOTE)] | None = None
    """What is happening, in a few words."""


class DeadlineKeywords(TypedDict, total=False):
    """A `Deadline` as Python callers give it, for type checkers and editors."""

    expires_at: datetime | str | None
    expires_in: str | timedelta | None
    expires_on: str | None
    tz: str | None
    calendar: str | Sequence[str]
    kind: str | None
    size: float | None
    detach: bool
    reason: str | None


class WatchKeywords(DeadlineKeywords, LookKeywords, total=False):
    """A `WatchRequest` as Python callers give it."""

    probe: str | None
    params: Mapping[str, str | float]
    param: Mapping[str, str | float] | Sequence[str]
    signal: bool
    requester: str | None
    reply_to: str | Sequence[str]
    linger: str | timedelta | None
    unread_after: str | timedelta
    name: str | None
    key: str | None
    ask: str | None
    question: str | None
    choices: Sequence[str]
    choice: Sequence[str]
    callback: bool
    all_of: Sequence[str]
    any_of: Sequence[str]
    cancel_rest: bool
    data: object
    on: Mapping[str, str | Sequence[str]]
    parent: str | None
    silent_after: str | timedelta | None
