"""How much a file or a URL may hold."""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple, TypeVar

from stipt.tables import TableUnreadable
from stipt.timeline.durations import SECOND

_Item = TypeVar("_Item")

MAX_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_ROWS = 100_000
"""Rows of a file, and days once its ranges and rules are worked out."""
MAX_CELLS = 5_000_000
"""In the rectangle that a sheet's filled cells span."""
MAX_LABEL_CHARACTERS = 20_000_000
"""In the labels of all rows together. A range or a rule repeats its label on each of its days."""
YEARS = range(1900, 2200)
"""A year outside these is a slip or another era's, unless `date_format` says otherwise."""
FETCH_TIMEOUT = 30 * SECOND


class Allowance(NamedTuple):
    """What reading one file may cost."""

    seconds: int
    """Of processor time."""
    megabytes: int


def allowance_for(size: int, *, packed: bool) -> Allowance:
    """Enough for a file of that many bytes that fills the other limits. A packed one can hold far more."""
    megabytes = size // 1_000_000
    return Allowance((90 if packed else 30) + 10 * megabytes, 1000 + 100 * megabytes)


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise TableUnreadable(f"it is larger than {MAX_BYTES // 1_000_000} MB")


def limited(rows: Iterable[_Item]) -> list[_Item]:
    taken = list(islice(rows, MAX_ROWS + 1))
    if len(taken) > MAX_ROWS:
        raise TableUnreadable(f"it has more than {MAX_ROWS:,} rows or days")
    return taken
