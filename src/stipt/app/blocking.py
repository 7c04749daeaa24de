"""`App`: every operation, for code that may block."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, timedelta
from os import PathLike
from pathlib import Path
from typing import Any, Self, Unpack

from stipt.app.base import AppBase
from stipt.app.loops import on_own_loop
from stipt.app.manners import for_python
from stipt.app.running import run_once, run_until_signalled
from stipt.app.sealing import seal_and_send
from stipt.app.serving import server_on
from stipt.app.waiting import Waits, patience_of
from stipt.config.fields import validate
from stipt.config.jobs import JobKeywords
from stipt.config.reminders import ReminderKeywords
from stipt.config.watches import DeadlineKeywords, Progress, WatchKeywords
from stipt.models.admin import Moved, Pruned
from stipt.models.audits import Audit, Proved, Why
from stipt.models.deliveries import Backfilled, DeliveryView, Sealed, Tested
from stipt.models.history import EventView
from stipt.models.jobs import JobView
from stipt.models.status import Status
from stipt.models.watches import Record, Reminder, Report, Watch
from stipt.rules.watches.states import StateName, WatchState
from stipt.schedule import Schedule
from stipt.services import admin, audits, deliveries, watch_or_reminder
from stipt.services.checkins.telling import check_in
from stipt.services.context import open_context
from stipt.services.dismissing import dismiss
from stipt.services.gates.releasing import release
from stipt.services.history import history
from stipt.services.inboxes import Inboxes
from stipt.services.jobs import controls, listing, programs, triggering
from stipt.services.jobs.pausing import set_paused
from stipt.services.reminders.reading import read_inbox
from stipt.services.reminders.setting import Reminders
from stipt.services.status import status
from stipt.services.watches import measuring, operator
from stipt.services.watches.service import WatchService


@for_python
class App(AppBase):
    """A named set of jobs and watches, kept in a ledger, which is the database that records them.

    It may be shared between threads, and its methods block while they wait for the ledger. `AsyncApp` has the
    same methods for code on an event loop. What a method changes goes into the history, with the name of the
    system's user and the `reason`.

    Any method raises `StiptError` if an argument is not valid or the ledger cannot be used. Its subclasses
    `NotFound`, `Conflict` and `LedgerUnavailable` tell the commonest causes apart. Each method's example
    continues from this one, in an empty folder:

    >>> from stipt import App, Schedule
    >>> app = App("shop", database="stipt.db")
    >>> monthly = Schedule.cron("0 9 25 * *", tz="Europe/London")
    >>> @app.job(monthly)
    ... def pay(firing):
    ...     print("paying")
    """

    def run(self, *, once: bool = False, listen: str | None = None) -> None:
        """Fire, look and deliver until SIGTERM or SIGINT, and then finish the calls under way.

        On the main thread it handles those signals and SIGHUP, and has the garbage collector run less often.

        :param once: Make one call or look for all that is due, and return. This leaves signals alone.
        :param listen: An address such as "127.0.0.1:8765", at which to serve the API, MCP and the dashboard.
        :raises StiptError: If both are given, the address cannot be used, or an event loop is running here.

        >>> _ = app.trigger("pay")
        >>> app.run(once=True)
        paying
        """
        if listen is None:
            (run_once if once else run_until_signalled)(self)
            return
        with server_on(self._context, listen, once=once) as server:
            run_until_signalled(self, server.serving)

    def close(self) -> None:
        """Let go of the ledger's connections. The end of a `with` block does this too.

        >>> with App("shop", database="stipt.db") as app:
        ...     app.watches()
        []
        """
        self._context.ledger.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # Jobs

    def put_job(
        self,
        name: str,
        schedule: Schedule | None = None,
        *,
        reason: str | None = None,
        **settings: Unpack[JobKeywords],
    ) -> None:
        """Add or change a job that lives in the ledger: every runner sees it, and no reload drops it.

        It keeps the tables that it was put with, so put it again to renew them. An app that has no
        destinations at all takes it that a runner elsewhere has them, and does not check their names.

        :raises StiptError: If it has no destination or an unknown one, a job in `after` is not there yet, or
            a config or a decorator declares a job of that name.

        >>> @app.destination("mail")
        ... def mail(message): ...
        >>> app.put_job("invoice-17", monthly, to="mail", data={"customer": 17})
        >>> [job.name for job in app.jobs()]
        ['invoice-17', 'pay']
        """
        self.put_jobs([{**settings, "name": name, "schedule": schedule}], reason=reason)

    def put_jobs(self, jobs: Iterable[Mapping[str, Any]], *, reason: str | None = None) -> None:
        """Put many jobs, several times as fast as one by one. Each is a mapping of `put_job`'s arguments.

        They are stored in their order, up to a thousand at once, so `jobs` may be a generator of any length.
        Putting the same job again changes nothing.

        :raises StiptError: If one is refused, as by `put_job`. Those before it have been stored.

        >>> app.put_jobs({"name": f"backup-{n}", "schedule": monthly, "checkin": True} for n in (1, 2))
        >>> [job.name for job in app.jobs()]
        ['backup-1', 'backup-2', 'pay']
        """
        programs.put_jobs(self._context, jobs, self._act(reason))

    def remove_job(self, name: str, *, reason: str | None = None) -> None:
        """End a job that `put_job` made, and skip what it has waiting. Its history stays until pruned.

        :raises StiptError: If it is unknown, another job waits for it, or a config or a decorator
            declares it.

        >>> app.put_job("backup", monthly, checkin=True)
        >>> app.remove_job("backup", reason="the server is gone")
        """
        programs.remove_job(self._context, name, self._act(reason))

    def jobs(
        self,
        *,
        after: str | None = "",
        limit: int | None = None,
        tag: str | None = None,
        failing: bool = False,
    ) -> list[JobView]:
        """List the jobs by name. For the next page, pass the last name as `after`.

        :param failing: Give only those that have failed and have not succeeded since.
        :returns: Each job with its next firing and its last delivery.

        >>> [(job.name, job.schedule, job.tz) for job in app.jobs()]
        [('pay', '0 9 25 * *', 'Europe/London')]
        """
        return listing.list_jobs(self._context, after or "", limit, tag, failing)

    def pause(
        self,
        job: str | None = None,
        *,
        tag: str | None = None,
        until: date | timedelta | str | None = None,
        reason: str | None = None,
    ) -> list[str]:
        """Skip the points of a job, or of all with a `tag`, and what they have waiting.

        :param until: An instant, a time of day or a duration. Without it, the pause lasts until `resume`.
        :returns: The names of the jobs.
        :raises StiptError: If there is no such job or tag, both or neither are given, or `until` has passed.

        >>> app.pause("pay", until="2h", reason="the bank is down")
        ['pay']
        """
        return set_paused(self._context, job, tag, True, self._act(reason), until)

    def resume(
        self, job: str | None = None, *, tag: str | None = None, reason: str | None = None
    ) -> list[str]:
        """Let a job, or all with a `tag`, fire again from now on. The points of the pause stay skipped.

        :returns: The names of the jobs.
        :raises StiptError: If there is no such job or tag, or both or neither are given.

        >>> _ = app.pause("pay")
        >>> app.resume("pay")
        ['pay']
        """
        return set_paused(self._context, job, tag, False, self._act(reason))

    def kill(self, job_or_key: str, *, reason: str | None = None) -> list[DeliveryView]:
        """Have a job's running calls stopped, or one delivery's, on whichever runner has them.

        It returns at once. The calls end as failed and are never repeated, and a retry to come is called off.

        :returns: The deliveries that are being stopped.
        :raises StiptError: If nothing of that job or key is running, or something other than Stipt runs it.

        >>> @app.job(monthly, retry={"attempts": 3, "delay": "10m"})
        ... def upload(firing):
        ...     raise OSError("the server is away")
        >>> _ = app.trigger("upload")
        >>> app.run(once=True)
        >>> [each.job for each in app.kill("upload", reason="it is away all day")]
        ['upload']
        """
        return controls.kill(self._context, job_or_key, self._act(reason))

    def trigger(
        self, job: str, *, at: date | str | None = None, downstream: bool = False, reason: str | None = None
    ) -> list[DeliveryView]:
        """Fire a job by hand, under fresh keys, even if it is paused. A runner then makes the calls.

        :param at: A past point to fire once more, or its date. Without it, the firing is for now.
        :param downstream: Fire the jobs that come after it again too, each when its turn comes.
        :returns: The new deliveries, one for each job and destination.
        :raises StiptError: If the job is unknown or checks in, or `at` names no single point that has ended.

        >>> [delivery] = app.trigger("pay", reason="a correction")
        >>> print(delivery.origin, delivery.state)
        manual pending
        """
        return triggering.trigger(self._context, job, self._act(reason), at=at, downstream=downstream)

    def release(self, job_or_key: str, *, reason: str | None = None) -> list[DeliveryView]:
        """Let a firing start without what it waits for: open the gate of a delivery, or each of a job.

        :returns: The deliveries that were let through.
        :raises StiptError: If nothing of that job or key is held at a gate.

        >>> @app.job(monthly, wait_for={"file": "rates.csv"}, wait_until="2h")
        ... def convert(firing): ...
        >>> _ = app.trigger("convert")
        >>> print(app.release("convert", reason="use yesterday's rates")[0].state)
        pending
        """
        return release(self._context, job_or_key, self._act(reason))

    def backfill(
        self,
        job: str,
        start: date | str,
        end: date | str,
        *,
        dry_run: bool = False,
        reason: str | None = None,
    ) -> list[Backfilled]:
        """Fire the past points of the job's current schedule in a window, except any that may have run.

        :returns: The deliveries that were made, or with `dry_run` those that would be.
        :raises StiptError: If the job is unknown or checks in, or the window is backwards, holds too many
            points or has been pruned.

        >>> [str(each.scheduled_at) for each in app.backfill("pay", "2025-01-01", "2025-03-01")]
        ['2025-01-25 09:00:00+00:00', '2025-02-25 09:00:00+00:00']
        """
        return controls.backfill(self._context, job, start, end, self._act(reason), dry_run=dry_run)

    def checkin(
        self,
        job: str,
        *,
        start: bool = False,
        fail: bool = False,
        exit_code: int | None = None,
        rid: str | None = None,
        output: str = "",
        reason: str | None = None,
    ) -> DeliveryView | None:
        """Say that a job that something else runs has succeeded, or else that it has started or failed.

        :param rid: A UUID that ties the start of a run to its end.
        :returns: The delivery that the run is a call of, or None while the job is paused.
        :raises StiptError: If it is no check-in job, or more than one of `start`, `fail` and `exit_code` is
            given.

        >>> app.put_job("backup", monthly, checkin=True)
        >>> print(app.checkin("backup", exit_code=0, output="12 files").state)
        delivered
        """
        return check_in(self._context, job, self._act(reason), start, fail, exit_code, rid, output)

    # Deliveries

    def logs(
        self, job_or_key: str, *, limit: int = 20, before: date | str | None = None
    ) -> list[DeliveryView]:
        """Read how a job's latest deliveries went, or one delivery by its key.

        :returns: The deliveries, newest first, each with its calls.
        :raises NotFound: If there is no such job or key.

        >>> _ = app.trigger("pay")
        >>> app.run(once=True)
        paying
        >>> [call.outcome for call in app.logs("pay")[0].calls]
        ['delivered']
        """
        return deliveries.logs(self._context, job_or_key, limit=limit, before=before)

    def resend(self, key: str, *, reason: str | None = None) -> DeliveryView:
        """Send a delivery that has ended once more, with the same key and message, through its gate.

        :returns: The delivery, which is open again.
        :raises StiptError: If the key is unknown, the delivery has not ended, its job checks in, or it went
            wrong and its point has been triggered again since.

        >>> [delivery] = app.trigger("pay")
        >>> app.run(once=True)
        paying
        >>> print(app.resend(delivery.key).state)
        pending
        """
        return controls.resend(self._context, key, self._act(reason))

    def dismiss(self, key: str, *, reason: str | None = None) -> int:
        """Stop a failure, or a gap of missed points, from turning `status` red.

        :param key: The `key` of a problem. The name of a job or a destination stands for all of its own.
        :returns: How many were dismissed.
        :raises NotFound: If there is no such key, job or destination.

        >>> app.put_job("backup", monthly, checkin=True)
        >>> failed = app.checkin("backup", fail=True)
        >>> app.dismiss(failed.key, reason="copied by hand")
        1
        """
        return dismiss(self._context, key, self._act(reason))

    def test(self, destination: str, *, reason: str | None = None) -> Tested:
        """Make one real call with a sample firing. Success makes an unhealthy destination healthy.

        :returns: Whether the call succeeded, and what came back. A call that fails raises nothing.
        :raises StiptError: If there is no such destination, or an event loop is running here.

        >>> @app.destination("mail")
        ... def mail(message): ...
        >>> app.test("mail").ok
        True
        """
        return on_own_loop(
            "test", lambda: deliveries.try_destination(self._context, destination, self._act(reason))
        )

    # Watches

    def watch(self, **settings: Unpack[WatchKeywords]) -> Watch:
        """Start a watch, which is a wait for something with a deadline. It returns at once.

        The settings are the flags of `stipt watch`, with underscores, and `params`, `headers` and `on` are
        dicts. `python` takes a function at the top level of a module, or its path as
        `package.module:function`.

        :returns: The new watch, or the one that its requester already has under that `key`.
        :raises Conflict: If the `key` belongs to another request.
        :raises StiptError: If it has nothing to wait for, no deadline or no requester.

        >>> watch = app.watch(file="rates.csv", expires_in="2h", requester="billing")
        >>> print(watch.state)
        waiting
        """
        return operator.watch(self._context, settings)

    def watches(
        self,
        *,
        requester: str | None = None,
        state: WatchState | StateName | None = None,
        after: str | None = None,
        limit: int | None = None,
    ) -> list[Watch]:
        """List watches. For the next page, pass the last id as `after`.

        :returns: The watches, newest first.
        :raises StiptError: If `state` is not one of a watch's states.

        >>> _ = app.watch(signal=True, expires_in="1h", requester="billing", name="approval")
        >>> [watch.name for watch in app.watches(state="waiting")]
        ['approval']
        """
        return WatchService(self._context).watches(requester, state, after, limit)

    def show(self, watch_id: str) -> Watch:
        """Read one watch by its id.

        :returns: The watch as it stands, or a reminder in the shape of one.
        :raises NotFound: If there is no such watch or reminder.

        >>> watch = app.watch(signal=True, expires_in="1h", requester="billing", data={"order": 17})
        >>> app.show(watch.id).data
        {'order': 17}
        """
        return watch_or_reminder.show(WatchService(self._context), watch_id)

    def wait(
        self, watch_id: str, *, timeout: str | timedelta | None = None, or_warning: bool = False
    ) -> Watch:
        """Block until the watch ends or `timeout` passes. While no runner does, it makes the looks itself.

        The report that it returns for counts as read.

        :param or_warning: Also return when the watch is at risk, silent or degraded. `warnings` says which.
        :returns: The watch. Check its `state`: failing, expiring and the `timeout` raise nothing.
        :raises StiptError: If there is no such watch, or an event loop is running here.

        >>> watch = app.watch(run="true", expires_in="1h", requester="billing")
        >>> print(app.wait(watch.id, timeout="1m").state)
        completed
        """
        waits = Waits(self._context)
        return on_own_loop("wait", lambda: waits.read_ending(watch_id, timeout, or_warning=or_warning))

    def extend(self, watch_id: str, **deadline: Unpack[DeadlineKeywords]) -> Watch:
        """Move a watch's deadline later. It is given as for `watch`, and a duration counts from now.

        :returns: The watch, with the move in its `extensions`.
        :raises StiptError: If the watch is unknown or has ended, or the new deadline is not later.

        >>> watch = app.watch(signal=True, expires_in="1h", requester="billing")
        >>> app.extend(watch.id, expires_in="3h").expires_at > watch.expires_at
        True
        """
        return operator.extend(self._context, watch_id, deadline)

    def cancel(self, watch_id: str, *, reason: str | None = None) -> Watch:
        """End a watch or a reminder that is no longer wanted.

        :returns: The watch, or the reminder in the shape of one.
        :raises NotFound: If there is no such watch or reminder.
        :raises Conflict: If the watch has already ended.

        >>> watch = app.watch(signal=True, expires_in="1h", requester="billing")
        >>> print(app.cancel(watch.id, reason="the order was withdrawn").state)
        cancelled
        """
        return watch_or_reminder.cancel(WatchService(self._context), watch_id, reason)

    def resolve(self, watch_id: str, *, answer: str | None = None, reason: str | None = None) -> Watch:
        """Give a watch its answer, which is text.

        :returns: The watch. If it had expired, the answer is a late one, and `warnings` says so.
        :raises NotFound: If there is no such watch.
        :raises Conflict: If it takes no more answers.
        :raises StiptError: If the answer is not text, or not among its `choices`.

        >>> watch = app.watch(signal=True, expires_in="1h", requester="billing")
        >>> watch = app.resolve(watch.id, answer="approved")
        >>> print(watch.state, watch.answer)
        completed approved
        """
        return WatchService(self._context).resolve(watch_id, answer, reason)

    def reject(self, watch_id: str, *, reason: str | None = None) -> Watch:
        """End a watch as failed: there will be no answer. Its requester is told the `reason`.

        :returns: The watch.
        :raises NotFound: If there is no such watch.
        :raises Conflict: If it has already ended.

        >>> watch = app.watch(signal=True, expires_in="1h", requester="billing")
        >>> print(app.reject(watch.id, reason="over budget").state)
        failed
        """
        return WatchService(self._context).reject(watch_id, reason)

    def progress(
        self, watch_id: str, share: float | None = None, *, note: str | None = None, reason: str | None = None
    ) -> Watch:
        """Say that the work goes on, and perhaps which `share` of it, from 0 to 1, is done.

        :returns: The watch.
        :raises NotFound: If there is no such watch.
        :raises Conflict: If it has ended.
        :raises StiptError: If `share` is not from 0 to 1.

        >>> watch = app.watch(signal=True, expires_in="1h", requester="billing")
        >>> app.progress(watch.id, 0.4, note="4 of 10 files").progress
        0.4
        """
        given = validate(Progress, {"share": share, "note": note, "reason": reason}, "the progress")
        return WatchService(self._context).progress(watch_id, given)

    def inbox(self, requester: str, *, timeout: str | timedelta | None = None) -> list[Report]:
        """Read what a requester's watches and reminders have reported. Reports stay until `ack`.

        :param timeout: Block for up to this long until there are any.
        :returns: The unread reports, oldest first.
        :raises StiptError: If there is a `timeout` and an event loop is running here.

        >>> watch = app.watch(signal=True, expires_in="1h", requester="billing")
        >>> _ = app.resolve(watch.id, answer="approved")
        >>> [report.watch.answer for report in app.inbox("billing")]
        ['approved']
        """
        if patience := patience_of(timeout, "inbox"):
            return on_own_loop("inbox", lambda: Waits(self._context).inbox(requester, patience))
        return read_inbox(Inboxes(self._context), requester)[0]

    def ack(self, *report_ids: str, reason: str | None = None) -> None:
        """Mark reports as read, which takes them out of their inbox.

        :raises NotFound: If one of the ids is unknown. Then none is marked.

        >>> _ = app.resolve(app.watch(signal=True, expires_in="1h", requester="billing").id)
        >>> app.ack(*(report.id for report in app.inbox("billing")))
        >>> app.inbox("billing")
        []
        """
        Inboxes(self._context).ack(report_ids, reason)

    def remind(
        self, text: str, schedule: Schedule | None = None, **settings: Unpack[ReminderKeywords]
    ) -> Reminder:
        """Have a text put in a requester's inbox: after a `delay`, `at` an instant, or on a schedule.

        :returns: The reminder. `cancel` takes its `id`.
        :raises StiptError: If it has no requester, or no point to come.

        >>> app.remind("check the payments", monthly, requester="billing").state
        'waiting'
        """
        return Reminders(self._context).remind(text, schedule, settings)

    def reminders(
        self, *, requester: str | None = None, after: str | None = None, limit: int | None = None
    ) -> list[Reminder]:
        """List the reminders to come. For the next page, pass the last id as `after`.

        :returns: The reminders, newest first.

        >>> _ = app.remind("call the bank", delay="20m", requester="billing")
        >>> [reminder.text for reminder in app.reminders(requester="billing")]
        ['call the bank']
        """
        return Reminders(self._context).list(requester, after, limit)

    def measure(
        self,
        kind: str,
        *,
        size: float | None = None,
        took: str | timedelta | None = None,
        reason: str | None = None,
    ) -> Record:
        """Record how long some work `took`, so that a watch of that `kind` can get its deadline from it.

        :returns: The kind's measurements, and the time that a watch would now get. Without `took` it only
            reads.

        >>> record = app.measure("export", took="20m")
        >>> [each.took_ms for each in record.measurements]
        [1200000]
        """
        return measuring.measure(self._context, kind, self._act(reason), size=size, took=took)

    # The record

    def status(self) -> Status:
        """Ask whether all is well.

        :returns: Each problem with what to do about it, the live runners, and the firings that wait at a
            gate.

        >>> app.put_job("backup", monthly, checkin=True)
        >>> _ = app.checkin("backup", fail=True)
        >>> app.status().ok
        False
        """
        return status(self._context)

    def audit(
        self,
        job: str | None = None,
        *,
        start: date | str | None = None,
        end: date | str | None = None,
        offset: int = 0,
        limit: int | None = None,
        seal: str | PathLike[str] | Sequence[str | PathLike[str]] | None = None,
        verifier_key: str | Sequence[str] | None = None,
    ) -> Audit:
        """Compare what should have run with what did, by default for all of the past.

        `offset` and `limit` choose among the rows. The summary always counts all. With the file of a `seal`
        and its `verifier_key`, the whole ledger is checked against that too.

        :returns: A verdict on each point. Check `ok`: a fault that it finds raises nothing.
        :raises StiptError: If the job is unknown, or only one of `seal` and `verifier_key` is given.

        >>> app.run(once=True)
        >>> audit = app.audit("pay")
        >>> audit.ok, audit.tampered
        (True, [])
        """
        return audits.audit(
            self._context,
            job,
            start=start,
            end=end,
            offset=offset,
            limit=limit,
            seal=seal,
            verifier_key=verifier_key,
        )

    def history(
        self,
        subject: str | None = None,
        *,
        start: date | str | None = None,
        end: date | str | None = None,
        after: int = 0,
        limit: int | None = None,
    ) -> list[EventView]:
        """Read the events of a job, a key or a watch, or all of them.

        :returns: The events, oldest first. For the next page, pass the last one's `number` as `after`.
        :raises StiptError: If the subject is unknown, or the window ends before it starts.

        >>> _ = app.pause("pay", reason="the bank is down")
        >>> last = app.history("pay")[-1]
        >>> last.event, last.reason
        ('paused', 'the bank is down')
        """
        return history(self._context, subject, start, end, after, limit)

    def seal(self, *, reason: str | None = None) -> Sealed:
        """Sign the history so far, and make one call to each destination of the seal.

        :returns: The seal, and its delivery to each destination.
        :raises StiptError: If the app has no `seal` settings, or an event loop is running here.

        >>> import os
        >>> key = os.environ["STIPT_SEAL_KEY"]  # the signing key from `stipt keygen`
        >>> with App("shop", database="stipt.db", seal={"signing_key": key}) as app:
        ...     _ = app.watch(signal=True, expires_in="1h", requester="billing")
        ...     app.seal().size > 0
        True
        """
        return on_own_loop("seal", lambda: seal_and_send(self._context, self._act(reason)))

    def why(self, job: str, when: date | str) -> Why:
        """Ask why a job fired at an instant or on a date, or why not.

        :returns: Whether it fired, with the steps of its schedule and all else that had a say.
        :raises NotFound: If there is no such job.

        >>> app.run(once=True)
        >>> app.why("pay", "2025-01-24").fired
        False
        """
        return audits.why(self._context, job, when)

    def prove(
        self, path: str | PathLike[str], job: str | None = None, *, start: date | str, end: date | str
    ) -> Proved:
        """Write a file from which `stipt verify` recomputes this window, with no ledger.

        :returns: Where the proof is, and what it holds.
        :raises StiptError: If the job is unknown, the app has no jobs, or the file cannot be written.

        >>> app.run(once=True)
        >>> app.prove("january.proof", start="2025-01-01", end="2025-02-01").jobs
        ['pay']
        """
        return audits.prove(self._context, path, job, start=start, end=end)

    def move(self, to: str | PathLike[str], *, reason: str | None = None) -> Moved:
        """Copy the ledger with all of its apps, check the copy, and make the source read-only.

        :param to: The path or the URL of the new database.
        :returns: Where it went, and how many rows were copied.
        :raises StiptError: If a runner has calls under way, or the new database is not empty.

        >>> _ = app.pause("pay")
        >>> app.move("new.db").rows > 0
        True
        """
        return admin.move(self._context, to, self._act(reason))

    def prune(self, before: date | timedelta | str, *, reason: str | None = None) -> Pruned:
        """Delete what was settled before an instant or an age. A date is in UTC.

        The hashes of its events stay, so seals can still be checked.

        :returns: How many deliveries, reports and watches were deleted.
        :raises StiptError: If `before` is in the future.

        >>> app.prune("90d").deliveries
        0
        """
        return admin.prune(self._context, before, self._act(reason))


def open_app(config_path: Path | None, database: str | None) -> App:
    """The app that a command's options name."""
    return App._of(open_context(config_path, database))
