"""Calling a function that is a probe."""

import json
from pathlib import Path

from stipt.calls.call import current_deadline
from stipt.calls.functions import FunctionFailed, call_function, import_function
from stipt.calls.probes.observations import error, observed
from stipt.calls.threads import Owner, in_thread
from stipt.rules.watches.conditions import MOST_READ, Observation, Readiness
from stipt.timeline.instants import Instant


async def call(path: str, folder: Path, watch: object, deadline: Instant, owner: Owner) -> Observation:
    """None and False are "not yet". Any other result is the answer, as JSON unless it is text."""
    function = await in_thread(import_function, path, folder, owner=owner)
    inherited = current_deadline.set(deadline)
    try:
        result = await call_function(function, watch, owner)
        if result is None or result is False:
            return observed(Readiness.NOT_YET, "", f"the function returned {result}")
        text = result if type(result) is str else await call_function(_as_text, result, owner)
    except FunctionFailed as failure:
        return error(failure.summary)
    finally:
        current_deadline.reset(inherited)
    return observed(Readiness.READY, text[:MOST_READ], "the function returned a value", len(text))


def _as_text(result: object) -> str:
    """This runs the user's code too, such as a `__str__`."""
    return "".join(result) if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
