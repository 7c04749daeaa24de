"""One look at one watch: the probe, its conditions, and the check if that is due."""

import asyncio
import json
import logging
import traceback
from collections.abc import Awaitable, Callable
from functools import partial
from typing import TYPE_CHECKING

from stipt.calls.probes import python
from stipt.calls.probes.file import Files
from stipt.calls.probes.observations import error
from stipt.calls.probes.probe import Probe, StoredProbe, prepare
from stipt.calls.probes.run import run
from stipt.calls.threads import NoThread, Owner, in_thread
from stipt.config.environment import expand
from stipt.config.secrets import secrets_in
from stipt.errors import LedgerRetired, LedgerUnavailable, StiptError
from stipt.ledger.watches import leases
from stipt.ledger.watches.views import views_of
from stipt.rules.watches import watch as rules
from stipt.rules.watches.conditions import Observation, Readiness, judge, needs_judging, redacted, storable
from stipt.rules.watches.places import Claimant
from stipt.rules.watches.waiting import LookResult
from stipt.rules.watches.watch import Watch
from stipt.runner.watches.hosts import Hosts, host_of
from stipt.runner.watches.places import NoPlace, Places
from stipt.services.context import Context
from stipt.timeline.durations import SECOND, Duration
from stipt.timeline.instants import Instant

if TYPE_CHECKING:
    from stipt.calls.http import Client

log = logging.getLogger("stipt")

MOST_AT_ONCE = 256
"""Commands, requests and functions. Last looks have as many places again, so that they never queue behind."""
MOST_JUDGED_AT_ONCE = 4
"""Conditions keep a processor busy, which firings need too."""
_SECOND_GLANCE: Duration = 200
_CROWDED_OUT = error("too many looks were under way")


