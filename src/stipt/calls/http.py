"""One HTTP request, with no redirect and no retry, and what its failure says about its effect."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import aiohttp
from aiohttp.connector import Connection

from stipt.calls.resolver import Resolver
from stipt.calls.retry_after import read_retry_after
from stipt.calls.threads import NoThread
from stipt.clock import Clock
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.tables.proxies import EnvironmentProxies
from stipt.timeline.durations import SECOND, Duration
from stipt.timeline.instants import Instant

_BUSY = (429, 503)
CONNECT_SHARE = 0.9
"""Connecting gives up before the call does, so that its time-out is known to have had no effect."""


@dataclass(frozen=True, slots=True)
class Response:
    status: int
    body: bytes
    """Up to the limit that was asked for, and one more byte if there were more."""
    retry_after: Duration | None

    @property
    def result(self) -> Result:
        if self.status in _BUSY:
            return Result.NOT_TAKEN
        return Result.ACCEPTED if 200 <= self.status < 300 else Result.ERROR

    @property
    def relays_silence(self) -> bool:
        """Whether a gateway says that the server behind it gave no answer."""
        return self.status in (502, 504)

    @property
    def detail(self) -> str:
        return f"HTTP {self.status}" + (", and redirects are not followed" * (300 <= self.status < 400))

    @property
    def outcome(self) -> Outcome:
        return Outcome(
            self.result,
            self.detail,
            self.body.decode(errors="replace"),
            retry_after=self.retry_after,
            relays_silence=self.relays_silence,
            status=self.status,
        )


class NoResponse(Exception):
    """A request got no response, and `outcome` says whether it may have been taken.

    Its text names no URL, which may be a secret.
    """

    def __init__(self, result: Result, detail: str, retry_after: Duration | None = None) -> None:
        super().__init__(detail)
        self.outcome = Outcome(result, detail, retry_after=retry_after)


class Client:
    """Makes HTTP requests, with no redirect and no retry.

    Without `reuse` each request connects anew. A kept connection that the other side has just closed looks
    the same as a request that was taken and not answered.
    """

    def __init__(self, *, reuse: bool) -> None:
        self._reuse = reuse
        self._session: aiohttp.ClientSession | None = None

    async def request(
        self,
        method: str,
        url: str,
        *,
        deadline: Instant,
        clock: Clock,
        headers: Mapping[str, str] | None = None,
        body: bytes | None = None,
        limit: int = 1024,
    ) -> Response:
        """Make one request, and give its response.

        Raises `NoResponse`. A POST's status stands even if the body after it breaks off.
        """
        seconds = max(deadline - clock.now(), 1) / SECOND
        timeout = aiohttp.ClientTimeout(seconds, connect=seconds * CONNECT_SHARE, ceil_threshold=seconds + 1)
        try:
            with clock.real_time():
                async with self._open().request(
                    method, url, headers=headers, data=body, timeout=timeout, allow_redirects=False
                ) as response:
                    content = bytearray()
                    with suppress(*((aiohttp.ClientError, TimeoutError) if method == "POST" else ())):
                        while part := await response.content.read(limit + 1 - len(content)):
                            content += part
        except _NotConnected as failure:
            raise _explain_unsent(failure.__cause__, clock.now()) from None
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explain(error) from None
        wait = read_retry_after(response.headers.get("Retry-After", ""), clock.now())
        return Response(response.status, bytes(content), wait)

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=_Connector(limit=0, force_close=not self._reuse, resolver=Resolver()),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": "stipt"},
                middlewares=[EnvironmentProxies()],
            )
        return self._session

    async def aclose(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None


class _NotConnected(Exception):
    """No connection was made. Its cause came before any byte of the request was sent."""


class _Connector(aiohttp.TCPConnector):
    """Marks what goes wrong on the way to the host. A proxy that hangs up raises the same as a host does."""

    async def connect(self, *args: Any, **kwargs: Any) -> Connection:
        try:
            return await super().connect(*args, **kwargs)
        except Exception as error:
            raise _NotConnected from error


def _explain_unsent(error: BaseException | None, now: Instant) -> NoResponse:
    wait = None
    match error:
        case aiohttp.ClientConnectorDNSError():
            detail = "the host's name does not resolve"
        case NoThread():
            detail = f"cannot look up the host's name: {error}"
        case aiohttp.ClientSSLError():
            detail = "TLS failed: check the host's certificate"
        case aiohttp.ClientHttpProxyError():
            detail = f"the proxy refused to connect: HTTP {error.status}"
            wait = read_retry_after(error.headers.get("Retry-After", ""), now) if error.headers else None
        case aiohttp.ClientConnectorError():
            whom = " to the proxy" * isinstance(error, aiohttp.ClientProxyConnectionError)
            cause = os.strerror(error.errno).lower() if error.errno else "no address answered"
            detail = f"cannot connect{whom}: {cause}"
        case TimeoutError():
            detail = "cannot connect: timed out"
        case ValueError():
            detail = "the URL of the host or of the proxy is not valid"
        case _:
            detail = f"cannot connect ({type(error).__name__})"
    return NoResponse(Result.NOT_TAKEN, detail, wait)


def _explain(error: Exception) -> NoResponse:
    match error:
        case TimeoutError():
            return NoResponse(Result.UNKNOWN, "timed out with no answer")
        case ValueError() | aiohttp.NonHttpUrlClientError():
            return NoResponse(Result.NOT_TAKEN, "the URL or a header is not valid")
    return NoResponse(Result.UNKNOWN, f"the connection broke off ({type(error).__name__})")
