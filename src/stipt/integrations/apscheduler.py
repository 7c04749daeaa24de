"""A schedule as a trigger of APScheduler 3."""

from datetime import datetime

from stipt import Schedule
from stipt.integrations._libraries import needs
from stipt.integrations._points import checked, point_after, point_from

with needs("apscheduler", "apscheduler>=3,<4"):
    from apscheduler.triggers.base import BaseTrigger

__all__ = ["StiptTrigger"]


class StiptTrigger(BaseTrigger):
    """Fires at each point of a schedule.

    A job store keeps the schedule with its tables as they were, so replace the job to renew them.
    """

    def __init__(self, schedule: Schedule) -> None:
        self.schedule = checked(schedule, "StiptTrigger")

    def get_next_fire_time(self, previous_fire_time: datetime | None, now: datetime) -> datetime | None:
        """The point after the last firing, even a past one: APScheduler decides about those it missed."""
        if previous_fire_time is None:
            return point_from(self.schedule, now)
        return point_after(self.schedule, previous_fire_time)

    def __repr__(self) -> str:
        return f"StiptTrigger({self.schedule!r})"
