"""How hard a destination or a probed host may be pressed."""

from dataclasses import dataclass, replace

from stipt.timeline.durations import MINUTE, SECOND, Duration
from stipt.timeline.instants import Instant

FAILURES_TOLERATED = 3
FIRST_COOL_DOWN = 5 * SECOND
LONGEST_COOL_DOWN = 5 * MINUTE
BUDGET_PERIOD = MINUTE
BUDGET_FLOOR = 5
FIRST_CALLS_PER_REPEAT = 10


@dataclass(frozen=True, slots=True)
class Health:
    failures: int = 0
    """In a row."""
    trials: int = 0
    """Since it became unhealthy."""
    cooling_since: Instant = 0
    repeats: int = 0
    repeats_since: Instant = 0

    @property
    def unhealthy(self) -> bool:
        return self.failures >= FAILURES_TOLERATED

    @property
    def cool_down(self) -> Duration:
        return min(FIRST_COOL_DOWN << min(self.trials, 20), LONGEST_COOL_DOWN)


def after_call(health: Health, succeeded: bool, now: Instant) -> Health:
    if succeeded:
        return replace(health, failures=0, trials=0)
    return replace(health, failures=health.failures + 1, cooling_since=now)


def cooling_until(health: Health, now: Instant) -> Instant | None:
    """When the next trial call may be made, if calls have to wait until then."""
    until = health.cooling_since + health.cool_down
    return until if health.unhealthy and health.cooling_since <= now < until else None


def after_trial_starts(health: Health, now: Instant) -> Health:
    return replace(health, trials=health.trials + 1, cooling_since=now)


def spend_repeat(health: Health, recent_first_calls: int, now: Instant) -> Health | None:
    """Pay for one repeat, or None if this period's budget is spent."""
    if not health.repeats_since <= now < budget_renews_at(health):
        health = replace(health, repeats=0, repeats_since=now)
    if health.repeats >= BUDGET_FLOOR + recent_first_calls // FIRST_CALLS_PER_REPEAT:
        return None
    return replace(health, repeats=health.repeats + 1)


def budget_renews_at(health: Health) -> Instant:
    return health.repeats_since + BUDGET_PERIOD
