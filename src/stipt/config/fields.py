"""What all settings are built from, and how a fault in them is told."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time
from typing import Annotated, Any, TypeAlias, TypeVar, get_args, get_origin

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    JsonValue,
    PlainSerializer,
    PlainValidator,
    ValidationError,
)
from pydantic_core import ErrorDetails

from stipt.config.descriptions import describe_fields
from stipt.config.environment import is_literal
from stipt.errors import StiptError, nearest
from stipt.rules.redaction import is_storable
from stipt.timeline.durations import Duration, format_duration, parse_duration
from stipt.timeline.instants import parse_instant

Place: TypeAlias = tuple[str | int, ...]
_Model = TypeVar("_Model", bound=BaseModel)
_Value = TypeVar("_Value")

MAX_NAME = 200
DEEPEST_DATA = 100
_NAME = re.compile(r"\w[\w.-]*")
_NO_HEADER = re.compile("[\0\r\n\ud800-\udfff]")
_UNDECODED = re.compile("[\udc80-\udcff]")


def _for_people(schema: dict[str, Any], model: type[BaseModel]) -> None:
    """Describe the keys in a JSON Schema, and give a duration's default as it is written."""
    describe_fields(schema, model)
    for each in schema.get("properties", {}).values():
        if each.get("type") == "string" and isinstance(each.get("default"), int):
            each["default"] = format_duration(each["default"])


class Settings(BaseModel):
    """Frozen values whose dump validates to an equal value."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        # A process uses few of these. Pydantic builds each under a lock, so any thread may be the first.
        defer_build=True,
        json_schema_extra=_for_people,
    )


def stop_deferring(model: type[Settings] = Settings) -> None:
    """Build the validator of every kind of settings now, and of those to come as they are defined."""
    model.model_config["defer_build"] = False
    model.model_rebuild()
    for each in model.__subclasses__():
        stop_deferring(each)


class Refusal(ValueError):
    """A validator's objection. `keys` lead from the value being checked to the faulty one."""

    def __init__(self, message: str, hint: str | None = None, *keys: str | int) -> None:
        super().__init__(message)
        self.hint = hint
        self.keys = keys


class SettingsError(StiptError):
    """A faulty setting, and the keys that lead to it."""

    def __init__(self, message: str, hint: str | None, place: Place) -> None:
        super().__init__(message, hint)
        self.place = place


def refusing(check: Callable[[Any], _Value]) -> Callable[[Any], _Value]:
    """Make a validator of a function that raises `StiptError`, so that its error gains a place."""

    def validator(value: Any) -> _Value:
        try:
            return check(value)
        except StiptError as error:
            raise Refusal(error.message, error.hint) from None

    return validator


def the_one_of(settings: Settings, keys: Collection[str], what: str) -> str:
    """Which of these keys is given, as exactly one must be. One that is false or empty is not given."""
    given = [key for key in keys if getattr(settings, key)]
    if not given:
        raise Refusal(f"it has no {what}", f"give one of {', '.join(f'`{key}`' for key in keys)}")
    if len(given) > 1:
        raise Refusal(f"it has both `{given[0]}` and `{given[1]}`", f"keep one {what}")
    return given[0]


def refuse_keys(settings: Settings, keys: Iterable[str], owner: str) -> None:
    """Refuse any of these keys that is given, since they only go with `owner`, which is not."""
    for key in keys:
        if getattr(settings, key):
            raise Refusal(f"this key only goes with {owner}", None, key)


def check_name(name: str) -> str:
    """Refuse what cannot name an app, a job, a destination, a table or a requester."""
    if len(name) > MAX_NAME or not _NAME.fullmatch(name):
        raise StiptError(
            f"{name[:MAX_NAME]!r} is not a name",
            f"use up to {MAX_NAME} letters, digits, `_`, `-` and `.`, starting with a letter or a digit",
        )
    return name


def _positive(duration: Duration) -> Duration:
    if not duration:
        raise Refusal("it must be longer than zero")
    return duration


def _whole(text: str) -> str:
    """Refuse what no database or message can hold."""
    if "\0" in text:
        raise Refusal("it contains a NUL character")
    if not is_storable(text):
        raise Refusal("it contains half of a character", "it was cut in the middle of one, or is not UTF-8")
    return text


def _text(text: str) -> str:
    if not text.strip():
        raise Refusal("it is empty")
    return _whole(text)


def _system_text(text: str) -> str:
    """A path or a command, which may hold bytes that are not UTF-8."""
    _text(_UNDECODED.sub("?", text))
    return text


def _command(value: object) -> str | tuple[str, ...]:
    if isinstance(value, str):
        return _system_text(value)
    if isinstance(value, list | tuple) and value and all(isinstance(each, str) for each in value):
        _system_text(value[0] and "".join(value))
        return tuple(value)
    raise Refusal("a command is a string, or a list of strings", 'write "./send.sh" or ["./send.sh", "-v"]')


def _http_url(url: str) -> str:
    if is_literal(url) and not re.fullmatch(r"(?i)https?://[^\s/?#]+\S*", url):
        raise Refusal("expected a URL that starts with https:// or http://")
    return url


def _function(path: str) -> str:
    if not re.fullmatch(r"[\w.]+:[\w.]+", path):
        raise Refusal(f"{path!r} does not name a function", 'write it like "package.module:function"')
    return path


def _environment(variables: dict[str, str]) -> dict[str, str]:
    for name, value in variables.items():
        if not name or "=" in name or not is_storable(_UNDECODED.sub("?", name + value)):
            raise Refusal("this cannot be an environment variable", None, name)
    return variables


