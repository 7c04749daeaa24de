"""`finish_by`: alerting a firing that is late, and before that one that is at risk."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache, partial

from stipt.errors import ScheduleError
from stipt.ledger.db import isolation
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import alerts, changes, lanes
from stipt.ledger.jobs import durations
from stipt.ledger.jobs.chain import Chain
from stipt.ledger.jobs.durations import ToJudge
from stipt.rules.deliveries.alerts import Alert, unrecorded
from stipt.rules.deliveries.states import State
from stipt.rules.jobs import risk
from stipt.rules.jobs.after import JobPoint
from stipt.rules.jobs.claim import stated_finish
from stipt.rules.jobs.firing import HORIZON
from stipt.rules.jobs.revision import Revision
from stipt.rules.jobs.risk import Forecast
from stipt.rules.jobs.standing import Standing, Stands
from stipt.services.context import Context
from stipt.timeline.instants import Instant

_JOBS_AT_ONCE = 200
_WHILE_LOCKED = 40


class Forecasts:
    """When points will be done, as one transaction sees it."""

    def __init__(self, tx: Transaction, chain: Chain) -> None:
        self._chain, self._now = chain, tx.now
        self._made: dict[JobPoint, Forecast] = {}
        self._took = cache(lambda job: durations.of_calls(tx, chain.history(job)[-1]))

    def of(self, standing: Standing) -> Forecast:
        """The forecast for a point that is not done. It keeps a stack of its own, as a chain may be long."""
        stack, entered = self._before(standing), {standing.at}
        while stack:
            if (top := stack[-1]).at in self._made:
                stack.pop()
            elif top.at in entered:
                self._made[top.at] = self._one(stack.pop())
            else:
                entered.add(top.at)
                stack += [each for each in self._before(top) if each.at not in entered]
        return self._one(standing, last=True)

    def _one(self, standing: Standing, *, last: bool = False) -> Forecast:
        ahead = [self._made[each.at] for each in self._before(standing) if each.at in self._made]
        return risk.forecast(standing, self._took(standing.at.job), ahead, self._now, last=last)

    def _before(self, standing: Standing) -> list[Standing]:
        """What a point is still waiting for, and may yet get."""
        if standing.telling and standing.telling.state != State.WAITING:
            return []
        needs = self._chain.needs(self._chain.speaking_for(standing.at), standing.at.point)
        return [
            each for each in map(self._chain.standing, needs) if each.stands in (Stands.COMING, Stands.BROKEN)
        ]


def judge_claimed(tx: Transaction, context: Context) -> Instant | None:
    """Judge some of the firings that are due for it, and say when more will be."""
    due = durations.jobs_to_judge(tx, _JOBS_AT_ONCE)
    mine, chain = lanes.lock_jobs(tx, due, wait=False), context.chain(tx)
    by_job = defaultdict[str, list[ToJudge]](list)
    for row in durations.to_judge(tx, mine):
        by_job[row.job].append(row)
    chain.read_jobs(by_job)
    chain.read_points(JobPoint(row.job, row.scheduled_at) for rows in by_job.values() for row in rows)
    judge = partial(_judge, tx, chain, Forecasts(tx, chain))
    isolation.write_each(tx, list(by_job.values()), judge, partial(_give_up, tx))
    return tx.now + _WHILE_LOCKED if len(mine) < len(due) else durations.next_judgement_at(tx)


def judge_coming(
    tx: Transaction, context: Context, some: Sequence[Revision]
) -> list[tuple[Alert | None, Instant]]:
    """Judge the next point of each revision, which has yet to be claimed. It only reads.

    For each it gives the alert, if the point is at risk, and when to judge again.
    """
    chain = context.chain(tx)
    chain.read_jobs(job for each in some for job in (each.job, *each.policy.after))
    forecasts = Forecasts(tx, chain)

    def judge(revision: Revision) -> tuple[Alert | None, Instant]:
        with suppress(ScheduleError):  # It is alerted as broken.
            plan = chain.plan(revision)
            lo, hi = revision.window(tx.now + 1, tx.now + HORIZON)
            point = plan.first_firing(lo, hi) if lo < hi else None
            if point is not None and (finish_by := stated_finish(revision.policy, plan.zone, point)):
                at = JobPoint(revision.job, point)
                expected = forecasts.of(Standing(at, Stands.COMING, "has not started"))
                if risk.is_at_risk(expected, finish_by, tx.now):
                    return risk.at_risk(at, finish_by, expected, plan.zone), point
                return None, min(point, risk.judge_again_at(expected, finish_by, tx.now))
        return None, tx.now + HORIZON // 2

    return [judge(each) for each in some]


def _judge(
    tx: Transaction, chain: Chain, forecasts: Forecasts, jobs: Sequence[list[ToJudge]]
) -> Iterable[None]:
    again: list[tuple[str, Instant | None]] = []
    for rows in jobs:
        by_point = defaultdict[Instant, list[ToJudge]](list)
        for row in rows:
            by_point[row.scheduled_at].append(row)
        zone, late = chain.plan(chain.history(rows[0].job)[-1]).zone, list[tuple[Standing, Instant]]()
        for point, its in sorted(by_point.items()):
            at, finish_by = JobPoint(its[0].job, point), its[0].finish_by
            standing = chain.standing(at)
            owing = [row.key for row in its if _is_owing(row, chain)]
            again += [(row.key, None) for row in its if row.key not in owing]
            if owing and tx.now > finish_by:
                changes.judged(tx, owing, "late", finish_by=finish_by)
                late.append((standing, finish_by))
            elif owing and risk.is_at_risk(expected := forecasts.of(standing), finish_by, tx.now):
                alert = risk.at_risk(at, finish_by, expected, zone)
                changes.judged(tx, owing, "at_risk", detail=alert.text)
                alerts.raise_alert(tx, alert)
            elif owing:
                again += [(key, risk.judge_again_at(expected, finish_by, tx.now)) for key in owing]
        if late:
            newest, finish_by = late[-1]
            alerts.raise_alert(tx, risk.late(chain.traced(newest), finish_by, zone, len(late) - 1))
    durations.judge_again(tx, again)
    return ()


def _is_owing(row: ToJudge, chain: Chain) -> bool:
    """Whether a delivery has not been done in time, by itself or by a trigger of its point."""
    runs = [
        run for run in chain.runs(JobPoint(row.job, row.scheduled_at)) if run.destination == row.destination
    ]
    return not any(
        risk.settles(run.state, run.finished_at, row.finish_by, own=run.key == row.key) for run in runs
    )


def _give_up(tx: Transaction, rows: list[ToJudge], fault: Exception) -> Iterable[None]:
    subject = f"The `finish_by` of {rows[0].key}"
    alerts.raise_alert(tx, unrecorded(subject, rows[0].job, isolation.name_of(fault)))
    durations.judge_again(tx, [(row.key, None) for row in rows])
    return ()
