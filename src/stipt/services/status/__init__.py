"""Whether all is well and, if not, what to do."""

from collections.abc import Iterator, Sequence

from stipt.errors import LedgerUnavailable, ScheduleError
from stipt.ledger import runners
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import alerts, health
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.alerts import Raised
from stipt.ledger.deliveries.store import Delivery
from stipt.ledger.jobs import index, publishing, revisions
from stipt.ledger.jobs.publishing import DeclaredIn
from stipt.ledger.reminders import store as reminders
from stipt.ledger.watches import store as watches
from stipt.models.status import Problem, RunnerStatus, Status
from stipt.rules.deliveries.alerts import run_went_wrong, went_wrong
from stipt.rules.deliveries.delivery import OUTSIDE, Origin
from stipt.rules.deliveries.health import holding_back
from stipt.rules.deliveries.states import DeliveryState
from stipt.rules.jobs import alerts as alerting
from stipt.rules.jobs.revision import backfill_command
from stipt.rules.runners import Role, Runner
from stipt.services.context import Context
from stipt.services.deliveries import jobs_that_a_test_runs
from stipt.services.jobs import missed
from stipt.services.status.gate_problems import finish_problems, waiting_firings
from stipt.services.status.job_problems import OVERDUE_AFTER, maybe_overdue, overdue_jobs
from stipt.services.status.watch_problems import watch_problems
from stipt.timeline.durations import MINUTE, roughly
from stipt.timeline.instants import Instant, to_datetime

MOST = 1000
ONCE_COUNTS_FOR = 2 * MINUTE
"""How long after `run --once` the lack of a runner is no problem, so that it can be run each minute."""

_REMEDIES = {
    "missed": "To clear this, use `stipt dismiss {key}`.",
    "unhealthy": "Mend it; the next trial call clears this.",
    "table_failed": "Mend the table; this clears at the next good read.",
    "reload_failed": "Mend the file; `stipt check` shows what is wrong.",
    "failed": "`stipt audit` lists its points as missed. To clear this, use `stipt dismiss {key}`.",
}


def status(context: Context) -> Status:
    declares_jobs = bool(context.config.jobs or context.code_jobs)
    try:
        with context.ledger.read() as tx:
            known = [runner for runner in runners.known(tx) if runner.role is not Role.WAITER]
            due = index.survey(tx, tx.now)
            behind = maybe_overdue(tx)
            has_jobs = declares_jobs or bool(due.has_unknown or due.first_at)
            needed = has_jobs or watches.any_waiting(tx) or bool(reminders.next_due_at(tx))
            elsewhere = has_jobs and not (declares_jobs or context.destination_names())
            problems = [
                *_runner_problems(known, tx.now, needed, elsewhere),
                *_of_each_job(context, tx),
                *_runway_problems(tx),
                *watch_problems(tx),
                *finish_problems(tx),
            ]
            waiting = waiting_firings(tx, context.chain(tx))
        problems += overdue_jobs(behind, context.plans, tx.now)
    except LedgerUnavailable as error:
        remedy = f"Hint: {error.hint}" if error.hint else "Runners resume when it is back."
        problem = Problem(kind="ledger", text=f"Nothing fires: {error.message}. {remedy}")
        return Status(ok=False, problems=[problem], runners=[])
    live = [_view(runner) for runner in known if runner.is_alive(tx.now)]
    return Status(ok=not problems, problems=problems, runners=live, waiting=waiting)


def _view(runner: Runner) -> RunnerStatus:
    times = {"started_at": to_datetime(runner.started_at), "seen_at": to_datetime(runner.seen_at)}
    return RunnerStatus(id=runner.id, host=runner.host, pid=runner.pid, draining=runner.draining, **times)


def _runner_problems(
    known: Sequence[Runner], now: Instant, needed: bool, elsewhere: bool
) -> Iterator[Problem]:
    """With `elsewhere`, the jobs' destinations are not known here, so `stipt run` would deliver nothing."""
    live = [runner for runner in known if runner.is_alive(now)]
    for runner in live:
        if runner.fault:
            yield Problem(
                kind="stale_runner", text=f"Runner {runner.id}: {runner.fault}. See its log, or restart it."
            )
    if needed and live and all(runner.draining for runner in live):
        text = "The only runners are stopping, and start nothing new. Start another with `stipt run`."
        yield Problem(kind="stale_runner", text=text)
    if (
        needed
        and not live
        and not any(r.role is Role.ONCE and now - r.seen_at < ONCE_COUNTS_FOR for r in known)
    ):
        seen = max((runner.seen_at for runner in known), default=None)
        last = (
            "none has ever been seen"
            if seen is None
            else f"the last was seen {roughly(max(now - seen, 0))} ago"
        )
        remedy = (
            "Start the program that has the jobs' destinations, or `stipt run` beside their config."
            if elsewhere
            else "Start one with `stipt run`."
        )
        yield Problem(kind="stale_runner", text=f"No runner is running: {last}. {remedy}")


