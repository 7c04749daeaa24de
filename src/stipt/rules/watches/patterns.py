"""Users' regular expressions: written as for Python's `re`, and searched within a time limit."""

import re
from functools import lru_cache
from typing import TYPE_CHECKING

from stipt.errors import StiptError

if TYPE_CHECKING:
    from regex import Pattern

SEARCH_SECONDS = 1.0
LONGEST_UNROLLED = 100_000
"""The longest that a pattern may be with each counted repeat written out, as compiling has no time limit."""

_TOKEN = re.compile(r"\\N\{.*?\}|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d*)(?:,\d*)?\}|.", re.DOTALL)


def check_pattern(pattern: str) -> str:
    """Give back a pattern, or raise `StiptError` if it is invalid or repeats too much."""
    _compile(pattern)
    return pattern


def occurs_in(pattern: str, text: str) -> bool:
    """Whether a pattern matches anywhere in the text.

    Raises `TimeoutError` past the time limit. Other threads run meanwhile.
    """
    return _compile(pattern).search(text, timeout=SEARCH_SECONDS, concurrent=True) is not None


@lru_cache(maxsize=256)
def _compile(pattern: str) -> "Pattern[str]":
    import regex

    try:
        re.compile(pattern)
        tokens = list(_TOKEN.finditer(pattern))
        if _unrolled(tokens) > LONGEST_UNROLLED:
            raise StiptError(
                f"{pattern[:100]!r} repeats too much: written out it is over {LONGEST_UNROLLED:,} characters",
                "use + or * in place of a large count",
            )
        # To `re` a brace that holds no count is plain text. `regex` would read `x{e}` as a fuzzy match.
        return regex.compile(
            "".join("\\{" if each[0] == "{" else each[0] for each in tokens), regex.MULTILINE
        )
    except (re.error, regex.error, RecursionError, OverflowError, ValueError) as error:
        raise StiptError(f"{pattern[:100]!r} is not a regular expression: {error}") from None


def _unrolled(tokens: list[re.Match[str]]) -> int:
    groups, last = [0], 0
    for token in tokens:
        if token[0] == "(":
            groups.append(0)
        elif token[1]:
            groups[-1] += last * max(int(token[1]) - 1, 0)
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
