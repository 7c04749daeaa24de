"""A Python function in the runner's own process."""

import asyncio
import traceback
from collections.abc import Callable
from typing import Any

from stipt.calls.call import Call, Destination, current_deadline
from stipt.calls.functions import call_function
from stipt.calls.messages import message_for
from stipt.calls.process import KEPT_TAIL
from stipt.calls.redaction import Redactor
from stipt.rules.delivery import Outcome, Result
from stipt.timeline.durations import DAY, SECOND, Duration


class PythonDestination(Destination):
    def __init__(
        self, function: Callable[..., Any], *, idempotent: bool = False, timeout: Duration | None = None
    ) -> None:
        self._function = function
        self.idempotent = idempotent
        self.timeout = timeout or DAY

    async def send(self, call: Call) -> Outcome:
        limit = asyncio.timeout((call.deadline - call.clock.now()) / SECOND)
        outer = current_deadline.set(call.deadline)
        try:
            async with limit:
                await call_function(self._function, message_for(call))
        except (Exception, asyncio.CancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise
            if limit.expired():
                return Outcome(Result.UNKNOWN, "timed out")
            storable = Redactor()
            summary = storable(f"{type(error).__name__}: {error}").splitlines()[0][:200]
            return Outcome(Result.ERROR, summary, storable(traceback.format_exc()[-KEPT_TAIL:]))
        finally:
            current_deadline.reset(outer)
        return Outcome(Result.ACCEPTED)
