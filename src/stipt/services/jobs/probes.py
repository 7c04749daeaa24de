"""A job's `wait_for`: as its revision keeps it, and as the probe of one firing."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from stipt.calls.probes.stored import StoredProbe
from stipt.config.gates import WaitForSettings
from stipt.services.process import this_script

_BESIDE = ("folder", "script")
"""What a revision says of where to look, beside the settings."""


def kept(settings: WaitForSettings, put_in: Path | None) -> dict[str, Any]:
    """What a revision keeps of a `wait_for`.

    A job that is put has only the ledger, so its folder is kept. Any other is looked for in the folder of
    whichever runner has it, and gets its headers from there, since they may be secret.
    """
    values = settings.stored()
    if put_in is None:
        values.pop("headers", None)
    else:
        values["folder"] = str(put_in)
    return values | ({"script": this_script()} if unfilled(values).needs_this_script else {})


def settings_in(wait_for: Mapping[str, Any]) -> WaitForSettings:
    return _settings(json.dumps({key: it for key, it in wait_for.items() if key not in _BESIDE}))


def unfilled(wait_for: Mapping[str, Any]) -> StoredProbe:
    """The probe that all of a job's firings have, without the values of any."""
    settings = settings_in(wait_for)
    return StoredProbe(settings.looking(), wait_for.get("folder"), settings.probe, {})


def summary(wait_for: Mapping[str, Any]) -> str:
    return unfilled(wait_for)._replace(params=settings_in(wait_for).params).summary


@lru_cache(maxsize=1024)
def _settings(text: str) -> WaitForSettings:
    return WaitForSettings.model_validate(json.loads(text))
