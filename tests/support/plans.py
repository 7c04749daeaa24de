"""What must hold of any plan, and its points in a form that a test can spell."""

from stipt.timeline.durations import DAY
from stipt.timeline.instants import parse_instant, to_datetime

CLOCK_CHANGES = [
    ("Europe/Paris", "2027-03-28T01:00Z"),
    ("Europe/Paris", "2027-10-31T01:00Z"),
    ("Australia/Lord_Howe", "2027-10-02T15:30Z"),
    ("America/Santiago", "2027-04-04T03:00Z"),
    ("America/St_Johns", "2005-10-30T02:31Z"),
    ("Pacific/Apia", "2011-12-30T10:00Z"),
    ("Pacific/Kwajalein", "1969-09-30T13:00Z"),
    ("Africa/Monrovia", "1972-01-07T00:44:30Z"),
]


def written(plan, start, end):
    """The points between two dates of the plan's zone, to the minute."""
    zone = plan.zone.tzinfo
    points = plan.points(parse_instant(start, zone), parse_instant(end, zone))
    return [to_datetime(point, zone).isoformat(timespec="minutes") for point in points.tolist()]


def assert_consistent(plan, around, step, rng):
    """Windows near an instant have the points that a wide window has there, and `first` and `last` agree."""
    everything = plan.points(around - 5 * DAY, around + 5 * DAY).tolist()
    assert everything == sorted(set(everything))
    for _ in range(60):
        lo, hi = sorted(
            around + rng.randint(-20, 20) * rng.choice((0, 1, 1, 20)) * step + rng.randint(0, 1) for _ in "lh"
        )
        expected = [point for point in everything if lo <= point < hi]
        assert plan.points(lo, hi).tolist() == expected
        assert plan.first(lo, hi) == min(expected, default=None)
        assert plan.last(lo, hi) == max(expected, default=None)
