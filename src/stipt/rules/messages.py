"""Keys, and the JSON that destinations receive."""

import json
import re
from collections.abc import Mapping
from hashlib import sha256

from stipt.errors import StiptError, nearest
from stipt.rules.redaction import printable

PLACEHOLDERS = ("app", "job", "label", "key", "scheduled_at", "date", "time")

_FIELD = re.compile(r"\{\{|\}\}|\{(\w+)\}")
_encode = json.JSONEncoder(ensure_ascii=False).encode


def make_key(prefix: str, *parts: object) -> str:
    """A key that is the same for the same parts.

    It is short ASCII without dots, which any header, file name or task id can carry.
    """
    return f"{prefix}_{sha256(ascii(parts).encode()).hexdigest()[:24]}"


def check_template(template: str) -> None:
    """Raise `StiptError` if a message or title has a placeholder that does not exist."""
    for name in _FIELD.findall(template):
        if name and name not in PLACEHOLDERS:
            known = ", ".join(f"{{{each}}}" for each in PLACEHOLDERS)
            hint = nearest(name, PLACEHOLDERS) or f"use {known}, and {{{{ or }}}} for a brace"
            raise StiptError(f"unknown placeholder {{{name}}}", hint)


def fill(template: str, values: Mapping[str, str]) -> str:
    """Put the values in a template's placeholders.

    It makes one pass, so that braces inside a value stay text.
    """
    return _FIELD.sub(lambda field: values[field[1]] if field[1] else field[0][0], template)


def encode(message: Mapping[str, object]) -> str:
    """A message as it is frozen in the ledger: one line of JSON."""
    return printable(_encode(message))
