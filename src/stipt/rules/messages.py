"""Keys, and the JSON that destinations receive."""

import json
from collections.abc import Mapping
from hashlib import sha256

from stipt.rules.redaction import printable

_encode = json.JSONEncoder(ensure_ascii=False).encode


def make_key(prefix: str, *parts: object) -> str:
    """A key that is the same for the same parts.

    It is short ASCII without dots, which any header, file name or task id can carry.
    """
    return f"{prefix}_{sha256(ascii(parts).encode()).hexdigest()[:24]}"


def encode(message: Mapping[str, object]) -> str:
    """A message as it is frozen in the ledger: one line of JSON."""
    return printable(_encode(message))
