"""What a request for a watch may say, and the part of it that is stored to look with."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from typing import Annotated, Self, TypedDict

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from stipt.config.fields import DurationSetting, Name, Refusal, Settings, Text, Texts, Timeout
from stipt.config.probes import PROBE_KINDS, LookKeywords, LookSettings
from stipt.config.reasons import Reason
from stipt.rules.redaction import printable
from stipt.rules.watches.watch import DEFAULT_UNREAD_AFTER

MOST_REPLIES = 20
LONGEST_LABEL = 200
_STATED = ("expires_at", "expires_in", "expires_on")


def _short(text: str) -> str:
    if len(text) > LONGEST_LABEL:
        raise Refusal(f"it is longer than {LONGEST_LABEL} characters")
    return text


def _mended(name: object) -> object:
    """A name with U+FFFD for half of a character.

    A name is only read by people, so one that was cut in the middle of a character is taken.
    """
    return printable(name) if isinstance(name, str) and "\0" not in name else name


def _instant_as_text(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else value


Label = Annotated[Text, AfterValidator(_short)]
Size = Annotated[float, Field(ge=1e-9, le=1e18)]


class Deadline(Settings):
    """When to stop waiting: one of `expires_at`, `expires_in` and `expires_on`, or else a `kind`."""

    expires_at: Annotated[Text, BeforeValidator(_instant_as_text)] | None = None
    """An instant, such as 2027-01-31T17:00:00+01:00."""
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


class Asking(Deadline):
    """All of a request that a remote caller may give."""

    probe: Name | None = None
    """The name of a probe in the config."""
    params: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(default_factory=dict)
    """The values of that probe's parameters."""
    signal: bool = False
    """Wait for `resolve`, and look at nothing."""
    requester: Name | None = None
    """Whose inbox the reports go to."""
    reply_to: Annotated[Texts, Field(max_length=MOST_REPLIES)] = ()
    """Destinations, or `inbox:NAME`, that get the reports too."""
    linger: DurationSetting | None = None
    """How long to go on looking after expiry. Default: the time allowed, at most 24h."""
    unread_after: DurationSetting = DEFAULT_UNREAD_AFTER
    """When an unread ending is alerted. Default: 15m."""
    name: Annotated[Label, BeforeValidator(_mended)] | None = None
    """What is waited for, in words."""
    key: Label | None = None
    """A repeat of the request with the same key gives the same watch."""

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
    """A named probe or a signal, and a deadline."""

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


class WatchRequest(Asking, LookSettings):
    @model_validator(mode="after")
    def _check_probe(self) -> Self:
        self.the_one_of((*PROBE_KINDS, "probe", "signal"), "probe")
        if self.params and self.probe is None:
            raise Refusal("this only goes with `probe`", None, "param")
        for key in ("check", "until", "until_output", "fail_if", "progress"):
            if self.signal and getattr(self, key) is not None:
                raise Refusal("a signal is not looked at, so this has nothing to work on", None, key)
        return self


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
