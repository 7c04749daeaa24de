"""The loop that alerts firings which are late, or at risk of it."""

from stipt.ledger import apps
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import alerts
from stipt.ledger.jobs import durations, revisions
from stipt.rules.deliveries.alerts import Alert
from stipt.rules.jobs.revision import Revision
from stipt.runner.loop import Loop
from stipt.runner.timetable import Timetable
from stipt.services.context import Context
from stipt.services.jobs.deadlines import judge_claimed, judge_coming
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import Instant

_AT_ONCE = 200


class DeadlineLoop(Loop):
    """Judges each firing that has a `finish_by`.

    A job that comes after others is judged before its point too, since they may be behind by then.
    """

    topics = (Topic.DEADLINES, Topic.JOBS)

    def __init__(self, context: Context) -> None:
        super().__init__(context.ledger)
        self._context = context
        self._coming = Timetable[Revision]()
        self._version: int | None = None
        self._read_jobs_at: Instant = 0

    def on_clock_set_back(self) -> None:
        self._version, self._read_jobs_at = None, 0

    async def step(self) -> Instant | None:
        due_at, at_risk = await self.ledger.read_async(self._look)
        if at_risk:
            await self.ledger.write_async(_raise_all, at_risk)
        if due_at is not None and due_at <= self.clock.now():
            due_at = await self.ledger.write_async(judge_claimed, self._context)
        return min((at for at in (due_at, self._coming.next_at) if at is not None), default=None)

    async def once(self) -> None:
        while (due_at := await self.step()) is not None and due_at <= self.clock.now():
            pass

    def _look(self, tx: Transaction) -> tuple[Instant | None, list[Alert]]:
        if tx.now >= self._read_jobs_at and (version := apps.jobs_version(tx)) != self._version:
            self._coming = Timetable()
            for revision in revisions.chained(tx):
                if revision.policy.finish_by and not revision.paused:
                    self._coming.add(0, revision)
            self._version, self._read_jobs_at = version, tx.now + SECOND
        at_risk = []
        if due := self._coming.take(tx.now, _AT_ONCE):
            read, self._version = self._version, None  # If this fails, those taken are read again.
            for revision, (alert, again_at) in zip(due, judge_coming(tx, self._context, due), strict=True):
                at_risk += [alert] if alert else []
                self._coming.add(again_at, revision)
            self._version = read
        return durations.next_judgement_at(tx), at_risk


def _raise_all(tx: Transaction, raised: list[Alert]) -> None:
    for alert in raised:
        alerts.raise_alert(tx, alert)
