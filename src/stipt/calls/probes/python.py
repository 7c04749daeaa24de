"""Calling a function that is a probe."""

import json
from pathlib import Path

from stipt.calls.call import current_deadline
from stipt.calls.functions import call_function, import_function
from stipt.calls.probes.sightings import error, sighting
from stipt.calls.threads import in_thread
from stipt.rules.conditions import Finding, Sighting
from stipt.timeline.instants import Instant


async def call(path: str, folder: Path, watch: object, deadline: Instant) -> Sighting:
    """None and False are "not yet". Any other result is the answer, as JSON unless it is text."""
    function = await in_thread(import_function, path, folder)
    inherited = current_deadline.set(deadline)
    try:
        result = await call_function(function, watch)
        if result is None or result is False:
            return sighting(Finding.NOT_YET, "", f"the function returned {result}")
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
    except Exception as fault:
        return error(f"{type(fault).__name__}: {fault}")
    finally:
        current_deadline.reset(inherited)
    return sighting(Finding.READY, text, "the function returned a value")