class Prober:
    def __init__(self, context: Context, runner: str) -> None:
        self._context = context
        self._ledger = context.ledger
        self._clock = context.ledger.clock
        self._runner = runner
        self._files = Files()
        self._client: Client | None = None
        self._places = {last: Places(MOST_AT_ONCE, self._clock) for last in (False, True)}
        self._judges = Places(MOST_JUDGED_AT_ONCE, self._clock)
        self.hosts = Hosts(context.ledger)

    async def look(self, watch: Watch) -> tuple[Watch, LookResult]:
        """Look once, and give what was seen with the watch, whose budget a check may have drawn on.

        Whatever goes wrong is an error of this look, unless it is the ledger that is away.
        """
        started_at = self._clock.now()
        if watch.every is None or (started_at > watch.lingers_until + watch.every and not watch.waiting):
            return watch, LookResult(started_at, None)
        last = rules.is_last_look(watch, started_at)
        try:
            probe = prepare(
                StoredProbe.decode(watch.probe), self._context.config.probes, self._context.folder
            )
            if probe.http and not last and not await self.hosts.may_call(host_of(probe.http)):
                return watch, LookResult(
                    started_at, error("the host keeps failing, and is left alone"), looked=False
                )
            observed = await self._probe(watch, probe, started_at)
            if observed is None or not self._needs_check(watch, probe, observed, started_at):
                return watch, LookResult(started_at, observed, _veto(watch, probe, observed))
            return await self._check(watch, probe, LookResult(started_at, observed))
        except (LedgerUnavailable, LedgerRetired):
            raise
        except (StiptError, ValueError, NoThread) as fault:
            return watch, LookResult(started_at, error(self._context.redact.line(str(fault))))
        except Exception as fault:
            log.error(
                "watch %s: a look broke down: %s", watch.id, self._context.redact(traceback.format_exc())
            )
            return watch, LookResult(started_at, error(f"the look broke down: {type(fault).__name__}"))

    async def aclose(self) -> None:
        if self._client:
            await self._client.aclose()

    async def _probe(self, watch: Watch, probe: Probe, started_at: Instant) -> Observation | None:
        if probe.file:
            path = str(probe.folder / (expand(probe.file) if probe.from_config else probe.file))
            look = self._settled_file(watch, probe, path, started_at)
            found = await self._until(rules.look_deadline(watch, started_at), look)
        else:
            found = await self._in_a_place(
                watch, _target(probe), started_at, partial(self._call, watch, probe)
            )
            if probe.http and found is not _CROWDED_OUT and not self._was_cut_off(watch, started_at, found):
                await self.hosts.called(host_of(probe.http), not found.host_failed)
        if needs_judging(probe.conditions, found):
            found = await self._judge(watch, probe, found)
        return None if self._was_cut_off(watch, started_at, found) else self._for_the_record(probe, found)

    async def _judge(self, watch: Watch, probe: Probe, found: Observation) -> Observation:
        until = rules.look_deadline(watch, self._clock.now())
        try:
            async with self._judges.hold(Claimant(watch.requester, probe.conditions), until):
                return await in_thread(judge, probe.conditions, found)
        except NoPlace:
            return _CROWDED_OUT

    async def _settled_file(self, watch: Watch, probe: Probe, path: str, started_at: Instant) -> Observation:
        """A file that may still be being written is not ready. With a check, the check decides that."""
        found = await self._files.look(path)
        if found.readiness is not Readiness.READY or watch.has_check:
            return found
        seen_for = rules.unchanged_for(watch, found, started_at)
        if probe.stable_for is not None:
            settled = max(seen_for or 0, found.unchanged_for) >= probe.stable_for
        else:
            settled = seen_for is not None or found.unchanged_for >= max(
                watch.every or 0, rules.DEFAULT_EVERY
            )
            if not settled and rules.is_last_look(watch, started_at):
                await asyncio.sleep(_SECOND_GLANCE / SECOND)
                settled = (await self._files.look(path)).mark == found.mark
        return (
            found
            if settled
            else found._replace(readiness=Readiness.NOT_YET, detail="the file had not settled")
        )

    async def _call(self, watch: Watch, probe: Probe, deadline: Instant) -> Observation:
        if probe.run:
            return await run(probe.run, probe, watch.id, deadline, self._clock)
        if probe.python:
            (view,) = await self._ledger.read_async(views_of, [watch])
            owner = Owner((probe.python, watch.requester), watch.id)
            return await self._until(deadline, python.call(probe.python, probe.folder, view, deadline, owner))
        from stipt.calls.http import Client
        from stipt.calls.probes.http import get

        self._client = self._client or Client(reuse=True)
        return await get(self._client, probe.http or "", probe, deadline, self._clock)

    def _needs_check(self, watch: Watch, probe: Probe, observed: Observation, started_at: Instant) -> bool:
        hopeless = observed.readiness in (Readiness.FAILED, Readiness.BROKEN) or _is_gated(probe, observed)
        return not hopeless and rules.check_is_due(watch, observed, started_at)

    async def _check(self, watch: Watch, probe: Probe, seen: LookResult) -> tuple[Watch, LookResult]:
        paid = await self._ledger.write_async(leases.spend_check, self._runner, watch)
        if paid is None or probe.check is None or seen.probe is None:
            return watch, seen
        observation = seen.probe.text and storable(seen.probe.text) if seen.probe.saw else watch.observation
        (view,) = await self._ledger.read_async(views_of, [paid._replace(observation=observation)])
        stdin = json.dumps({"watch": view.model_dump(mode="json"), "observation": observation}) + "\n"
        check = partial(run, probe.check, probe, watch.id, clock=self._clock, stdin=stdin.encode())
        found = await self._in_a_place(paid, ("check", _target(probe)), seen.started_at, check, check=True)
        found = self._for_the_record(probe, found)
        return paid, seen if self._was_cut_off(paid, seen.started_at, found) else seen._replace(check=found)

    def _for_the_record(self, probe: Probe, found: Observation) -> Observation:
        redact = self._context.redact
        if probe.http:
            redact = redact.plus(secrets_in({"http": probe.http, "headers": probe.headers}))
        return redacted(found, redact)

    async def _in_a_place(
        self,
        watch: Watch,
        target: object,
        started_at: Instant,
        call: Callable[[Instant], Awaitable[Observation]],
        check: bool = False,
    ) -> Observation:
        last = rules.is_last_look(watch, started_at)
        early = watch.waiting and not last
        until = rules.waits_for_a_place_until(watch, started_at, self._clock.now(), check=check)
        try:
            async with self._places[last].hold(Claimant(watch.requester, target), until):
                now = min(self._clock.now(), watch.expires_at - 1) if early else self._clock.now()
                return await call(rules.look_deadline(watch, now, check=check))
        except NoPlace:
            return _CROWDED_OUT

    async def _until(self, deadline: Instant, look: Awaitable[Observation]) -> Observation:
        try:
            async with asyncio.timeout((deadline - self._clock.now()) / SECOND):
                return await look
        except TimeoutError:
            return error("timed out")

    def _was_cut_off(self, watch: Watch, started_at: Instant, found: Observation) -> bool:
        """An error at the deadline, of a look that began before it, is left for the last look to repeat."""
        cut = watch.waiting and started_at < watch.expires_at <= self._clock.now() + 1
        return cut and found.readiness is Readiness.ERROR


def _target(probe: Probe) -> str:
    """What its looks have in common with those of others that would hang if it did."""
    if probe.http:
        return host_of(probe.http)
    if probe.run and not probe.name:
        return probe.run.split()[0] if isinstance(probe.run, str) else probe.run[0]
    return probe.name or probe.python or "a file"


def _is_gated(probe: Probe, observed: Observation) -> bool:
    """Whether the watch's own conditions rule out that it is ready, whatever a check might say."""
    return (
        bool(probe.conditions.until or probe.conditions.until_output)
        and observed.readiness is not Readiness.READY
    )


def _veto(watch: Watch, probe: Probe, observed: Observation | None) -> Observation | None:
    """The verdict that stands in for a check which need not run."""
    gated = (
        watch.has_check
        and observed
        and observed.readiness is Readiness.NOT_YET
        and _is_gated(probe, observed)
    )
    return observed if gated else None
