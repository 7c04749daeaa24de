"""What comes back from outside, made fit for the ledger and the log."""

from collections.abc import Iterable
from urllib.parse import quote

SHORTEST_SECRET = 4
"""Shorter values, such as `1` or `on`, would blank out ordinary text."""


class Redactor:
    """Blanks out secrets, and replaces what a database cannot store."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        spellings = {each for secret in secrets for each in (secret, quote(secret, errors="replace"))}
        self._secrets = sorted((each for each in spellings if len(each) >= SHORTEST_SECRET), key=len)[::-1]

    def __call__(self, raw: str | bytes) -> str:
        text = (raw.encode(errors="replace") if isinstance(raw, str) else raw).decode(errors="replace")
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text.replace("\0", "\ufffd")
