"""The `{placeholders}` of a job's message, title and probe."""

import re
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from stipt.errors import StiptError, nearest

PLACEHOLDERS = ("app", "job", "label", "key", "scheduled_at", "date", "previous_date", "time")

_IN_TEXT = re.compile(r"\{\{|\}\}|\{((?:previous_)?date:%[^{}]*|\w+)\}")
_DIRECTIVES = re.compile(r"(?:%-?[dHIjmMSUVWy]|%[aAbBFGpTuwYzZ%]|[^%\x00])*")


class Values(NamedTuple):
    """What the placeholders of one firing stand for."""

    app: str
    job: str
    label: str
    key: str
    scheduled_at: str
    moment: datetime
    previous: datetime | None

    def text(self, field: str) -> str:
        name, _, form = field.partition(":")
        if name in ("date", "previous_date"):
            moment = self.moment if name == "date" else self.previous
            return "" if moment is None else moment.strftime(form) if form else moment.date().isoformat()
        return self.scheduled_at[11:16] if name == "time" else str(getattr(self, name))


def check_field(field: str, escape: str) -> None:
    """Raise `StiptError` for a placeholder that does not exist. `escape` says how to write braces."""
    name, _, form = field.partition(":")
    if name not in PLACEHOLDERS:
        known = ", ".join(f"{{{each}}}" for each in PLACEHOLDERS)
        hint = nearest(name, PLACEHOLDERS) or f"use {known}, and {escape}"
        raise StiptError(f"unknown placeholder {{{name}}}", hint)
    if not _DIRECTIVES.fullmatch(form):
        hint = f"use those of strftime for a date or a time, as in {{{name}:%Y%m%d}}"
        raise StiptError(f"the format of {{{field}}} has an unknown % code", hint)


def check_template(template: str) -> None:
    """Raise `StiptError` if a message or title has a placeholder that does not exist."""
    for field in filter(None, _IN_TEXT.findall(template)):
        check_field(field, "{{ or }} for a brace")


def fill(template: str, text_of: Callable[[str], str]) -> str:
    """Fill in a message or a title.

    It makes one pass, so that braces inside a value stay text.
    """
    return _IN_TEXT.sub(lambda field: text_of(field[1]) if field[1] else field[0][0], template)
