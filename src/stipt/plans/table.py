"""Calendar data, as a schedule reads it."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Protocol, Self

SUPPLY = "supply"
"""The source of a table that came in a supply bundle."""


def canonical(value: object) -> str:
    """The one JSON spelling of a value, so that equal content has an equal digest."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@dataclass(frozen=True)
class Table:
    """Rows in strictly ascending order: days since 1970 for `dates`, epoch milliseconds for `instants`."""

    source: str
    kind: Literal["dates", "instants"]
    rows: tuple[int, ...]
    covering: str
    """Where the rows are complete, in Kairos's own notation: `2026..2027`, `2026-04-01..2027-03-31`."""
    asof: str
    labels: tuple[str, ...] | None = None
    warnings: tuple[str, ...] = ()

    @property
    def supplied(self) -> bool:
        """Whether it was made for one external, which must then declare any labels that it has."""
        return self.source == SUPPLY

    @cached_property
    def stored(self) -> str:
        """The table as ledgers and proofs hold it."""
        fields = ("source", "kind", "rows", "covering", "asof", "labels", "warnings")
        return canonical({name: getattr(self, name) for name in fields})

    @cached_property
    def digest(self) -> str:
        return digest(self.stored)

    @classmethod
    def from_stored(cls, text: str) -> Self:
        fields: dict[str, Any] = {
            k: tuple(v) if isinstance(v, list) else v for k, v in json.loads(text).items()
        }
        return cls(**fields)


@dataclass(frozen=True)
class Calendar:
    """A day is a business day when it is in `open`, or else neither a weekend day nor in `closed`."""

    closed: tuple[Table, ...] = ()
    open: tuple[Table, ...] = ()
    weekend: tuple[int, ...] = (5, 6)
    """Monday is 0."""


class Tables(Protocol):
    """Where a definition's tables come from."""

    def names(self) -> Collection[str]:
        """The tables that a bare expression may use by name."""

    def find(self, name: str, source: str | None) -> Table | None:
        """The table for a name (`binding` or `premise.binding`), else for the `source:` it declares."""


@dataclass(frozen=True)
class FixedTables:
    """Tables that are already in hand."""

    tables: Mapping[str, Table]

    def names(self) -> Collection[str]:
        return self.tables.keys()

    def find(self, name: str, source: str | None) -> Table | None:
        return self.tables.get(name)
