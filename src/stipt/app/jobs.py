"""Declaring jobs and destinations in Python, and asking about them."""

from collections.abc import Callable
from datetime import UTC, date, timedelta
from typing import Any, TypeVar

from stipt.app.base import AppBase
from stipt.calls.destinations.python import PythonDestination
from stipt.config.fields import check_name
from stipt.config.schedules import plan_of_job
from stipt.config.settings import FiringSettings, validate
from stipt.errors import Conflict, NotFound, ScheduleError, StiptError, nearest
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.views import delivery_view
from stipt.ledger.jobs import publishing, revisions
from stipt.ledger.jobs.publishing import Declared, DeclaredIn
from stipt.models.deliveries import DeliveryView
from stipt.models.jobs import JobState, JobView
from stipt.models.status import Status
from stipt.schedule import Schedule, plan_of
from stipt.services.context import Context
from stipt.services.jobs.declaring import declare, publish
from stipt.services.jobs.listing import job_view
from stipt.services.status import status
from stipt.timeline.durations import parse_duration
from stipt.timeline.instants import parse_instant

Handler = TypeVar("Handler", bound=Callable[[Any], object])


class Jobs(AppBase):
    def job(
        self, schedule: Schedule, *, name: str | None = None, idempotent: bool = False, **settings: object
    ) -> Callable[[Handler], Handler]:
        """Call the decorated function at each point. It takes a job's settings, as `stipt.toml` has them.

        The job is published when the app starts running, and removed once the code no longer declares it.
        """

        def register(function: Handler) -> Handler:
            job = name or function.__name__
            to = validate(FiringSettings, settings, f"job `{job}`").to
            declared = self._declare(job, DeclaredIn.CODE, schedule, {**settings, "to": [*to, job]})
            self.destination(job, idempotent=idempotent)(function)
            assert self._context.code_jobs is not None
            self._context.code_jobs[job] = declared
            return function

        return register

    def destination(
        self, name: str, *, idempotent: bool = False, timeout: str | timedelta | None = None
    ) -> Callable[[Handler], Handler]:
        """Make the decorated function a destination, which jobs, reports and alerts can be sent to."""

        def register(function: Handler) -> Handler:
            check_name(name)
            if self._context.has_destination(name):
                raise Conflict(f"there already is a job or a destination named `{name}`")
            limit = None if timeout is None else parse_duration(timeout)
            self._context.code_destinations[name] = PythonDestination(
                function, idempotent=idempotent, timeout=limit
            )
            return function

        return register

    def put_job(self, name: str, schedule: Schedule, **settings: object) -> None:
        """Add or change a job that lives in the ledger: every runner sees it, and no reload drops it."""
        job = self._declare(name, DeclaredIn.PUT, schedule, settings)
        if not job.policy.to:
            raise StiptError(f"job `{name}`: it has no destination", 'add to=["NAME"]')
        # A process with no destinations at all only writes jobs for runners elsewhere.
        context = self._context
        for each in job.policy.to:
            if not context.has_destination(each) and (known := context.destination_names()):
                raise StiptError(f"job `{name}`: there is no destination `{each}`", nearest(each, known))
        self._require_put(name)
        publish(context, [job])

    def remove_job(self, name: str) -> None:
        """End a job that `put_job` made, and skip what it has waiting. Its history stays."""
        self._require_put(name)
        with self._context.ledger.write() as tx:
            revisions.current(tx, name)
            publishing.remove(tx, [name])

    def jobs(self, *, after: str = "", limit: int | None = None) -> list[JobView]:
        """The jobs whose names sort after `after`, each with its next firing and its last delivery."""
        context = self._context
        declared = [name for name in (*context.config.jobs, *(context.code_jobs or ())) if name > after]
        with context.ledger.read() as tx:
            current = {each.job: each for each in revisions.current_page(tx, after, limit)}
            names = sorted({*current, *declared})[:limit]
            last = {name: next(iter(deliveries.newest(tx, name, 1)), None) for name in names}
        context.plans.prefetch(current.values())
        views = []
        for name in names:
            revision = current.get(name)
            try:
                if revision:
                    plan = context.plans.get(revision.fingerprint)
                    state: JobState = "paused" if revision.paused else "active"
                    views.append(job_view(name, state, plan, revision.policy, tx.now, last[name]))
                elif job := declared_job(self._context, name):
                    views.append(job_view(name, "unpublished", job.plan, job.policy, tx.now, last[name]))
            except ScheduleError as error:
                views.append(JobView(name=name, state="broken", error=error.message))
        return views

    def logs(
        self, job_or_key: str, *, limit: int = 20, before: date | str | None = None
    ) -> list[DeliveryView]:
        """One delivery by its key, or a job's latest deliveries, newest first."""
        with self._context.ledger.read() as tx:
            if revisions.latest(tx, [job_or_key]) or job_or_key in self._context.config.jobs:
                found = deliveries.newest(
                    tx, job_or_key, limit, None if before is None else parse_instant(before, UTC)
                )
            else:
                try:
                    found = [deliveries.find(tx, job_or_key)]
                except NotFound:
                    hint = nearest(job_or_key, self._context.config.jobs) or "`stipt jobs` lists the jobs"
                    raise NotFound(f"there is no job or key `{job_or_key}`", hint) from None
        return [delivery_view(delivery) for delivery in found]

    def status(self) -> Status:
        """Whether all is well, and each problem with what to do about it."""
        context = self._context
        return status(
            context.ledger, context.plans, declares_jobs=bool(context.config.jobs or context.code_jobs)
        )

    def _declare(
        self, name: str, source: DeclaredIn, schedule: Schedule, settings: dict[str, object]
    ) -> Declared:
        check_name(name)
        if not isinstance(schedule, Schedule):
            raise StiptError(
                f"job `{name}`: its schedule is no Schedule", 'use Schedule.cron("0 9 * * *", tz="UTC")'
            )
        valid = validate(FiringSettings, settings, f"job `{name}`")
        plan = self._context.plans.keep(plan_of(schedule))
        plan.check_label_from(valid.label_from)
        return declare(name, source, plan, valid)

    def _require_put(self, name: str) -> None:
        """A job that a config or a decorator declares would come back at the next start."""
        context = self._context
        with context.ledger.read() as tx:
            source = publishing.sources(tx, [name]).get(name, DeclaredIn.PUT)
        if source is not DeclaredIn.PUT or name in context.config.jobs or name in (context.code_jobs or ()):
            raise Conflict(f"the job `{name}` is declared in a config or by a decorator", "change it there")


def declared_job(context: Context, name: str) -> Declared | None:
    """The job as this process's config or code has it, whatever the ledger holds."""
    if job := context.config.jobs.get(name):
        return declare(name, DeclaredIn.CONFIG, plan_of_job(name, job, context.folder, context.catalog), job)
    return (context.code_jobs or {}).get(name)
