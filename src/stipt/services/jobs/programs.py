"""The jobs and destinations that a Python program declares, or puts in the ledger."""

from collections.abc import Callable, Mapping
from datetime import timedelta

from stipt.calls.destinations.python import PythonDestination
from stipt.config.fields import check_name
from stipt.config.settings import FiringSettings, validate
from stipt.errors import Conflict, StiptError, nearest
from stipt.ledger.jobs import publishing, revisions
from stipt.ledger.jobs.publishing import Declared, DeclaredIn
from stipt.rules.history.events import Act
from stipt.schedule import Schedule, plan_of
from stipt.services.context import Context
from stipt.services.jobs.declaring import declare, publish
from stipt.timeline.durations import parse_duration


def add_job(
    context: Context,
    name: str,
    schedule: Schedule,
    function: Callable[..., object],
    settings: Mapping[str, object],
    *,
    idempotent: bool,
) -> None:
    """Declare a job that calls a function. The runner publishes it when it starts."""
    to = validate(FiringSettings, settings, f"job `{name}`").to
    declared = _declare(context, name, DeclaredIn.CODE, schedule, {**settings, "to": [*to, name]})
    add_destination(context, name, function, idempotent=idempotent)
    assert context.code_jobs is not None
    context.code_jobs[name] = declared


def add_destination(
    context: Context,
    name: str,
    function: Callable[..., object],
    *,
    idempotent: bool,
    timeout: str | timedelta | None = None,
) -> None:
    check_name(name)
    if context.has_destination(name):
        raise Conflict(f"there already is a job or a destination named `{name}`")
    limit = None if timeout is None else parse_duration(timeout)
    context.code_destinations[name] = PythonDestination(function, idempotent=idempotent, timeout=limit)


def put_job(
    context: Context, name: str, schedule: Schedule, settings: Mapping[str, object], act: Act
) -> None:
    job = _declare(context, name, DeclaredIn.PUT, schedule, settings)
    if not job.policy.to:
        raise StiptError(f"job `{name}`: it has no destination", 'add to=["NAME"]')
    # A process with no destinations at all only writes jobs for runners elsewhere.
    for each in job.policy.to:
        if not context.has_destination(each) and (known := context.destination_names()):
            raise StiptError(f"job `{name}`: there is no destination `{each}`", nearest(each, known))
    _require_put(context, name)
    publish(context, [job], act)


def remove_job(context: Context, name: str, act: Act) -> None:
    _require_put(context, name)
    with context.ledger.write(act=act) as tx:
        revisions.current(tx, name)
        publishing.remove(tx, [name])


def _declare(
    context: Context, name: str, source: DeclaredIn, schedule: Schedule, settings: Mapping[str, object]
) -> Declared:
    check_name(name)
    if not isinstance(schedule, Schedule):
        raise StiptError(
            f"job `{name}`: its schedule is no Schedule", 'use Schedule.cron("0 9 * * *", tz="UTC")'
        )
    valid = validate(FiringSettings, settings, f"job `{name}`")
    plan = context.plans.keep(plan_of(schedule))
    plan.check_label_from(valid.label_from)
    return declare(name, source, plan, valid)


def _require_put(context: Context, name: str) -> None:
    """Refuse to change a job that is declared elsewhere.

    A job that a config or a decorator declares would come back at the next start.
    """
    with context.ledger.read() as tx:
        source = publishing.sources(tx, [name]).get(name, DeclaredIn.PUT)
    if source is not DeclaredIn.PUT or name in context.config.jobs or name in (context.code_jobs or ()):
        raise Conflict(f"the job `{name}` is declared in a config or by a decorator", "change it there")
