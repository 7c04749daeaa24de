"""A job's revisions, and which of them owns a point."""

import json
from dataclasses import asdict, dataclass, fields, replace
from functools import lru_cache
from itertools import groupby
from typing import Any, Literal

from stipt.errors import ScheduleError
from stipt.plans.plan import EVALUATOR_VERSION, Plan
from stipt.plans.table import canonical
from stipt.rules.deliveries.alerts import Alert
from stipt.rules.deliveries.delivery import CLOCK_WAS_WRONG, Retry
from stipt.timeline.durations import DAY, HOUR, SECOND, Duration
from stipt.timeline.instants import Instant, format_instant

END_OF_TIME: Instant = 253_402_214_400_000
"""The last day of the year 9999."""
_MOST_COMMANDS = 5
RECENT_PAST = 31 * DAY


@dataclass(frozen=True, slots=True)
class Policy:
    """A job's firing settings, as a revision keeps them."""

    to: tuple[str, ...]
    message: str | None
    title: str | None
    data: object
    lookback: Duration
    catch_up: Literal["latest", "all"]
    overlap: Literal["queue", "allow", "skip"]
    once_per: Literal["instant", "day", "week", "month"]
    starts_at: Instant | None
    ends_at: Instant | None
    timeout: Duration | None
    jitter: Duration
    on_uncovered: Literal["fire", "hold"]
    label_from: str | None
    after: tuple[str, ...] = ()
    follows: bool = False
    """Whether it has no schedule of its own, and so takes that of the first in `after`."""
    wait_for: dict[str, Any] | None = None
    wait_until: str | None = None
    finish_by: str | None = None
    retry: Retry | None = None
    checkin: bool = False
    """Whether something else runs it. Then its one destination is its own name."""
    description: str | None = None
    tags: tuple[str, ...] = ()
    alerts: tuple[str, ...] | None = None
    """None: the app's."""
    kill_after: Duration | None = None

    @property
    def is_gated(self) -> bool:
        return bool(self.after or self.wait_for)

    @property
    def awaits(self) -> bool:
        """Whether a firing of it can be waiting, or late."""
        return self.is_gated or bool(self.finish_by)

    def without_content(self) -> "Policy":
        """The same settings, without the message, title and data."""
        return replace(self, message=None, title=None, data=None)

    def stored(self) -> str:
        """Its text in a ledger or a proof. Defaults are left out, so a new setting changes no old text."""
        values = {name: getattr(self, name) for name in self.__slots__}
        values["retry"] = self.retry and asdict(self.retry)
        return canonical({name: it for name, it in values.items() if it != _DEFAULTS[name]})


_DEFAULTS = {each.name: each.default for each in fields(Policy)}


@lru_cache(maxsize=1024)
def policy_from_stored(text: str) -> Policy:
    values = json.loads(text)
    if retry := values.get("retry"):
        values["retry"] = Retry(retry["attempts"], retry["delay"], tuple(retry["on"]))
    lists = {name: tuple(values[name]) for name in ("to", "after", "tags", "alerts") if name in values}
    return Policy(**values | lists)


@dataclass(frozen=True, slots=True)
class Revision:
    """A job's snapshot and settings over a period.

    It owns the points from `starts_at` up to `ends_at`, and has dealt with those before `cursor`.
    """

    id: int
    job: str
    fingerprint: str
    policy: Policy
    evaluator: int
    paused: bool
    published_at: Instant
    starts_at: Instant
    ends_at: Instant | None
    """When it was replaced or removed. None while it is the job's current revision."""
    cursor: Instant
    furthest_cursor: Instant | None = None
    """How far the cursor had come before it was rewound, if it ever was."""
    resume_at: Instant | None = None
    """When a pause ends by itself."""

    @property
    def is_finished(self) -> bool:
        """Whether it will never have a point to claim."""
        return self.paused or (self.ends_at is not None and self.cursor >= self.ends_at)

    def is_paused_at(self, point: Instant) -> bool:
        """Whether it is paused at an instant. A timed pause is over at its time, even with no runner up."""
        return self.paused and (self.resume_at is None or point < self.resume_at)

    def reached_before_rewinding(self, point: Instant) -> bool:
        """Whether its cursor had passed a point before it was rewound.

        If so, it may have claimed the point, even though it has since come to end earlier.
        """
        return self.furthest_cursor is not None and self.starts_at <= point < self.furthest_cursor

    def window(self, lo: Instant, hi: Instant = END_OF_TIME) -> tuple[Instant, Instant]:
        """The part of a window that lies in its period and within the job's bounds. It may be empty."""
        starts = (lo, self.starts_at, self.policy.starts_at)
        ends = (hi, self.ends_at, self.policy.ends_at)
        start = max(each for each in starts if each is not None)
        return start, max(start, min(each for each in ends if each is not None))


