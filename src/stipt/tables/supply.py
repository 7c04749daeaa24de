"""Kairos's supply bundles: JSON that holds tables by the name of their external.

Only the shape is checked here. Order, covering and labels are checked against the external that reads one.
"""

import re
import reprlib
from contextlib import suppress
from datetime import date
from pathlib import Path

from stipt.errors import ScheduleError
from stipt.plans.table import SUPPLY, Table
from stipt.tables import TableUnreadable
from stipt.tables.jsontext import decode_json
from stipt.timeline.instants import Day, Instant, from_date

MAX_BUNDLE_BYTES = 100_000_000

_FURTHEST_INSTANT = 8_640_000_000_000_000
_SHAPE = 'an entry is like {"dates": ["2026-01-01"], "covering": "2026..2026", "asof": "2026-01-15"}'


def read_supply(path: Path) -> dict[str, Table]:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BUNDLE_BYTES + 1)
        if len(content) > MAX_BUNDLE_BYTES:
            raise ScheduleError(f"{path} is larger than {MAX_BUNDLE_BYTES // 1_000_000} MB", kind="usage")
        bundle = decode_json(content)
    except OSError as error:
        raise ScheduleError(f"cannot read {path}: {error.strerror}", kind="usage") from None
    except ValueError as error:
        raise ScheduleError(f"{path} {error}", kind="usage") from None
    return supplied_tables(bundle)


def supplied_tables(bundle: object) -> dict[str, Table]:
    if not isinstance(bundle, dict):
        raise TableUnreadable("a supply bundle is a JSON object with an entry for each external", _SHAPE)
    tables = {}
    for name, entry in bundle.items():
        try:
            tables[name] = supplied_table(entry)
        except TableUnreadable as error:
            raise TableUnreadable(f"the supply for `{name}`: {error.message}", error.hint) from None
    return tables


def is_entry(value: object) -> bool:
    return isinstance(value, dict) and "covering" in value and ("dates" in value or "instants" in value)


def supplied_table(entry: object) -> Table:
    if not isinstance(entry, dict) or ("dates" in entry) == ("instants" in entry):
        raise TableUnreadable("it needs either `dates` or `instants`", _SHAPE)
    for key in ("covering", "asof"):
        if not isinstance(entry.get(key), str) or not entry[key].strip():
            raise TableUnreadable(f"it needs `{key}`, as a string", _SHAPE)
    for key in ("dates", "instants", "labels"):
        if not isinstance(entry.get(key, []), list):
            raise TableUnreadable(f"`{key}` must be a list", _SHAPE)
    labels = tuple(entry["labels"]) if "labels" in entry else None
    if not all(isinstance(label, str) for label in labels or ()):
        raise TableUnreadable("its labels must be strings")
    if re.search("[\ud800-\udfff]", "".join((entry["covering"], entry["asof"], *(labels or ())))):
        raise TableUnreadable("it has text that is not valid Unicode")
    if "dates" in entry:
        return Table(
            SUPPLY, "dates", tuple(map(_day, entry["dates"])), entry["covering"], entry["asof"], labels
        )
    instants = tuple(map(_instant, entry["instants"]))
    return Table(SUPPLY, "instants", instants, entry["covering"], entry["asof"], labels)


def _day(value: object) -> Day:
    if isinstance(value, str) and re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", value):
        with suppress(ValueError):
            return from_date(date.fromisoformat(value))
    raise TableUnreadable(f"{reprlib.repr(value)} is not an existing date in the form YYYY-MM-DD")


def _instant(value: object) -> Instant:
    if isinstance(value, bool) or not isinstance(value, int | float) or value % 1:
        raise TableUnreadable(f"{reprlib.repr(value)} is not a whole number of milliseconds since 1970")
    if abs(value) > _FURTHEST_INSTANT:
        raise TableUnreadable(
            f"the instant {reprlib.repr(value)} is out of range", "instants lie within ±8.64e15 ms"
        )
    return int(value)
