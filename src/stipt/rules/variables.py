"""The environment variables in which a command gets its firing."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, unquote

from stipt.rules.redaction import is_storable, printable


def variables_of(message: Mapping[str, Any]) -> dict[str, str]:
    """Those that come from a message. What it does not have is empty."""
    scheduled_at, previous_at = message.get("scheduled_at") or "", message.get("previous_at") or ""
    return {
        "STIPT_JOB": message.get("job") or "",
        "STIPT_SCHEDULED_AT": scheduled_at,
        "STIPT_LABEL": printable(message.get("label") or ""),
        "STIPT_DATE": scheduled_at[:10],
        "STIPT_PREVIOUS_AT": previous_at,
        "STIPT_PREVIOUS_DATE": previous_at[:10],
        "STIPT_FILE": _first_path(message.get("waited_for") or {}),
    }


def waited_for(watch_id: str, paths: list[str]) -> dict[str, object]:
    """What a message says of its firing's probe.

    JSON has no bytes that are not UTF-8, so a first path with such is also given percent-encoded.
    """
    exact = (
        {"first_path_encoded": quote(paths[0], errors="surrogateescape")}
        if paths and not is_storable(paths[0])
        else {}
    )
    return {"id": watch_id, "paths": paths, **exact}


def _first_path(found: Mapping[str, Any]) -> str:
    if encoded := found.get("first_path_encoded"):
        return unquote(encoded, errors="surrogateescape")
    return str(next(iter(found.get("paths", ())), ""))
