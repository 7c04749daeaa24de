"""The loop that asks plans what is coming, off the event loop and ahead of time."""

from collections.abc import Callable, Sequence

from stipt.calls.threads import in_thread
from stipt.errors import LedgerRetired, LedgerUnavailable, ScheduleError
from stipt.ledger import apps
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import alerts, outcomes
from stipt.ledger.jobs import publishing, revisions
from stipt.rules.jobs import alerts as alerting
from stipt.rules.jobs.firing import Decision, decide
from stipt.rules.jobs.revision import Revision, rewound
from stipt.runner.jobs.agenda import LEAD, Agenda, Entry
from stipt.runner.loop import CLOCK_JITTER, Loop
from stipt.services.context import Context
from stipt.services.jobs.declaring import explained
from stipt.timeline.durations import MINUTE
from stipt.timeline.instants import Instant

_AT_ONCE = 500
_BROKEN_PAUSE = 5 * MINUTE

Forecast = Decision | Instant | ScheduleError | None
"""A decision, if the revision is due soon. Else when it is due, if ever, or why that cannot be said."""


class PlanningLoop(Loop):
    """Follows the ledger's revisions, and has each one's next claim decided before its instant."""

    topics = (Topic.JOBS,)

    def __init__(self, context: Context, agenda: Agenda, decided: Callable[[], None]) -> None:
        super().__init__(context.ledger)
        self._plans = context.plans
        self._agenda = agenda
        self._decided = decided
        self._version: int | None = None
        self._check_at: Instant | None = None
        self._must_rewind = False
        self._running_since: Instant | None = None

    def on_wake_up(self) -> None:
        self._check_at = None
        self.wake()

    def on_clock_set_back(self) -> None:
        self._must_rewind = True

    async def step(self) -> Instant | None:
        now = self.clock.now()
        self._running_since = min(now, self._running_since or now)
        if self._must_rewind:
            await self._rewind()
        if self._check_at is None or now >= self._check_at:
            self._check_at = now + self.clock.pace.beat
            await self._follow_ledger()

        entries = [each for each in self._agenda.to_decide.take(now, _AT_ONCE) if self._agenda.is_live(each)]
        if entries:
            try:
                forecasts = await in_thread(self._examine, entries)
            except Exception:
                for entry in entries:
                    self._agenda.to_decide.add(now, entry)
                raise
            for entry, forecast in zip(entries, forecasts, strict=True):
                self._file(entry, forecast)
            self._decided()
        return self._agenda.to_decide.next_at

    async def _follow_ledger(self) -> None:
        self._version, changed = await self.ledger.read_async(self._changes)
        now = self.clock.now()
        for revision in changed:
            self._agenda.replace(revision, now)
            self._plans.forget_due(revision)
        if any(rewound(revision, now) < revision.cursor - CLOCK_JITTER for revision in changed):
            await self._rewind()

    def _changes(self, tx: Transaction) -> tuple[int, list[Revision]]:
        version = apps.jobs_version(tx)
        if self._version is None:
            return version, revisions.unfinished(tx)
        return version, revisions.changed_since(tx, self._version) if version != self._version else []

    async def _rewind(self) -> None:
        """Bring back the cursors, and work out again all that came from a clock that has gone back."""

        def rewind(tx: Transaction) -> tuple[int, list[Revision]]:
            publishing.rewind(tx)
            outcomes.redate_pending(tx)
            return apps.jobs_version(tx), revisions.unfinished(tx)

        self._version, unfinished = await self.ledger.write_async(rewind)
        self._must_rewind, self._check_at, now = False, None, self.clock.now()
        for revision in unfinished:
            self._agenda.replace(revision, now)

    def _examine(self, entries: Sequence[Entry]) -> list[Forecast]:
        self._plans.prefetch(entry.revision for entry in entries if entry.plan is None)
        forecasts = [self._forecast(entry) for entry in entries]
        if news := [
            pair for pair in zip(entries, forecasts, strict=True) if pair[0].broken != _is_fault(pair[1])
        ]:
            with self.ledger.write() as tx:
                for entry, forecast in news:
                    if isinstance(forecast, ScheduleError):
                        alerts.raise_alert(tx, alerting.broken(entry.revision.job, forecast.message))
                    else:
                        alerts.clear(tx, [alerting.broken_cause(entry.revision.job)])
        return forecasts

    def _forecast(self, entry: Entry) -> Forecast:
        try:
            entry.plan = entry.plan or self._plans.get(entry.revision.fingerprint)
            due, now = self._plans.next_due(entry.revision), self.clock.now()
            if due is None or due > now + LEAD:
                return due
            entry.due = due
            return decide(
                self.ledger.app, entry.revision, entry.plan, max(now, due), self._running_since or now
            )
        except ScheduleError as error:
            return error
        except (LedgerUnavailable, LedgerRetired):
            raise
        except Exception as error:
            return ScheduleError(explained(error, f"job {entry.revision.job}").message)

    def _file(self, entry: Entry, forecast: Forecast) -> None:
        entry.broken = _is_fault(forecast)
        if not self._agenda.is_live(entry):
            return
        if isinstance(forecast, Decision):
            entry.decision = forecast
            self._agenda.to_write.add(forecast.at, entry)
        elif isinstance(forecast, ScheduleError):
            self._agenda.to_decide.add(self.clock.now() + _BROKEN_PAUSE, entry)
        else:
            self._agenda.expect(entry, forecast, self.clock.now())


def _is_fault(forecast: Forecast) -> bool:
    return isinstance(forecast, ScheduleError)
