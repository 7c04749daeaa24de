"""When an expensive check may run. A budget limits cost, and never ends a watch."""

from stipt.timeline.instants import Instant


def next_check_at(budget: int, used: int, checked_at: Instant | None, expires_at: Instant) -> Instant | None:
    """The earliest time for another check, or None when all is spent.

    Half is spent as changes come. The rest is spread over the time left, so the last falls on the deadline.
    """
    left = budget - used
    if left <= 0:
        return None
    if left == 1:
        return expires_at
    if checked_at is None or used < left:
        return 0
    return min(checked_at + (expires_at - checked_at) // left, expires_at)
