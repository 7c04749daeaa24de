"""How deep a config may nest and how long a number may be. Past that, TOML is too costly to read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from stipt.config.fields import Place, SettingsError

MAX_NESTING = 100
MAX_DIGITS = 1000

_TOO_DEEP = f"this is nested more than {MAX_NESTING} levels deep"
# One that is not closed is taken to run on, so that no text is looked at twice.
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]++|\\[\s\S]|"(?!""))*+"{0,5}'
    r"|'''(?:[^']++|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]++|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#.*"
)
_LONG_KEY = re.compile(rf"\.(?:[ \t]*+[\w-]++[ \t]*+\.){{{MAX_NESTING - 1}}}")
_LONG_NUMBER = re.compile(rf"\b[0-9]\w{{{MAX_DIGITS}}}")


class Excess(NamedTuple):
    line: int
    message: str


def find_excess(text: str) -> Excess | None:
    """The first place where the text passes a limit, found without parsing it.

    The parser recurses on brackets, and takes quadratic time and memory over a key of many parts.
    """
    bare = _STRING_OR_COMMENT.sub(lambda found: "_" + "\n" * found[0].count("\n"), text)
    return min(
        (Excess(bare.count("\n", 0, at) + 1, message) for at, message in _excesses(bare)), default=None
    )


def check_depth(value: object, place: Place = ()) -> None:
    """Refuse parsed TOML whose headers, keys and brackets nest too deeply when taken together."""
    if len(place) > MAX_NESTING:
        raise SettingsError(_TOO_DEEP, None, place)
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            check_depth(inner, (*place, key))


def _excesses(bare: str) -> Iterator[tuple[int, str]]:
    if key := _LONG_KEY.search(bare):
        yield key.start(), _TOO_DEEP
    if number := _LONG_NUMBER.search(bare):
        yield number.start(), f"this number has more than {MAX_DIGITS:,} digits"
    depth = 0
    for bracket in re.finditer(r"[][{}]", bare):
        depth += 1 if bracket[0] in "[{" else -1
        if depth > MAX_NESTING:
            yield bracket.start(), _TOO_DEEP
            return
