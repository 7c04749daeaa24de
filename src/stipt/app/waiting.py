"""Watches, inboxes and measurements, with the operator's rights."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from os import PathLike, fspath
from typing import Any

from stipt.app.base import AppBase, context_of
from stipt.calls.coroutines import coroutines_aside
from stipt.calls.threads import in_thread
from stipt.config.fields import DurationSetting, Name, Settings, validate
from stipt.config.watches import Deadline, Size, WatchRequest
from stipt.errors import LedgerUnavailable, StiptError
from stipt.ledger.watches import measurements
from stipt.models.watches import Measured, Record, Report, Watch
from stipt.rules.watches.estimate import Measurement, estimate
from stipt.runner.watches.waiter import Endings, looking_at
from stipt.services.process import this_user
from stipt.services.watches import deadlines
from stipt.services.watches.service import WatchService
from stipt.timeline.durations import SECOND, Duration
from stipt.timeline.instants import Instant, to_datetime


class _Measuring(Settings):
    kind: Name
    size: Size | None = None
    took: DurationSetting | None = None


class _Patience(Settings):
    timeout: DurationSetting | None = None


class Waiting(AppBase):
    def watch(self, **settings: Any) -> Watch:
        """Start waiting. The settings are the flags of `stipt watch`, with underscores.

        `python` takes a function at the top level of a module, or its path as `package.module:function`.
        """
        if isinstance(file := settings.get("file"), PathLike):
            settings["file"] = fspath(file)
        if callable(function := settings.get("python")):
            settings["python"] = _path_of(function)
        request = validate(WatchRequest, settings, "the watch")
        return desk_of(self).create(request, *bounds_of(self, request))

    def watches(
        self,
        *,
        requester: str | None = None,
        state: str | None = None,
        after: str | None = None,
        limit: int | None = None,
    ) -> list[Watch]:
        """Newest first. For the next page, pass the last id as `after`."""
        return desk_of(self).watches(requester, state, after, limit)

    def show(self, watch_id: str) -> Watch:
        return desk_of(self).show(watch_id)

    def wait(self, watch_id: str, *, timeout: str | timedelta | None = None) -> Watch:
        """Block until the watch ends or `timeout` passes, looking here while no runner does.

        The report of the ending counts as read. Async code calls this through `asyncio.to_thread`.
        """
        patience = validate(_Patience, {"timeout": timeout}, "wait").timeout
        with coroutines_aside():
            watch = asyncio.run(wait_for(self, watch_id, patience))
        if watch.ended_at:
            desk_of(self).read_ending(watch_id)
        return watch

    def extend(self, watch_id: str, **deadline: Any) -> Watch:
        """Move the deadline later. It is given as for `watch`, and a duration counts from now."""
        asked = validate(Deadline, deadline, "the new deadline")
        return desk_of(self).extend(watch_id, asked, *bounds_of(self, asked))

    def cancel(self, watch_id: str) -> Watch:
        return desk_of(self).cancel(watch_id)

    def resolve(self, watch_id: str, *, answer: str | None = None) -> Watch:
        """Give a watch its answer. If it has expired, that is a late answer, and `warnings` says so."""
        if not isinstance(answer, str | None):
            raise StiptError("an answer is text", "pass other values through json.dumps")
        return desk_of(self).resolve(watch_id, answer)

    def inbox(self, requester: str) -> list[Report]:
        """The unread reports, oldest first. They stay until they are acknowledged."""
        return desk_of(self).inbox(requester)

    def ack(self, *report_ids: str) -> None:
        desk_of(self).ack(report_ids)

    def measure(self, kind: str, *, size: float | None = None, took: str | timedelta | None = None) -> Record:
        """Record how long some work `took`, if that is given. Gives the kind's record."""
        asked = validate(_Measuring, {"kind": kind, "size": size, "took": took}, "the measurement")
        ledger = self._context.ledger
        with ledger.read() if asked.took is None else ledger.write() as tx:
            if asked.took is not None:
                measurements.record(
                    tx, [measurements.Measured(kind, Measurement(asked.took, True, asked.size))]
                )
            history = measurements.history(tx, kind)
        found = estimate(kind, [each for _, each in history], asked.size)
        return Record(
            kind=kind,
            measurements=[
                Measured(at=to_datetime(at), took_ms=each.took, finished=each.finished, size=each.size)
                for at, each in history
            ],
            allow_ms=found.allow if found else None,
            reason=found.reason if found else None,
        )


def bounds_of(app: AppBase, asked: Deadline) -> tuple[deadlines.Reached | None, Instant | None]:
    """The point of its `expires_on`, and the deadline that it inherits."""
    context = context_of(app)
    point = deadlines.first_point(asked, context.catalog, context.ledger.now()) if asked.expires_on else None
    return point, None if asked.detach else deadlines.inherited_deadline()


def desk_of(app: AppBase) -> WatchService:
    return WatchService(context_of(app), this_user())


async def wait_for(
    app: AppBase,
    watch_id: str,
    patience: Duration | None,
    *,
    trusted: bool = False,
    on_news: Callable[[Watch], None] = lambda _: None,
) -> Watch:
    context, desk = context_of(app), desk_of(app)

    loop, endings = asyncio.get_running_loop(), Endings(context.ledger)
    give_up_at = loop.time() + (deadlines.LONGEST_WAIT * 2 if patience is None else patience) / SECOND
    if (watch := await in_thread(desk.show, watch_id)).ended_at:
        return watch
    async with looking_at(context, [watch_id], trusted=trusted):
        while True:
            on_news(watch)
            await endings.wait(watch_id, min(SECOND, round((give_up_at - loop.time()) * SECOND)))
            with suppress(LedgerUnavailable):
                watch = await in_thread(desk.show, watch_id)
            if watch.ended_at or loop.time() >= give_up_at:
                return watch


def _path_of(function: Callable[..., object]) -> str:
    name = getattr(function, "__qualname__", "<unnamed>")
    if "<" in name or hasattr(function, "__self__"):
        raise StiptError(
            "a probe has to be found again after a restart, and this function cannot be",
            "define it at the top level of a module",
        )
    return f"{function.__module__}:{name}"