def _headers(headers: dict[str, str]) -> dict[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[A-Za-z0-9!#$%&'*+.^_`|~-]+", name) or _NO_HEADER.search(value):
            raise Refusal("this cannot be an HTTP header", "a name has no spaces, a value one line", name)
    return headers


def _moment(value: object) -> date:
    if isinstance(value, date):
        return value
    text = str(value).strip()
    parse_instant(text, UTC)
    moment = datetime.fromisoformat(text.upper())
    return moment.date() if len(text) <= len("2026-07-23") else moment


def _dates_as_text(value: object, depth: int = 0) -> object:
    """A value with its dates and times as text. TOML has dates and times, which JSON spells as strings."""
    if depth > DEEPEST_DATA:
        raise Refusal(f"it is nested more than {DEEPEST_DATA} levels deep")
    if isinstance(value, Mapping):
        return {key: _dates_as_text(each, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_dates_as_text(each, depth + 1) for each in value]
    return value.isoformat() if isinstance(value, date | time) else value


def _data(value: object) -> object:
    """A job's or a watch's `data`, if a message can hold it.

    A NUL can be written in JSON, and half of a character cannot.
    """
    value = _dates_as_text(value)
    with suppress(TypeError):  # The validator that follows says what is no JSON.
        _whole(json.dumps(value, ensure_ascii=False))
    return value


def _as_list(value: object) -> object:
    if any(map(callable, value if isinstance(value, list | tuple) else [value])):
        hint = 'a job is named after its function, and @app.destination("NAME") names any other'
        raise Refusal("expected a name in quotes, not a function", hint)
    return [] if value is None else _dates_as_text([value] if isinstance(value, str | date) else value)


Name = Annotated[str, AfterValidator(refusing(check_name))]
Text = Annotated[str, AfterValidator(_text)]
PathText = Annotated[str, AfterValidator(_system_text)]
Texts = Annotated[
    tuple[Text, ...],
    BeforeValidator(_as_list, json_schema_input_type=str | list[str]),
    AfterValidator(lambda items: tuple(dict.fromkeys(items))),
]
DurationSetting = Annotated[
    Duration,
    BeforeValidator(refusing(parse_duration), json_schema_input_type=str),
    PlainSerializer(lambda duration: format_duration(duration)),
]
Timeout = Annotated[DurationSetting, AfterValidator(_positive)]
Command = Annotated[str | tuple[str, ...], BeforeValidator(_command)]
HttpUrl = Annotated[str, AfterValidator(_http_url)]
Function = Annotated[str, AfterValidator(_function)]
Environment = Annotated[dict[str, str], AfterValidator(_environment)]
Headers = Annotated[dict[str, str], AfterValidator(_headers)]
Moment = Annotated[
    date,
    PlainValidator(refusing(_moment), json_schema_input_type=str),
    PlainSerializer(lambda moment: moment.isoformat(), when_used="json"),
]
Data = Annotated[JsonValue, BeforeValidator(_data)]

# What other schedulers call a key.
_OTHER_WORDS = {
    "expression": "kairos",
    "timezone": "tz",
    "zone": "tz",
    "command": "run",
    "schedule": "cron",
    "url": "webhook",
    "depends_on": "after",
    "needs": "after",
    "retries": "retry",
    "sla": "finish_by",
}
_EXPECTED = {
    "string_type": "text in quotes",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "tuple_type": "a list",
    "dict_type": "a table of keys and values",
    "model_type": "a table of keys and values",
}


def validate(model: type[_Model], data: object, where: str) -> _Model:
    """Check `data`, or raise one `SettingsError` that starts with `where` and names the faulty key."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = error.errors(include_url=False)
    # A misspelt key also makes the right one go missing, so it is the better thing to tell.
    fault = min(faults, key=lambda each: each["type"] != "extra_forbidden")
    place = tuple(key for key in fault["loc"] if key != "[key]")
    if isinstance(cause := fault.get("ctx", {}).get("error"), Refusal):
        message, hint, place = str(cause), cause.hint, (*place, *cause.keys)
    else:
        message, hint = _explain(model, fault)
    keys = ".".join(key for key in place if isinstance(key, str))
    raise SettingsError(": ".join(filter(None, (where, keys, message))), hint, place)


def _explain(model: type[BaseModel], fault: ErrorDetails) -> tuple[str, str | None]:
    kind, value = fault["type"], fault["input"]
    if kind == "extra_forbidden":
        key, known = str(fault["loc"][-1]), _keys_at(model, fault["loc"][:-1])
        if key in model.model_fields and "jobs" in model.model_fields:
            return "unknown key", f"`{key}` is for the whole config: move it above the first [section]"
        return "unknown key", nearest(_OTHER_WORDS.get(key, key), known) or f"the keys are {', '.join(known)}"
    if kind == "missing":
        return "this key is required", None
    if kind == "literal_error":
        choices = fault["ctx"]["expected"]
        return f"expected {choices}, not {value!r}", nearest(str(value), re.findall(r"'(.*?)'", choices))
    if kind in _EXPECTED:
        # The value itself may be a secret.
        return f"expected {_EXPECTED[kind]}", None
    message = fault["msg"].removeprefix("Value error, ")
    return message[0].lower() + message[1:], None


def _keys_at(model: type[BaseModel], place: Place) -> list[str]:
    """The keys of the settings that `place` leads to, by way of keys and of the names in sections."""
    keys = iter(place)
    for key in keys:
        annotation = model.model_fields[str(key)].annotation
        held: tuple[Any, ...] = (annotation, *get_args(annotation))
        model = next(each for each in held if hasattr(each, "model_fields"))
        if get_origin(annotation) is dict:
            next(keys, None)
    return [field.alias or name for name, field in model.model_fields.items()]