def takes_over_at(previous: Revision | None, policy: Policy, now: Instant) -> Instant:
    """When a new revision starts to own points.

    That is now, or where its predecessor has got to. Only a new job with a `starts_at` of its own reaches
    into the past.
    """
    if previous is not None and previous.ends_at is None:
        return max(now, previous.cursor)
    asked = policy.starts_at is not None and (
        previous is None or policy.starts_at != previous.policy.starts_at
    )
    start = min(now, policy.starts_at) if asked and policy.starts_at is not None else now
    return start if previous is None or previous.ends_at is None else max(start, previous.ends_at)


def first_revision(job: str, fingerprint: str, policy: Policy, now: Instant) -> Revision:
    """The revision that a new job would get if it were published now."""
    start = takes_over_at(None, policy, now)
    return Revision(0, job, fingerprint, policy, EVALUATOR_VERSION, False, now, start, None, start)


def rewound(revision: Revision, now: Instant) -> Instant:
    """Where a cursor that is ahead of the clock goes back to. Keys keep anything from being sent twice."""
    return now if revision.starts_at > now + CLOCK_WAS_WRONG else max(now, revision.starts_at)


def moved_points(old: Plan, new: Plan, lo: Instant, hi: Instant) -> tuple[list[Instant], list[Instant]]:
    """The firings that a new plan adds and removes in a window."""
    before, after = (set(plan.firings(lo, hi).points.tolist()) for plan in (old, new))
    return sorted(after - before), sorted(before - after)


def backfill_command(job: str, lo: Instant, hi: Instant) -> str:
    return f"stipt backfill {job} --from {format_instant(lo)} --to {format_instant(hi)}"


def plan_changed(
    job: str,
    old: Plan,
    new: Plan,
    now: Instant,
    starts_at: Instant | None = None,
    *,
    began: Instant = 0,
    checkin: bool = False,
) -> Alert | None:
    """The alert for a new plan that adds or removes a point in the past month, if it does.

    Such a point may be paid twice or not at all, so someone has to know. A job that checks in cannot be
    backfilled, so its alert has no such advice. `began` is when the job's first revision started.
    """
    for span in (RECENT_PAST, HOUR):  # A month of a very dense schedule is past the evaluator's limits.
        try:
            since = min(max(now - span, starts_at or 0), now)
            added, removed = moved_points(old, new, since, now)
            how = _how_to_fire(job, added, new) if added and not checkin else ""
        except ScheduleError:
            continue
        if how and removed:
            how += " Do not backfill what has only moved and has already run, or it may run twice."
        if how and added[0] < began:
            start = format_instant(began - began % SECOND, new.zone.tzinfo)
            how = f" The job only began at {start}, so you may not want the points before that.{how}"
        changes = [
            f"{verb} {format_instant(points[-1], plan.zone.tzinfo)}"
            + (f" and {len(points) - 1} more" if len(points) > 1 else "")
            for verb, points, plan in (("adds", added, new), ("removes", removed, old))
            if points
        ]
        text = f"Job {job}: its new revision changes the past month: it {', and '.join(changes)}.{how}"
        return Alert("plan_changed", f"plan_changed {job} {now}", text, job) if changes else None
    return None


def _how_to_fire(job: str, added: list[Instant], plan: Plan) -> str:
    """The sentence that says which backfills fire these points.

    A backfill takes every point of its window that has not fired, so no window here holds any other.
    """
    is_added = set(added).__contains__
    points = plan.firings(added[0], added[-1] + 1).points.tolist()
    runs = [list(run) for wanted, run in groupby(points, is_added) if wanted]
    if len(runs) > _MOST_COMMANDS:
        command = backfill_command(job, added[0], added[-1] + 1)
        return f" The past is not fired by itself. `{command} --dry-run` lists all there that has not fired."
    commands = " and ".join(f"`{backfill_command(job, run[0], run[-1] + 1)}`" for run in runs)
    return f" The past is not fired by itself; {commands} {'do' if runs[1:] else 'does'} that."