def _of_each_job(context: Context, tx: Transaction) -> Iterator[Problem]:
    """The problems of which every job may have one, and so an outage a million."""
    standing, troubled = alerts.standing(tx, most=MOST + 1), deliveries.troubled(tx, MOST + 1)
    delayed = deliveries.delayed(tx, tx.now - OVERDUE_AFTER, MOST + 1)
    yield from _standing_alerts(context, tx, standing[:MOST])
    yield from (_went_wrong(*group) for group in troubled[:MOST])
    yield from (_delayed(context, tx, *group) for group in delayed[:MOST])
    if max(len(standing), len(troubled), len(delayed)) > MOST:
        text = f"There are more problems than are listed: only the newest {MOST:,} of a sort are."
        yield Problem(kind="unlisted", text=f"{text} `stipt jobs --failing` lists every job that is failing.")


def _standing_alerts(context: Context, tx: Transaction, standing: Sequence[Raised]) -> Iterator[Problem]:
    for alert in standing:
        remedy, subject = _REMEDIES.get(alert.event, ""), alert.cause.partition(" ")[2]
        if alert.event == "missed" and alert.job:
            try:
                left = missed.left_of(context, tx, alert.job, alert.cause)
            except ScheduleError:
                left = missed.Left([], False)
            if left == ([], True):
                continue
            remedy = _backfill(alert.job, left) + remedy
        elif alert.job and alert.cause == alerting.broken_cause(alert.job):
            remedy = "Mend the job's schedule, or remove the job."
        elif alert.event == "unhealthy" and not jobs_that_a_test_runs(context, subject):
            remedy = "Mend it; the next trial call, or `stipt test {subject}`, clears this."
        remedy = remedy.replace("{key}", alert.key).replace("{subject}", subject)
        text = f"{alert.text.removesuffix('.')}. {remedy}" if remedy else alert.text
        yield Problem(kind=alert.event, text=text, job=alert.job, key=alert.key)


def _backfill(job: str, left: missed.Left) -> str:
    if not left.points:
        return ""
    command = backfill_command(job, left.points[0], left.points[-1] + 1)
    count = f"{len(left.points):,}" + " or more" * (len(left.points) == missed.LONGEST_BACKFILL)
    done = f"Some have been fired since, which leaves {count}. " * left.made_good
    return f"{done}If that still matters, use `{command}`. "


def _went_wrong(last: Delivery, count: int) -> Problem:
    alert = went_wrong(last.state, last.key, 0, last.job, last.destination, last.detail, count - 1)
    dismiss = last.key if count == 1 else last.job or last.destination
    remedy = f"See `stipt logs {last.key}`, then `stipt resend {last.key}` or `stipt dismiss {dismiss}`."
    kind = "unsent_alert" if last.origin is Origin.ALERT else alert.event
    if last.runner == OUTSIDE or last.state is DeliveryState.MISSED:
        alert = run_went_wrong(last.state, last.key, 0, last.job, last.detail, count - 1)
        remedy = f"See `stipt logs {last.key}`. To clear this, use `stipt dismiss {dismiss}`."
    elif last.gate and last.opened_at is None:
        remedy += f" `stipt release {last.key}` runs it without waiting."
    return Problem(kind=kind, text=f"{alert.text} {remedy}", job=last.job, key=last.key)


def _delayed(context: Context, tx: Transaction, last: Delivery, count: int) -> Problem:
    what = f"{count} {'delivery' if count == 1 else 'deliveries'} of {last.job or f'{last.origin}s'}"
    kind, text = "overdue", "not started yet. Check that a runner has that destination."
    if last.calls:
        kind, text = "undelivered", f"undelivered ({last.detail}). Stipt keeps trying; check the receiver."
    elif held := holding_back(health.restricted(tx).get(last.destination), last.destination):
        kind, text = "undelivered", f"{held}. Stipt keeps trying; check the receiver."
    elif (busy := deliveries.count_sending(tx, last.destination)) >= context.config.concurrency:
        text = (
            f"not started yet, behind {busy:,} calls that are under way there. `concurrency` sets how many."
        )
    kind = "unsent_alert" if last.origin is Origin.ALERT else kind
    return Problem(kind=kind, text=f"{what} to {last.destination} {text}", job=last.job)


def _runway_problems(tx: Transaction) -> Iterator[Problem]:
    for runway in revisions.runways(tx, tx.now + alerting.SHORT_RUNWAY):
        alert = alerting.runway(*runway, tx.now)
        remedy = "Add the coming dates and extend its covering, or give the job an `ends_at`."
        if publishing.sources(tx, [runway.first_job])[runway.first_job] is DeclaredIn.PUT:
            remedy += " A job that was put keeps the tables that it had, so then put it again."
        yield Problem(kind="runway", text=f"{alert.text} {remedy}", job=alert.job)
