"""Chat, mail and push services, through Apprise."""

import json
import re

from apprise import Apprise, AppriseResultStatus, NotifyFormat, NotifyType

from stipt.calls.call import Call, Destination
from stipt.config.environment import expand
from stipt.errors import StiptError
from stipt.rules.delivery import Outcome, Result
from stipt.timeline.durations import SECOND

_MENTION = re.compile(r"(?<!\w)@(?=(?:everyone|here|channel|all|room)\b)|<(?=@)")
"""Apprise escapes markup in text, but lets these through to services that ring people for them."""


class NotifyDestination(Destination):
    def __init__(self, url: str) -> None:
        self._services = Apprise()
        if not self._services.add(expand(url)):
            raise StiptError(
                "Apprise does not understand its URL",
                "see Apprise's list of services for the form, such as slack://TOKEN/CHANNEL",
            )
        for service in self._services:
            service.retry = 0

    async def send(self, call: Call) -> Outcome:
        message = json.loads(call.body)
        with call.clock.real_time():
            result = await self._services.async_notify(
                body=_inert(message["text"]),
                title=_inert(message.get("title") or ""),
                notify_type=NotifyType.WARNING if message["type"] == "alert" else NotifyType.INFO,
                body_format=NotifyFormat.TEXT,
                timeout=max(call.deadline - call.clock.now(), 1) / SECOND,
            )
        if result:
            return Outcome(Result.ACCEPTED)
        if result.status is AppriseResultStatus.TIMEOUT:
            return Outcome(Result.UNKNOWN, "timed out with no answer")
        return _failure(" ".join(entry.message for entry in result.logs()))


def _inert(text: str) -> str:
    return _MENTION.sub("\\g<0>\u200b", text)


def _failure(log: str) -> Outcome:
    """Apprise tells a status in its log alone, which is not kept because it may hold the URL's tokens."""
    if status := re.search(r"error=(\d{3})\b", log):
        return Outcome(Result.NOT_TAKEN if status[1] in ("429", "503") else Result.ERROR, f"HTTP {status[1]}")
    return Outcome(Result.ERROR, "the service could not be reached, or did not take the message")
