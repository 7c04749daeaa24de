"""Watching and bounding the HTTP requests that Apprise makes for one message to one service.

Apprise tells only whether a service succeeded, and has no hook for its requests. So `Session.request` of
`requests` is wrapped. Outside `Exchange.watching` the wrapper passes everything through.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial, wraps
from typing import Any

import requests
from requests.auth import HTTPBasicAuth
from requests.utils import get_auth_from_url

from stipt.calls.call import Call
from stipt.calls.destinations.notify_outcomes import explain
from stipt.calls.http import CONNECT_SHARE, Response
from stipt.calls.retry_after import read_retry_after
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.timeline.durations import SECOND

_current: ContextVar["Exchange | None"] = ContextVar("exchange", default=None)


class _Stop(BaseException):
    """Ends a service's work. Apprise would catch an `Exception`, and might wait and try again."""


class Exchange:
    """What came of each request. `connect` and `read` are the service's own time-outs, in seconds."""

    def __init__(self, call: Call, connect: float, read: float) -> None:
        self._call, self._connect, self._read = call, connect, read
        self.outcomes: list[Outcome] = []
        self._closed = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            with suppress(_Stop):
                yield
        finally:
            _current.reset(token)

    def close(self) -> None:
        """Let no further request start. A thread that was given up on cannot be stopped otherwise."""
        self._closed = True

    def request(self, send: Callable[..., requests.Response], url: str, **options: Any) -> requests.Response:
        left = (self._call.deadline - self._call.clock.now()) / SECOND
        if self._closed or left <= 0:
            self.outcomes.append(Outcome(Result.NOT_TAKEN, "its time ran out before the request could start"))
            raise _Stop
        options["timeout"] = (min(self._connect, left * CONNECT_SHARE), min(self._read, left))
        options["auth"] = options.get("auth") or _credentials_in(url)
        try:
            response = send(url, hooks={"response": self._note_response}, **options)
        except requests.RequestException as error:
            self.outcomes.append(explain(error))
            raise
        if all(outcome.result is Result.NOT_TAKEN for outcome in self.outcomes):
            raise _Stop  # The whole message can still be repeated, which is Stipt's to do.
        return response

    def _note_response(self, response: requests.Response, **_: object) -> None:
        """Keep a response of the request under way. A redirect that is followed has several."""
        wait = read_retry_after(response.headers.get("Retry-After", ""), self._call.clock.now())
        self.outcomes.append(Response(response.status_code, b"", wait).outcome)


def _credentials_in(url: str) -> Callable[[requests.PreparedRequest], requests.PreparedRequest]:
    """The `auth` to send to a URL. A request without `auth` would get a password from `~/.netrc`."""
    user, password = get_auth_from_url(url)
    return HTTPBasicAuth(user, password) if user or password else lambda request: request


def _watched(request: Callable[..., requests.Response]) -> Callable[..., requests.Response]:
    @wraps(request)
    def wrapper(session: requests.Session, method: str, url: str, *args: Any, **options: Any) -> Any:
        if exchange := _current.get():
            return exchange.request(partial(request, session, method), url, *args, **options)
        return request(session, method, url, *args, **options)

    return wrapper


requests.Session.request = _watched(requests.Session.request)  # type: ignore[method-assign]
