"""Pings as they come over HTTP: their keys, their rate, and writing them together."""

import asyncio
from collections.abc import Sequence

from stipt.app.limits import Limits, Shares
from stipt.calls.threads import in_thread
from stipt.errors import NotFound
from stipt.ledger.db.batcher import Batcher
from stipt.rules.checkins.runs import BODY_LIMIT, Ping
from stipt.rules.redaction import MARGIN
from stipt.services.checkins.hearing import Heard, hear
from stipt.services.checkins.telling import is_action, ping_of
from stipt.services.context import Context
from stipt.services.jobs.ping_keys import PingKeys

__all__ = ["BODY_LIMIT", "MOST_READ", "Pings"]

MOST_READ = BODY_LIMIT + MARGIN
"""Bytes of a body that are looked at. A secret that the limit cuts in two has to be recognised."""
OF_ONE_JOB = Limits(rate=20, burst=100, open_requests=100)
_TOGETHER = 48
_STRANGERS = "an unknown key"


class Pings:
    """What takes in the pings of one server. It belongs to one event loop."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._keys = PingKeys(context)
        self._reading = asyncio.Lock()
        self._shares = Shares(OF_ONE_JOB)
        self._batcher = Batcher[Ping](context.ledger, lambda tx, pings: hear(tx, context, pings), _TOGETHER)

    async def find(self, path: Sequence[str]) -> tuple[str, str]:
        """The job and the action that the parts of a path name. Raises `NotFound` or `LimitReached`."""
        if self._keys.config is not self._context.config:
            self._keys = PingKeys(self._context)
        keys = self._keys
        if (found := _named(keys, path)) is None:  # The job may be new.
            async with self._reading:
                if _named(keys, path) is None:
                    await in_thread(keys.read_jobs)
        if found := found or _named(keys, path):
            return found
        with self._shares.request(_STRANGERS, asyncio.get_running_loop().time()):
            raise NotFound("not found")

    async def take(
        self, job: str, action: str, key: str, rid: str | None, body: str, only_if_due: bool
    ) -> Heard:
        """Record a ping, and return once that is committed. Raises `StiptError`."""
        with self._shares.request(job, asyncio.get_running_loop().time()):
            ping = ping_of(self._context, job, action, rid, body, key)
            heard: Heard = await self._batcher.add(ping._replace(only_if_due=only_if_due))
            return heard


def _named(keys: PingKeys, path: Sequence[str]) -> tuple[str, str] | None:
    key, *rest = path
    if keys.opens_all(key) and rest:
        job = rest[0] if keys.has_job(rest[0]) else None
        rest = rest[1:]
    else:
        job = keys.job_of(key)
    action = "/".join(rest)
    return (job, action) if job and is_action(action) else None
