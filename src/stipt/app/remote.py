"""The app as a caller over HTTP or MCP has it: named probes and signals, and its own watches only."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from stipt.app.base import context_of
from stipt.app.blocking import App
from stipt.app.limits import LONGEST_POLL, SHORTEST_INTERVAL, Limits
from stipt.app.previews import Previews
from stipt.calls.probes.stored import named
from stipt.config.preview import Question
from stipt.config.watches import Deadline, RemoteRequest, WatchRequest
from stipt.errors import Forbidden, StiptError
from stipt.ledger.db.batcher import WriteBatcher
from stipt.models.audits import Audit, Why
from stipt.models.watches import Acknowledged, Offer, Probes, Watch
from stipt.plans.report import Json
from stipt.rules.watches.watch import DEFAULT_EVERY, INBOX
from stipt.services.watches.endings import Endings
from stipt.services.watches.service import WatchService
from stipt.timeline.durations import Duration
from stipt.timeline.instants import Instant


class Remotes:
    """What the remote callers of one server share. It belongs to one event loop."""

    def __init__(self, app: App, limits: Limits) -> None:
        self.app, self.limits = app, limits
        self.previews = Previews(app)
        self.endings = Endings(context_of(app).ledger)
        self.writes = WriteBatcher(context_of(app).ledger)


@dataclass(frozen=True)
class Remote:
    """One caller, and what it may do."""

    shared: Remotes
    name: str
    admin: bool = False
    """Whether it reaches every requester's watches and inbox."""
    sees_jobs: bool = False

    @property
    def watches(self) -> WatchService:
        return WatchService(context_of(self.shared.app), self.name, None if self.admin else self.name)

    @property
    def app(self) -> App:
        """The app, for an admin to act on jobs and deliveries in their own name."""
        self._require_jobs()
        return App._of(context_of(self.shared.app), self.name)

    def probes(self) -> Probes:
        offers = [
            Offer(name=name, description=each.description, params=each.parameters)
            for name, each in context_of(self.shared.app).config.probes.items()
        ]
        return Probes(probes=offers)

    def ack(self, ids: Sequence[str], reason: str | None = None) -> Acknowledged:
        self.watches.ack(ids, reason)
        return Acknowledged(acknowledged=list(ids))

    async def watch(self, asked: RemoteRequest, limit: Instant | None = None) -> Watch:
        """Make a watch with a named probe or a signal. `limit` is the caller's own deadline."""
        requester = asked.requester or self.name
        if requester != self.name and not self.admin:
            raise Forbidden(
                f"`{self.name}` cannot make a watch for another requester", "use reply_to: inbox:NAME"
            )
        if asked.signal == (asked.probe is not None):
            raise StiptError("a watch needs either a `probe` or `signal`", "`probes` lists those on offer")
        self._check_replies(asked)
        settings: dict[str, Any] = dict(asked) | {"requester": requester, "every": self._every(asked)}
        request = WatchRequest.model_construct(**settings)
        point, bound = await self.shared.previews.deadline(asked), None if asked.detach else limit
        return await self.shared.writes.run(
            lambda tx: self.watches.create_in(tx, request, point, bound, self.shared.limits.watches)
        )

    async def extend(self, watch_id: str, asked: Deadline, limit: Instant | None = None) -> Watch:
        point = await self.shared.previews.deadline(asked)
        return await asyncio.to_thread(
            self.watches.extend, watch_id, asked, point, None if asked.detach else limit
        )

    async def wait(self, watch_id: str, patience: Duration | None) -> Watch:
        """The watch, when it has ended or `patience` has run out.

        The report stays unread, since nobody knows whether the answer reaches the caller.
        """
        if (watch := await asyncio.to_thread(self.watches.show, watch_id)).ended_at or patience == 0:
            return watch
        await self.shared.endings.wait(watch_id, min(patience or LONGEST_POLL, LONGEST_POLL))
        return await asyncio.to_thread(self.watches.show, watch_id)

    async def preview(self, question: Question) -> Json:
        if question.job:
            self._require_jobs()
        return await self.shared.previews.report(question)

    def audit(self, job: str | None, start: date | str | None, end: date | str | None, limit: int) -> Audit:
        self._require_jobs()
        return self.shared.app.audit(job, start=start, end=end, limit=limit)

    def why(self, job: str, when: str) -> Why:
        self._require_jobs()
        return self.shared.app.why(job, when)

    def _require_jobs(self) -> None:
        if not self.sees_jobs:
            raise Forbidden(f"`{self.name}` reaches only its own watches and inbox", "jobs need admin = true")

    def _check_replies(self, asked: RemoteRequest) -> None:
        offered = [
            name for name, each in context_of(self.shared.app).config.destinations.items() if each.replies
        ]
        for to in asked.reply_to:
            if not to.startswith(INBOX) and to not in offered:
                choices = ", ".join(["inbox:NAME", *offered])
                raise Forbidden(f"reports cannot be sent to {to[:100]!r}", f"`reply_to` may be {choices}")

    def _every(self, asked: RemoteRequest) -> Duration | None:
        if asked.every is None or asked.probe is None:
            return None
        own = named(asked.probe, context_of(self.shared.app).config.probes).every or DEFAULT_EVERY
        return max(asked.every, min(own, SHORTEST_INTERVAL))
