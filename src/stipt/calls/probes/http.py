"""Getting a URL."""

import re
from collections.abc import Iterable, Mapping
from http import HTTPStatus
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit

from stipt.calls.probes.observations import error, observed
from stipt.calls.probes.probe import Probe, ProbeCall, ProbeSpec
from stipt.config.environment import expand
from stipt.config.secrets import secrets_in
from stipt.rules.deliveries.delivery import Result
from stipt.rules.messages import make_key
from stipt.rules.watches import parameters
from stipt.rules.watches.conditions import MOST_READ, Observation, Readiness

if TYPE_CHECKING:
    from stipt.calls.http import Client

_SYNTAX = re.compile(r"[^\w.~-]")
_NOT_YET = (HTTPStatus.ACCEPTED, HTTPStatus.NOT_FOUND)


class HttpProbe(Probe):
    """Ready on a 2xx other than 202. The HTTP library is imported at the first look."""

    def __init__(self) -> None:
        self._client: Client | None = None

    @staticmethod
    def filled(subject: str, params: Mapping[str, str]) -> str:
        """The URL with values in it that cannot be taken for its syntax."""
        return parameters.fill(
            subject, lambda name: _SYNTAX.sub(lambda sign: quote(sign[0], ""), params[name])
        )

    async def look(self, call: ProbeCall) -> Observation:
        from stipt.calls.http import Client, NoResponse

        self._client = self._client or Client(reuse=True)
        url = expand(call.spec.subject)
        headers = {name: expand(value) for name, value in call.spec.settings.get("headers", {}).items()}
        try:
            response = await self._client.request(
                "GET", url, deadline=call.deadline, clock=call.clock, headers=headers, limit=MOST_READ
            )
        except NoResponse as fault:
            return error(str(fault))._replace(host_failed=True)
        if response.status in _NOT_YET or 200 <= response.status < 300:
            readiness = Readiness.NOT_YET if response.status in _NOT_YET else Readiness.READY
            text = response.body.decode("utf-8-sig", errors="replace")
            return observed(readiness, text, response.detail, len(response.body))
        host_failed = response.result is Result.NOT_TAKEN or response.relays_silence
        return error(response.detail)._replace(host_failed=host_failed, retry_after=response.retry_after or 0)

    def target(self, spec: ProbeSpec) -> str:
        return self.host(spec)

    def host(self, spec: ProbeSpec) -> str:
        """The name of the URL's host in the ledger. A digest, since the host may come from a secret."""
        return make_key("h", urlsplit(expand(spec.subject)).netloc.rpartition("@")[2].lower())

    def secrets(self, spec: ProbeSpec) -> Iterable[str]:
        return secrets_in({"http": spec.subject, "headers": spec.settings.get("headers")})

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()
