"""Every secret that a config knows, so that none of them is recorded, wherever it turns up."""

import os
import re
from base64 import b64encode
from collections.abc import Iterator, Mapping
from urllib.parse import unquote

from pydantic import BaseModel

from stipt.config.environment import is_literal, references
from stipt.config.settings import Config

_PLACES = (
    *("public_url", "log_dir", "file", "glob", "cwd"),
    *("celery", "queue", "temporal", "address", "namespace", "task_queue"),
)
"""Keys that say where something is. What they take from the environment is ordinary text."""
_URLS = ("database", "heartbeat", "webhook", "notify", "broker", "http", "source")
_ORDINARY = re.compile(r"HOME|PATH|PWD|USER|LOGNAME|SHELL|TMPDIR|LANG|TZ|HOSTNAME")
_SETTING = re.compile(r"(\w+_)?(STAGE|ENV|ENVIRONMENT|REGION)")
_SWITCH = re.compile(r"(?i)true|false|null|none|[0-9.]{1,6}")
_PIN = re.compile(r"(?i)pin|pass|code")
_SECRET_NAME = re.compile(r"(?i)authorization|cookie|credential|password|secret|token|(?:api|[_-])key$")
_USER_AND_PASSWORD = re.compile(r"://([^/:@]*):([^/]*)@")
_TOKEN = re.compile(r"(?=[\w-]*\d)(?=[\w-]*[A-Za-z])[\w-]{20,}", re.ASCII)


def secrets_of(config: Config, database: str) -> set[str]:
    """Every secret of a config and of its ledger. `database` is the ledger's URL, wherever that came from."""
    sections = {key: value for key, value in config if key != "jobs"}
    of_jobs = [
        (job.calendar, job.exclude, job.wait_for, {"ping_key": job.checkin}) for job in config.jobs.values()
    ]
    passwords = [os.environ.get("PGPASSWORD", ""), *_in_url(database, paths=False)]
    return {*secrets_in([sections, of_jobs]), *passwords}


def secrets_in(setting: object, key: str = "") -> Iterator[str]:
    """What a setting takes from the environment, and what it spells out under a key such as `token`."""
    if isinstance(setting, BaseModel):
        setting = vars(setting)
    if isinstance(setting, Mapping):
        for name, each in setting.items():
            yield from secrets_in(each, name) if each else ()
    elif isinstance(setting, list | tuple):
        for each in setting:
            yield from secrets_in(each, key)
    elif isinstance(setting, str) and key not in _PLACES and not setting.startswith("file:"):
        for name in references(setting):
            if (value := os.environ.get(name)) and not _is_ordinary(key, name, value):
                yield from _with_its_parts(value)
        if is_literal(setting) and _SECRET_NAME.search(key) and "{" not in setting:
            yield from _with_its_parts(setting)
        elif key in _URLS:
            yield from _in_url(setting, paths=key in ("heartbeat", "webhook", "notify"))


def _is_ordinary(key: str, variable: str, value: str) -> bool:
    """Whether a value from the environment is plainly no secret, and blanking it would only spoil text."""
    named_secret = _SECRET_NAME.search(key) or _SECRET_NAME.search(variable) or _PIN.search(variable)
    is_plain = _SWITCH.fullmatch(value) or _SETTING.fullmatch(variable)
    return bool(_ORDINARY.fullmatch(variable) or (is_plain and not named_secret))


def _with_its_parts(secret: str) -> Iterator[str]:
    """A secret, and each part of it that is one too.

    A receiver may echo the token without its `Bearer`, or the path without its host.
    """
    text = os.fsencode(secret).decode(errors="replace")
    yield from (text, re.sub(r"^(?:(?i:bearer|basic|token) |whsec_|\s*PRIVATE\+KEY\+[^+]*\+\w*\+)", "", text))
    yield text.encode().decode("latin-1")  # As most servers read a header.
    yield from _in_url(text, paths=True)


def _in_url(url: str, *, paths: bool) -> Iterator[str]:
    if "://" not in url:
        return
    if found := _USER_AND_PASSWORD.search(url):
        user, password = map(unquote, found.groups())
        yield from (password, b64encode(f"{user}:{password}".encode(errors="replace")).decode())
    for name, value in re.findall(r"[?&]([^=&]*)=([^&#]*)", url):
        if _SECRET_NAME.search(name):
            yield unquote(value)
    if paths:
        yield from filter(_TOKEN.fullmatch, re.split(r"[/:@?&=#]", url))
