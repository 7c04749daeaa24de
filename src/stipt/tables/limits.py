"""How much a file or a URL may hold."""

from collections.abc import Iterable
from itertools import islice
from typing import TypeVar

from stipt.tables import TableUnreadable
from stipt.timeline.durations import SECOND

_Item = TypeVar("_Item")

MAX_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_ROWS = 100_000
"""Rows of a file, and days once its ranges and rules are worked out."""
MAX_CELLS = 5_000_000
"""In the rectangle that a sheet's filled cells span."""
YEARS = range(1900, 2200)
"""A year outside these is a slip or another era's, unless `date_format` says otherwise."""
FETCH_TIMEOUT = 30 * SECOND


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TableUnreadable(f"it is larger than {MAX_BYTES // 1_000_000} MB")


def limited(rows: Iterable[_Item]) -> list[_Item]:
    taken = list(islice(rows, MAX_ROWS + 1))
    if len(taken) > MAX_ROWS:
        raise TableUnreadable(f"it has more than {MAX_ROWS:,} rows or days")
    return taken
