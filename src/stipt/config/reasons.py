"""The reason that somebody gives for what they do."""

from typing import Annotated

from pydantic import AfterValidator, Field

from stipt.config.fields import Refusal, Settings
from stipt.rules.redaction import printable

LONGEST_REASON = 1000


def _kept(reason: str | None) -> str | None:
    if reason and len(reason) > LONGEST_REASON:
        raise Refusal(f"it is longer than {LONGEST_REASON:,} characters")
    return printable(reason or "").strip() or None


Reason = Annotated[
    str | None, AfterValidator(_kept), Field(description="Why, in a few words. The history keeps it.")
]


class Reasoned(Settings):
    reason: Reason = None
