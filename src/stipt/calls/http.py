"""One HTTP request, with no redirect and no retry, and what its failure says about its effect."""

import os
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime

import aiohttp

from stipt.clock import Clock
from stipt.rules.delivery import Outcome, Result
from stipt.timeline.durations import SECOND, Duration
from stipt.timeline.instants import Instant, from_datetime

_BUSY = (429, 503)
_CONNECT_SHARE = 0.9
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


class NoResponse(Exception):
    """Its text names no URL, which may be a secret."""

    def __init__(self, result: Result, detail: str) -> None:
        super().__init__(detail)
        self.outcome = Outcome(result, detail)


class Client:
    """Without `reuse` each request connects anew. A kept connection that the other side has just
    closed looks the same as a request that was taken and not answered."""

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
        """Raises `NoResponse`. A POST's status stands even if the body after it breaks off."""
        seconds = max(deadline - clock.now(), 1) / SECOND
        timeout = aiohttp.ClientTimeout(seconds, connect=seconds * _CONNECT_SHARE, ceil_threshold=seconds + 1)
        try:
            with clock.real_time():
                async with self._open().request(
                    method, url, headers=headers, data=body, timeout=timeout, allow_redirects=False
                ) as response:
                    content = bytearray()
                    with suppress(*((aiohttp.ClientError, TimeoutError) if method == "POST" else ())):
                        while part := await response.content.read(limit + 1 - len(content)):
                            content += part
        except (aiohttp.ClientError, OSError, ValueError) as error:
            raise _explain(error) from None
        wait = _retry_after(response.headers.get("Retry-After", ""), clock.now())
        return Response(response.status, bytes(content), wait)

    def _open(self) -> aiohttp.ClientSession:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0, force_close=not self._reuse),
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"User-Agent": "stipt"},
                trust_env=True,
            )
        return self._session

    async def aclose(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None


def _explain(error: Exception) -> NoResponse:
    match error:
        case aiohttp.ClientConnectorDNSError():
            return NoResponse(Result.NOT_TAKEN, "the host's name does not resolve")
        case aiohttp.ClientSSLError():
            return NoResponse(Result.NOT_TAKEN, "TLS failed: check the host's certificate")
        case aiohttp.ClientConnectorError():
            cause = os.strerror(error.errno).lower() if error.errno else "no address answered"
            return NoResponse(Result.NOT_TAKEN, f"cannot connect: {cause}")
        case aiohttp.ConnectionTimeoutError():
            return NoResponse(Result.NOT_TAKEN, "cannot connect: timed out")
        case TimeoutError():
            return NoResponse(Result.UNKNOWN, "timed out with no answer")
        case ValueError() | aiohttp.NonHttpUrlClientError():
            return NoResponse(Result.NOT_TAKEN, "the URL or a header is not valid")
    return NoResponse(Result.UNKNOWN, f"the connection broke off ({type(error).__name__})")


def _retry_after(value: str, now: Instant) -> Duration | None:
    """The header holds seconds or a date."""
    try:
        return int(value) * SECOND if value.isdigit() else from_datetime(parsedate_to_datetime(value)) - now
    except (ValueError, TypeError):
        return None
