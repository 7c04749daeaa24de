"""What is decided during a look: whether a file has settled, and whether the check runs."""

from stipt.rules.watches.conditions import Conditions, Observation, Readiness
from stipt.rules.watches.watch import DEFAULT_EVERY, Watch, check_is_due, is_last_look, unchanged_for
from stipt.timeline.durations import Duration
from stipt.timeline.instants import Instant


def is_looked_for(watch: Watch, now: Instant) -> bool:
    """Whether the probe runs at all. It does not for a signal, nor long after lingering has ended."""
    every = watch.request.every
    return every is not None and (watch.waiting or now <= watch.lingers_until + every)


def is_unsettled(watch: Watch, found: Observation, stable_for: Duration | None, started_at: Instant) -> bool:
    """Whether a file that is there may still be being written. With a check, the check decides that."""
    if found.readiness is not Readiness.READY or watch.request.has_check:
        return False
    seen_for = unchanged_for(watch, found, started_at)
    if stable_for is not None:
        return max(seen_for or 0, found.unchanged_for) < stable_for
    return seen_for is None and found.unchanged_for < max(watch.request.every or 0, DEFAULT_EVERY)


def gets_a_second_glance(watch: Watch, stable_for: Duration | None, started_at: Instant) -> bool:
    """Whether an unsettled file is looked at again in a moment, because there will be no next look."""
    return stable_for is None and is_last_look(watch, started_at)


def was_cut_off(watch: Watch, found: Observation, started_at: Instant, now: Instant) -> bool:
    """Whether the deadline cut a look short: it began before that, and ended there with an error.

    The last look repeats such a look.
    """
    cut = watch.waiting and started_at < watch.expires_at <= now + 1
    return cut and found.readiness is Readiness.ERROR


def needs_check(watch: Watch, conditions: Conditions, found: Observation, started_at: Instant) -> bool:
    """Whether the check runs: it is due, and the look has not already ruled out an answer."""
    hopeless = found.readiness in (Readiness.FAILED, Readiness.BROKEN) or _rules_out(conditions, found)
    return not hopeless and check_is_due(watch, found, started_at)


def veto(watch: Watch, conditions: Conditions, found: Observation) -> Observation | None:
    """The verdict that stands in for a check, where the watch's own conditions say "not yet"."""
    vetoed = (
        watch.request.has_check and found.readiness is Readiness.NOT_YET and _rules_out(conditions, found)
    )
    return found if vetoed else None


def _rules_out(conditions: Conditions, found: Observation) -> bool:
    return bool(conditions.until or conditions.until_output) and found.readiness is not Readiness.READY
