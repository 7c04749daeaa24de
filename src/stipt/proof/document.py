"""The format of a proof. Every later release reads it."""

import base64
import json
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, FailFast, Field, JsonValue, ValidationError

from stipt.errors import StiptError
from stipt.plans.snapshot import Definition, Language, OnClosed, Snapshot
from stipt.plans.table import Calendar, Table, canonical, digest
from stipt.rules.history.discrepancies import FIRST_INSTANT
from stipt.rules.history.events import About, Event
from stipt.rules.jobs.firing import Reason
from stipt.rules.jobs.revision import END_OF_TIME, Policy
from stipt.tables.jsontext import decode_json
from stipt.timeline.instants import from_date, parse_instant, to_date

FORMAT = "stipt-proof"
VERSION = 2
LARGEST_FILE = 200_000_000
MOST_ROWS = 600_000
MOST_EVENTS = 300_000


def _instant(text: object) -> object:
    try:
        return parse_instant(text) if isinstance(text, str) else text
    except StiptError as error:
        raise ValueError(error.message) from None


When = Annotated[int, BeforeValidator(_instant), Field(ge=FIRST_INSTANT, le=END_OF_TIME)]
"""Written as RFC 3339."""
_Item = TypeVar("_Item")
Items = Annotated[list[_Item], FailFast()]
"""Checked up to the first fault, since millions of faults would take gigabytes."""


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)


class TablePart(_Part):
    source: str
    kind: Literal["dates", "instants"]
    covering: str
    asof: str
    rows: Items[str | Annotated[int, Field(ge=-(10**16), le=10**16)]]
    """Dates as text, and instants as epoch milliseconds."""
    labels: tuple[str, ...] | None
    warnings: tuple[str, ...]

    @classmethod
    def of(cls, table: Table) -> Self:
        rows = [to_date(row).isoformat() for row in table.rows] if table.kind == "dates" else table.rows
        return cls.model_validate(json.loads(table.stored) | {"rows": rows})

    def table(self) -> Table:
        rows = tuple(
            from_date(date.fromisoformat(str(row))) if self.kind == "dates" else int(row) for row in self.rows
        )
        return Table(self.source, self.kind, rows, self.covering, self.asof, self.labels, self.warnings)


class CalendarPart(_Part):
    weekend: tuple[int, ...]
    closed: Items[TablePart]
    open: Items[TablePart]


class SnapshotPart(_Part):
    language: Language
    text: str
    tz: str | None
    tables: dict[str, TablePart]
    calendar: CalendarPart | None
    zones: dict[str, str]
    """TZif data, in base64."""
    on_closed: OnClosed | None = None
    excluded: Items[TablePart] = Field(default_factory=list)

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        definition, calendar = snapshot.definition, None
        if days := snapshot.calendar:
            closed, opened = ([*map(TablePart.of, tables)] for tables in (days.closed, days.open))
            calendar = CalendarPart(weekend=days.weekend, closed=closed, open=opened)
        return cls(
            language=definition.language,
            text=definition.text,
            tz=definition.tz,
            tables={name: TablePart.of(table) for name, table in snapshot.tables.items()},
            calendar=calendar,
            zones={name: base64.b64encode(rules).decode() for name, rules in snapshot.zones.items()},
            on_closed=definition.on_closed,
            excluded=[*map(TablePart.of, snapshot.excluded)],
        )

    def snapshot(self) -> Snapshot:
        """The snapshot that this part stands for. Raises `ValueError`."""
        calendar = None
        if days := self.calendar:
            closed, opened = (tuple(part.table() for part in parts) for parts in (days.closed, days.open))
            calendar = Calendar(closed, opened, days.weekend)
        return Snapshot(
            Definition(self.language, self.text, self.tz, on_closed=self.on_closed),
            {name: base64.b64decode(rules, validate=True) for name, rules in self.zones.items()},
            {name: part.table() for name, part in self.tables.items()},
            calendar,
            tuple(part.table() for part in self.excluded),
        )


class RevisionPart(_Part):
    id: int
    fingerprint: str
    evaluator: int
    paused: bool
    published_at: When
    starts_at: When
    ends_at: When | None
    cursor: When
    furthest_cursor: When | None
    policy: Policy


class GapPart(_Part):
    starts_at: When
    ends_at: When
    reason: Reason


