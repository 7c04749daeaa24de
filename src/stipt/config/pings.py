"""The keys that open a check-in job's pings."""

import re

from stipt.config.environment import expand, is_literal
from stipt.errors import StiptError

SAFE_LENGTH = 16
"""`check` warns of a key that is shorter."""


def check_ping_key(setting: str) -> str:
    """Refuse a key that cannot stand in a URL. One from the environment is checked when it is read."""
    if is_literal(setting):
        ping_key(setting)
    return setting


def ping_key(setting: str) -> str:
    """The key that a setting stands for."""
    if not re.fullmatch(r"\w[\w.~-]{0,199}", key := expand(setting).strip(), re.ASCII):
        raise StiptError(
            "a ping's key has up to 200 letters, digits, `_`, `-` and `.`", "make one with: uuidgen"
        )
    return key
