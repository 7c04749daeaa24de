"""One look at one watch: the probe, its conditions, and the check if that is due."""

import json
import logging
import traceback
from collections.abc import Awaitable, Callable
from functools import partial

from stipt.calls.probes.kinds import KINDS
from stipt.calls.probes.observations import error
from stipt.calls.probes.probe import ProbeCall, ProbeSpec
from stipt.calls.probes.run import run
from stipt.calls.probes.stored import StoredProbe, prepare
from stipt.calls.threads import NoThread, in_thread
from stipt.errors import LedgerRetired, LedgerUnavailable, StiptError
from stipt.ledger.watches import leases
from stipt.ledger.watches.views import views_of
from stipt.models import watches as models
from stipt.rules.runners import Identity
from stipt.rules.watches import looking
from stipt.rules.watches import watch as rules
from stipt.rules.watches.conditions import Observation, judge, needs_judging, redacted, storable
from stipt.rules.watches.places import Claimant
from stipt.rules.watches.waiting import LookResult
from stipt.rules.watches.watch import Watch
from stipt.runner.watches.hosts import Hosts
from stipt.runner.watches.places import NoPlace, Places
from stipt.services.context import Context

log = logging.getLogger("stipt")

MOST_AT_ONCE = 256
"""Commands, requests and functions. Last looks have as many places again, so that they never queue behind."""
MOST_JUDGED_AT_ONCE = 4
"""Conditions keep a processor busy, which firings need too."""
_CROWDED_OUT = error("too many looks were under way")
_LEFT_ALONE = error("the host keeps failing, and is left alone")


class Prober:
    """Makes the looks of one runner."""

    def __init__(self, context: Context, runner: Identity) -> None:
        self._context = context
        self._ledger = context.ledger
        self._clock = context.ledger.clock
        self._runner, self._runs_commands = runner.id, runner.runs_commands
        self._probes = {name: kind() for name, kind in KINDS.items()}
        self._places = {last: Places(MOST_AT_ONCE, self._clock) for last in (False, True)}
        self._judges = Places(MOST_JUDGED_AT_ONCE, self._clock)
        self.hosts = Hosts(context.ledger)

    async def look(self, watch: Watch) -> tuple[Watch, LookResult]:
        """Look once, and give the result with the watch, whose budget a check may have drawn on.

        Whatever goes wrong is an error of this look, unless it is the ledger that is away.
        """
        context, started_at = self._context, self._clock.now()
        if not looking.is_looked_for(watch, started_at):
            return watch, LookResult(started_at, None)
        try:
            spec = prepare(self._trusted(watch), context.config.probes, context.folder)
            deadline = rules.look_deadline(watch, started_at)
            return await self._look(ProbeCall(spec, watch, started_at, deadline, self._clock, self._view))
        except (LedgerUnavailable, LedgerRetired):
            raise
        except (StiptError, ValueError, NoThread) as fault:
            return watch, LookResult(started_at, error(context.redact.line(str(fault))))
        except Exception as fault:
            log.error("watch %s: a look broke down: %s", watch.id, context.redact(traceback.format_exc()))
            return watch, LookResult(started_at, error(f"the look broke down: {type(fault).__name__}"))

    async def aclose(self) -> None:
        for probe in self._probes.values():
            await probe.aclose()

    def _trusted(self, watch: Watch) -> StoredProbe:
        """A watch's probe, with what this runner's own jobs add to it. Raises if it may not be run here."""
        stored = StoredProbe.decode(watch.request.probe)
        headers = self._context.declared_probes.get(stored.definition) if stored.firing else None
        if headers is None and stored.executes and not self._runs_commands:
            raise StiptError("its command is not in this runner's config, which has no `run_stored_commands`")
        return stored._replace(settings=stored.settings | {"headers": headers}) if headers else stored

    async def _look(self, call: ProbeCall) -> tuple[Watch, LookResult]:
        spec, watch, started_at = call.spec, call.watch, call.started_at
        probe = self._probes[spec.kind]
        host = (name := probe.host(spec)) and f"{name} for {watch.request.requester}"
        if host and not rules.is_last_look(watch, started_at) and not await self.hosts.may_call(host):
            return watch, LookResult(started_at, _LEFT_ALONE, looked=False)
        found = await (self._in_a_place(call, probe.look) if probe.takes_a_place else probe.look(call))
        if host and found is not _CROWDED_OUT and not self._was_cut_off(call, found):
            await self.hosts.called(host, not found.host_failed)
        if needs_judging(spec.conditions, found):
            found = await self._judge(call, found)
        if self._was_cut_off(call, found):
            return watch, LookResult(started_at, None)
        found = self._for_the_record(spec, found)
        if looking.needs_check(watch, spec.conditions, found, started_at):
            return await self._check(call, found)
        return watch, LookResult(started_at, found, looking.veto(watch, spec.conditions, found))

    async def _judge(self, call: ProbeCall, found: Observation) -> Observation:
        claimant = Claimant(call.watch.request.requester, call.spec.conditions)
        try:
            async with self._judges.hold(claimant, rules.look_deadline(call.watch, self._clock.now())):
                return await in_thread(judge, call.spec.conditions, found)
        except NoPlace:
            return _CROWDED_OUT

    async def _check(self, call: ProbeCall, found: Observation) -> tuple[Watch, LookResult]:
        unchecked = LookResult(call.started_at, found)
        paid = await self._ledger.write_async(leases.spend_check, self._runner, call.watch)
        if paid is None or not (command := call.spec.settings.get("check")):
            return call.watch, unchecked
        observation = found.text and storable(found.text) if found.saw else call.watch.observation
        view = await self._view(paid._replace(observation=observation))
        stdin = json.dumps({"watch": view.model_dump(mode="json"), "observation": observation}) + "\n"
        call = call._replace(watch=paid)
        verdict = await self._in_a_place(call, partial(run, command, stdin=stdin.encode()), check=True)
        if self._was_cut_off(call, verdict):
            return paid, unchecked
        return paid, unchecked._replace(check=self._for_the_record(call.spec, verdict))

    async def _in_a_place(
        self, call: ProbeCall, look: Callable[[ProbeCall], Awaitable[Observation]], check: bool = False
    ) -> Observation:
        """Wait for a place, and count the look's time from when it has one."""
        watch, last = call.watch, rules.is_last_look(call.watch, call.started_at)
        claimant = Claimant(watch.request.requester, (self._probes[call.spec.kind].target(call.spec), check))
        until = rules.waits_for_a_place_until(watch, call.started_at, self._clock.now(), check=check)
        try:
            async with self._places[last].hold(claimant, until):
                now = self._clock.now()
                since = min(now, watch.expires_at - 1) if watch.waiting and not last else now
                return await look(call._replace(deadline=rules.look_deadline(watch, since, check=check)))
        except NoPlace:
            return _CROWDED_OUT

    async def _view(self, watch: Watch) -> models.Watch:
        (view,) = await self._ledger.read_async(views_of, [watch])
        return view

    def _for_the_record(self, spec: ProbeSpec, found: Observation) -> Observation:
        return redacted(found, self._context.redact.plus(self._probes[spec.kind].secrets(spec)))

    def _was_cut_off(self, call: ProbeCall, found: Observation) -> bool:
        return looking.was_cut_off(call.watch, found, call.started_at, self._clock.now())
