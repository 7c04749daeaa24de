"""A Python function in the runner's own process."""

import asyncio
from collections.abc import Callable
from typing import Any

from stipt.calls.call import Call, Destination, current_deadline
from stipt.calls.functions import FunctionFailed, call_function
from stipt.calls.messages import Firing, message_for
from stipt.calls.threads import Owner
from stipt.rules.delivery import Outcome, Result
from stipt.timeline.durations import DAY, SECOND, Duration


class PythonDestination(Destination):
    output_ends_with_news = True

    def __init__(
        self, function: Callable[..., Any], *, idempotent: bool = False, timeout: Duration | None = None
    ) -> None:
        self._function = function
        self.idempotent = idempotent
        self.timeout = timeout or DAY

    async def send(self, call: Call) -> Outcome:
        message = message_for(call)
        owner = Owner(call.destination, message.job if isinstance(message, Firing) else None)
        outer = current_deadline.set(call.deadline)
        try:
            async with asyncio.timeout((call.deadline - call.clock.now()) / SECOND):
                await call_function(self._function, message, owner)
        except TimeoutError:
            return Outcome(Result.UNKNOWN, "timed out")
        except FunctionFailed as failure:
            return Outcome(Result.ERROR, failure.summary.partition("\n")[0], failure.traceback)
        finally:
            current_deadline.reset(outer)
        return Outcome(Result.ACCEPTED)
