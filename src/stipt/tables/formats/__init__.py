"""From the bytes of a file to a table. The content says which format it is, since a URL may not."""

import re
from enum import Enum, auto
from functools import partial
from pathlib import Path

import chardet

from stipt.plans.table import Table
from stipt.tables import TableUnreadable
from stipt.tables.limits import MAX_BYTES, allowance_for, check_size
from stipt.tables.source import TableSource

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SMALL = 100_000
"""Up to this many characters, rows of plain text cost too little to need a process of their own."""


class Format(Enum):
    WORKBOOK = auto()
    ICS = auto()
    JSON = auto()
    DELIMITED = auto()


_LESS_COSTLY = {
    Format.WORKBOOK: "delete what lies far outside the table, or save its sheet as CSV",
    Format.ICS: "look for an RRULE that no date fits, or leave out events",
    Format.JSON: "leave out what is no part of the table, and keep the option select simple",
    Format.DELIMITED: "leave out what is no part of the table",
}


def read_file(path: Path) -> bytes:
    try:
        if path.exists() and not path.is_file():
            raise TableUnreadable(f"{path} is not a regular file")
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TableUnreadable(f"cannot read {path}: {error.strerror}") from None
    check_size(len(data))
    return data


def parse_table(data: bytes, source: TableSource) -> Table:
    """The table of a file. Whatever the file holds, the memory and the time that this takes are bounded."""
    kind, content = recognise(data, source)
    if is_cheap(kind, content, source):
        return read_as(kind, content, source)
    from stipt.tables.confined import confined

    allowance = allowance_for(len(data), packed=kind is Format.WORKBOOK)
    return confined(partial(read_as, kind, content, source), allowance, _LESS_COSTLY[kind])


def recognise(data: bytes, source: TableSource) -> tuple[Format, str | bytes]:
    """The format of a file, and its content: text, unless it is a workbook."""
    if data.startswith(_WORKBOOKS):
        return Format.WORKBOOK, data
    text = _decode(data, source.encoding).lstrip("\ufeff").rstrip("\x1a\0")
    if not text.strip():
        raise TableUnreadable("it is empty")
    if re.match(r"\s*BEGIN:VCALENDAR", text, re.IGNORECASE):
        return Format.ICS, text
    if re.match(r'\s*(\{|//|```json|\[\s*[]["{])', text) or source.select:
        return Format.JSON, text
    if re.match(r"\s*(<[!?a-zA-Z]|%PDF)", text):
        raise TableUnreadable("it is a web page or a document", "a table is CSV, TSV, xlsx, ICS or JSON")
    return Format.DELIMITED, text


def is_cheap(kind: Format, content: str | bytes, source: TableSource) -> bool:
    """Whether the size of the content alone shows that reading it costs little."""
    return kind in (Format.DELIMITED, Format.JSON) and len(content) <= _SMALL and not source.select


def read_as(kind: Format, content: str | bytes, source: TableSource) -> Table:
    """The table of what `recognise` gave, read in this process and at any cost."""
    if isinstance(content, bytes):
        from stipt.tables.formats.workbook import workbook_table

        return workbook_table(content, source)
    if kind is Format.ICS:
        from stipt.tables.formats.ics import ics_table

        return ics_table(content, source)
    if kind is Format.JSON:
        from stipt.tables.formats.json import json_table

        return json_table(content, source)
    from stipt.tables.formats.delimited import delimited_table

    return delimited_table(content, source)


def _decode(data: bytes, encoding: str | None) -> str:
    try:
        return data.decode(encoding or chardet.detect(data, max_bytes=MAX_BYTES)["encoding"] or "utf-8")
    except (ValueError, LookupError):
        raise TableUnreadable(
            f"it is neither a workbook nor text in {encoding or 'a known encoding'}",
            "save it as UTF-8, or set the option encoding, as in encoding=cp1252",
        ) from None
