"""The stretches of days in which a table is complete."""

import re
from dataclasses import dataclass
from datetime import date
from typing import Self

from stipt.tables import BadSource

DEFAULT_THROUGH = 2029
"""The last year of rules that run for ever. A release raises it, so that the clock never changes a table."""

_EDGE = r"([0-9]{4}(?:-[0-9]{2}-[0-9]{2})?)?"


@dataclass(frozen=True)
class Covering:
    """Ascending stretches, each with its first and last day. An open edge is `date.min` or `date.max`."""

    stretches: tuple[tuple[date, date], ...]

    @classmethod
    def of_years(cls, first: int, last: int) -> Self:
        return cls(((date(first, 1, 1), date(last, 12, 31)),))

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read Kairos's notation, in which a lone year or date may stand for itself."""
        try:
            return cls(tuple(sorted(_stretch(part) for part in text.replace(" ", "").split(","))))
        except ValueError:
            raise BadSource(
                f"{text!r} is not a range of existing dates, from first to last",
                "write it like 2026..2027 or 2026-04-01..2027-03-31",
            ) from None

    @property
    def first(self) -> date:
        return self.stretches[0][0]

    @property
    def last(self) -> date:
        return max(last for _, last in self.stretches)

    @property
    def is_endless(self) -> bool:
        return self.last == date.max

    def within(self, first_year: int, last_year: int) -> Self:
        """The part that lies in those years."""
        start, end = date(first_year, 1, 1), date(last_year, 12, 31)
        cut = [(max(first, start), min(last, end)) for first, last in self.stretches]
        return type(self)(tuple((first, last) for first, last in cut if first <= last))

    def runway(self, today: date) -> int | None:
        """The days until it ends, which is negative once it has. None if it never does."""
        return None if self.is_endless else (self.last - today).days + 1

    def __bool__(self) -> bool:
        return bool(self.stretches)

    def __contains__(self, day: date) -> bool:
        return any(first <= day <= last for first, last in self.stretches)

    def __str__(self) -> str:
        return ", ".join(_spell(first, last) for first, last in self.stretches)


ALWAYS = Covering(((date.min, date.max),))


def _stretch(text: str) -> tuple[date, date]:
    if not text or not (
        edges := re.fullmatch(rf"{_EDGE}\.\.{_EDGE}", text if ".." in text else f"{text}..{text}")
    ):
        raise ValueError(text)
    first = date.fromisoformat(f"{edges[1]}-01-01"[:10]) if edges[1] else date.min
    last = date.fromisoformat(f"{edges[2]}-12-31"[:10]) if edges[2] else date.max
    if last < first:
        raise ValueError(text)
    return first, last


def _spell(first: date, last: date) -> str:
    whole_years = (first.month, first.day, last.month, last.day) == (1, 1, 12, 31)
    edges = ("" if day in (date.min, date.max) else day.isoformat() for day in (first, last))
    return "..".join(edge[:4] if whole_years else edge for edge in edges)
