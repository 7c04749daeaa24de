"""The real runner, on a simulated clock and a scratch ledger."""

from dataclasses import replace
from datetime import UTC, date
from pathlib import Path
from tempfile import TemporaryDirectory

from stipt.app import App, make_context
from stipt.app.base import context_of
from stipt.calls.call import Call, Destination
from stipt.calls.destinations.python import message_for
from stipt.errors import StiptError
from stipt.ledger.jobs import publishing, revisions
from stipt.ledger.jobs.publishing import Declared, DeclaredIn
from stipt.models.messages import Firing
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.runner.runner import Runner
from stipt.services.context import Context
from stipt.services.jobs.declaring import compile_jobs
from stipt.testing.clock import SimulatedClock
from stipt.timeline.durations import DAY
from stipt.timeline.instants import Instant, parse_instant


def simulate(app: App, start: date | str, end: date | str) -> list[Firing]:
    """The firings of all the app's jobs from `start` up to `end`, in order: one for each point.

    The app's Python functions are really called. No other destination is, and its ledger is only read.
    A date, or a time without an offset, is in each job's own zone.
    """
    real = context_of(app)
    jobs = [_bounded(job, start, end) for job in _jobs_of(real)]
    jobs = [job for job in jobs if _window(job)[0] < _window(job)[1]]
    if parse_instant(end, UTC) < parse_instant(start, UTC) - DAY:
        raise StiptError(f"the window ends ({end}) before it starts ({start})")
    if not jobs:
        return []
    clock = SimulatedClock(min(_window(job)[0] for job in jobs), beat=7 * DAY)
    firings: dict[tuple[float, str], Firing] = {}
    with TemporaryDirectory() as folder:
        config = real.config.model_copy(
            update={"jobs": {}, "destinations": {}, "alerts": (), "heartbeat": None}
        )
        context = make_context(config, None, Path(folder) / "stipt.db", clock)
        context.code_jobs = {job.name: job for job in jobs}
        names = {name for job in jobs for name in job.policy.to}
        context.code_destinations = {
            name: _Recorder(real.code_destinations.get(name), firings) for name in names
        }

        async def run() -> None:
            async with Runner(context).running():
                await clock.sleep_until(max(_window(job)[1] + job.policy.jitter for job in jobs) + 1)

        try:
            clock.run(run())
        finally:
            context.ledger.close()
    return [firings[key] for key in sorted(firings)]


class _Recorder(Destination):
    def __init__(self, function: Destination | None, firings: dict[tuple[float, str], Firing]) -> None:
        self._function, self._firings = function, firings
        self.idempotent = bool(function and function.idempotent)
        self.timeout = function.timeout if function else DAY

    async def send(self, call: Call) -> Outcome:
        if isinstance(firing := message_for(call), Firing):
            self._firings.setdefault((firing.scheduled_at.timestamp(), firing.job), firing)
        if self._function is None:
            return Outcome(Result.ACCEPTED)
        with call.clock.real_time():
            return await self._function.send(call)


def _jobs_of(context: Context) -> list[Declared]:
    compiled = compile_jobs(context)
    for fault in compiled.faults.values():
        raise fault
    jobs = [*compiled.jobs, *(context.code_jobs or {}).values()]
    if context.ledger.is_sqlite and not Path(str(context.ledger.url.database)).exists():
        return jobs
    with context.ledger.read() as tx:
        sources, current = publishing.sources(tx), revisions.all_current(tx)
    paused = {each.job for each in current if each.paused}
    stored = [each for each in current if sources[each.job] is DeclaredIn.PUT]
    jobs += [
        Declared(each.job, DeclaredIn.CODE, context.plans.get(each.fingerprint), each.policy)
        for each in stored
    ]
    return [job for job in jobs if job.name not in paused]


def _bounded(job: Declared, start: date | str, end: date | str) -> Declared:
    lo, hi = (parse_instant(edge, job.plan.zone.tzinfo) for edge in (start, end))
    own_lo, own_hi = job.policy.starts_at, job.policy.ends_at
    lo, hi = lo if own_lo is None else max(lo, own_lo), hi if own_hi is None else min(hi, own_hi)
    return replace(job, policy=replace(job.policy, starts_at=lo, ends_at=hi))


def _window(job: Declared) -> tuple[Instant, Instant]:
    return job.policy.starts_at or 0, job.policy.ends_at or 0