class DeliveryPart(_Part):
    scheduled_at: When
    destination: str
    key: str
    origin: str
    revision: int
    state: str
    uncovered: bool
    woken_at: When
    claimed_at: When
    started_at: When | None
    finished_at: When | None
    attempts: int
    finish_by: When | None = None


class JobPart(_Part):
    name: str
    start: When = Field(alias="from")
    end: When = Field(alias="to")
    summary: dict[str, int]
    revisions: Items[RevisionPart] = Field(min_length=1)
    points: Items[When]
    gaps: Items[GapPart]
    deliveries: Items[DeliveryPart]


def _hashes(text: object) -> list[bytes]:
    octets = base64.b64decode(text, validate=True) if isinstance(text, str) else b"?"
    if len(octets) % 32:
        raise ValueError("it is no row of hashes in base64")
    return [octets[at : at + 32] for at in range(0, len(octets), 32)]


Hashes = Annotated[list[bytes], BeforeValidator(_hashes)]
"""Written one after another, in base64."""
Count = Annotated[int, Field(ge=0, lt=2**63, strict=True)]
Stamp = Annotated[int, Field(ge=-(2**63), lt=2**63, strict=True)]
"""Written as it is hashed, in epoch milliseconds."""


class EventPart(_Part):
    number: Count
    at: Stamp
    about: About
    event: str
    job: str
    key: str
    point: Stamp
    facts: str
    index: Count | None = None
    """Its place among the leaves of the tree."""
    path: Hashes = Field(default_factory=list)
    """Its inclusion proof."""

    def stored(self) -> Event:
        return Event(self.number, self.at, self.about, self.event, self.job, self.key, self.point, self.facts)


class SealPart(_Part):
    text: str
    path: Hashes
    """The proof that the seal's tree is the start of this one."""


class TreePart(_Part):
    origin: str | None
    """None if nothing had been sealed yet."""
    size: Count
    root: Annotated[Hashes, Field(min_length=1, max_length=1)]
    seals: Items[SealPart]


class Proof(_Part):
    """A whole proof. Version 1 has no `events`, `tree` or `tampered`."""

    format: Literal["stipt-proof"]
    version: Literal[1, 2]
    made_by: str
    made_at: When
    app: str
    pruned_before: When | None
    jobs: Items[JobPart]
    snapshots: dict[str, SnapshotPart]
    tampered: Items[str] = Field(default_factory=list)
    """What was found amiss in the ledger when the proof was made."""
    events: list[EventPart] | None = Field(default=None, fail_fast=True)
    """Those of its revisions, gaps and deliveries. None if they were too many."""
    tree: TreePart | None = None
    """None for an app that does not seal."""
    digest: str
    """SHA-256 of all the rest, as canonical JSON. It shows an accident, and not a forgery."""


def digest_of(document: dict[str, Any]) -> str:
    return digest(canonical({key: value for key, value in document.items() if key != "digest"}))


def read(path: Path) -> tuple[Proof, bool]:
    """Read a proof, and say whether its digest holds."""
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise StiptError(
                f"{path} is larger than {LARGEST_FILE // 10**6} MB, the most that a proof may be"
            )
        document = decode_json(content)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise StiptError(f"{path} is not a proof", "`stipt prove` writes one")
        if isinstance(version := document.get("version"), int) and version > VERSION:
            message = f"{path} has format {version}, from a newer Stipt; this one reads up to {VERSION}"
            raise StiptError(message, "upgrade Stipt")
        return Proof.model_validate(document), digest_of(document) == document["digest"]
    except OSError as error:
        raise StiptError(f"cannot read {path}: {error.strerror}") from None
    except ValidationError as error:
        fault = error.errors()[0]
        raise StiptError(f"{path} is damaged at {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from None
    except UnicodeEncodeError:
        raise StiptError(f"{path} has text that is not valid Unicode") from None
    except RecursionError:
        raise StiptError(f"{path} has lists or objects that are nested too deeply") from None
    except ValueError as error:
        raise StiptError(f"{path} {error}") from None


def readable(value: JsonValue, indent: str = "") -> str:
    """JSON with a line for each point and each row."""
    inner = indent + " "
    if isinstance(value, dict) and any(isinstance(each, dict | list) for each in value.values()):
        lines = (
            f"{inner}{json.dumps(key, ensure_ascii=False)}: {readable(each, inner)}"
            for key, each in value.items()
        )
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and (len(value) > 3 or any(isinstance(each, dict) for each in value)):
        return "[\n" + ",\n".join(inner + readable(each, inner) for each in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False)
