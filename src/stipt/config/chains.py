"""What `check` and `diff` warn of in jobs that wait, going by their plans alone."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from stipt.config.jobs import JobSettings
from stipt.errors import ScheduleError
from stipt.plans.plan import Plan
from stipt.rules.jobs.after import comes_too_early, with_nothing_to_wait_for
from stipt.rules.jobs.firing import leading
from stipt.rules.jobs.limits import MEASURED, clock_time, limit_at
from stipt.rules.jobs.revision import END_OF_TIME
from stipt.timeline.durations import DAY, HOUR, MINUTE, format_duration, roughly
from stipt.timeline.instants import Instant, format_instant, parse_instant

_YEAR = 366 * DAY
_POINTS_TRIED = 2000
_SHOWN = 3
_FEW = 40
_NEARLY_A_DAY = 23 * HOUR
_BRIEF = 2 * MINUTE
"""The `lookback` of a job that was imported from a crontab."""


def gate_warnings(
    name: str, jobs: Mapping[str, JobSettings], plans: Mapping[str, Plan], now: Instant
) -> Iterator[str]:
    """What is likely to go wrong with a job's waiting, going by its first points in the coming year."""
    job, plan = jobs[name], plans[name]
    if not (job.after or job.wait_for or job.finish_by):
        return
    with suppress(ScheduleError):  # A schedule's own fault is reported with its job.
        lo, hi = _bounds(job, plan)
        coming = (max(lo, now), min(hi, max(lo, now) + _YEAR))
        differ = [each for each in job.after if each in plans and not _alike(name, each, jobs, plans)]
        points = [point for point, _ in leading(plan, *coming, _POINTS_TRIED if differ else 2)]
        for other in differ:
            bounds = _bounds(jobs[other], plans[other])
            if idle := with_nothing_to_wait_for(plan, plans[other], points, bounds):
                yield _nothing_to_wait_for(other, idle, plan)
            yield from _too_early(other, points[:_FEW], plan, plans[other])
        if len(points) > 1 and _share_an_answer(job, plan, points[0], points[1]):
            yield (
                "several of its firings can wait at once, and one answer would start them all: "
                "put the point in `wait_for`, as with {date} and {time}, or shorten `wait_until`"
            )
        if len(points) > 1 and _gives_up_early(name, jobs, plans, points[0], points[1]):
            yield (
                f"it waits for only {format_duration(job.lookback)}, which is its `lookback`: "
                "remove that, or set `wait_until`"
            )
        for key in ("wait_until", "finish_by") if points else ():
            limit = getattr(job, key)
            if limit not in (None, MEASURED) and ":" in limit:
                length = limit_at(limit, points[0], plan.zone) - points[0]
                if length >= _NEARLY_A_DAY:
                    yield f"its `{key}` is just before its point, so it comes {roughly(length)} later"


def _gives_up_early(
    name: str, jobs: Mapping[str, JobSettings], plans: Mapping[str, Plan], point: Instant, following: Instant
) -> bool:
    """Whether it has no `wait_until`, and a `lookback` that was probably not meant to end its waiting."""
    job, zone = jobs[name], plans[name].zone
    if job.wait_until or not (job.after or job.wait_for):
        return False
    alike = (each for each in job.after if each in plans and _alike(name, each, jobs, plans))
    limits = {job.finish_by, *(jobs[each].wait_until for each in alike)} - {MEASURED}
    return (job.lookback <= _BRIEF and following - point >= HOUR) or any(
        point + job.lookback < limit_at(limit, point, zone) for limit in limits if limit
    )


def _share_an_answer(job: JobSettings, plan: Plan, point: Instant, following: Instant) -> bool:
    """Whether two successive firings can be waiting for the very same thing at once."""
    if not job.wait_for or job.wait_for.fields or job.wait_for.signal:
        return False
    until = limit_at(job.wait_until, point, plan.zone) if job.wait_until else point + job.lookback
    short_day = HOUR if following - point >= _NEARLY_A_DAY else 0
    return until > following + short_day


def _too_early(name: str, points: list[Instant], plan: Plan, other: Plan) -> Iterator[str]:
    for point in points:
        if (later := comes_too_early(point, plan.zone, other)) is not None:
            own, its = (clock_time(each, point, plan.zone) for each in (point, later))
            yield (
                f"at {own} it goes by an earlier day's `{name}`, and does not wait for the one at {its}: "
                f"if it should, give it a schedule at {its} or later"
            )
            return


def _alike(one: str, other: str, jobs: Mapping[str, JobSettings], plans: Mapping[str, Plan]) -> bool:
    first, second = (
        (plans[each].snapshot.fingerprint, jobs[each].starts_at, jobs[each].ends_at) for each in (one, other)
    )
    return first == second


def _bounds(job: JobSettings, plan: Plan) -> tuple[Instant, Instant]:
    zone = plan.zone.tzinfo
    return (
        parse_instant(job.starts_at, zone) if job.starts_at else -END_OF_TIME,
        parse_instant(job.ends_at, zone) if job.ends_at else END_OF_TIME,
    )


def _nothing_to_wait_for(other: str, idle: list[Instant], plan: Plan) -> str:
    shown = ", ".join(format_instant(point, plan.zone.tzinfo) for point in idle[:_SHOWN])
    more = f" and {len(idle) - _SHOWN:,} more" if len(idle) > _SHOWN else ""
    return f"it has nothing to wait for in `{other}`, and so will expire, at {shown}{more}"
