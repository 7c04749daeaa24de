"""Getting a URL."""

from http import HTTPStatus

from stipt.calls.http import Client, NoResponse
from stipt.calls.probes.observations import error, observed
from stipt.calls.probes.probe import Probe
from stipt.clock import Clock
from stipt.config.environment import expand
from stipt.rules.deliveries.delivery import Result
from stipt.rules.watches.conditions import MOST_READ, Observation, Readiness
from stipt.timeline.instants import Instant

_NOT_YET = (HTTPStatus.ACCEPTED, HTTPStatus.NOT_FOUND)


async def get(client: Client, url: str, probe: Probe, deadline: Instant, clock: Clock) -> Observation:
    headers = {name: expand(value) for name, value in probe.headers.items()}
    try:
        response = await client.request(
            "GET", expand(url), deadline=deadline, clock=clock, headers=headers, limit=MOST_READ
        )
    except NoResponse as fault:
        return error(str(fault))._replace(host_failed=True)
    if response.status in _NOT_YET or 200 <= response.status < 300:
        readiness = Readiness.NOT_YET if response.status in _NOT_YET else Readiness.READY
        text = response.body.decode("utf-8-sig", errors="replace")
        return observed(readiness, text, response.detail, len(response.body))
    host_failed = response.result is Result.NOT_TAKEN or response.relays_silence
    return error(response.detail)._replace(
        host_failed=host_failed, retry_after=max(response.retry_after or 0, 0)
    )
