"""From the bytes of a file to a table. The content says which format it is, since a URL may not."""

import re
from pathlib import Path

import chardet

from stipt.plans.table import Table
from stipt.tables import TableUnreadable
from stipt.tables.limits import MAX_BYTES, check_size
from stipt.tables.source import Source

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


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


def parse_table(data: bytes, source: Source) -> Table:
    if data.startswith(_WORKBOOKS):
        from stipt.tables.formats.workbook import workbook_table

        return workbook_table(data, source)
    try:
        text = data.decode(
            source.encoding or chardet.detect(data, max_bytes=MAX_BYTES)["encoding"] or "utf-8"
        )
    except (UnicodeError, LookupError):
        raise TableUnreadable(
            f"it is neither a workbook nor text in {source.encoding or 'a known encoding'}",
            "save it as UTF-8, or set the option encoding, as in encoding=cp1252",
        ) from None
    return _text_table(text.lstrip("\ufeff").rstrip("\x1a\0"), source)


def _text_table(text: str, source: Source) -> Table:
    if not text.strip():
        raise TableUnreadable("it is empty")
    if re.match(r"\s*BEGIN:VCALENDAR", text, re.IGNORECASE):
        from stipt.tables.formats.ics import ics_table

        return ics_table(text, source)
    if re.match(r'\s*(\{|//|```json|\[\s*[]["{])', text) or source.select:
        from stipt.tables.formats.json import json_table

        return json_table(text, source)
    if re.match(r"\s*(<[!?a-zA-Z]|%PDF)", text):
        raise TableUnreadable("it is a web page or a document", "a table is CSV, TSV, xlsx, ICS or JSON")
    from stipt.tables.formats.delimited import delimited_table

    return delimited_table(text, source)
