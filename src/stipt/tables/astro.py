"""`astro:` tables: the 24 solar terms and the new moons, to the second."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import lru_cache

import ephem

from stipt.errors import nearest
from stipt.plans.table import Table
from stipt.tables import BadSource
from stipt.tables.covering import Covering
from stipt.tables.rows import Row, make_table
from stipt.tables.source import TableSource

DEFAULT_YEARS = (1970, 2050)
KNOWN_YEARS = (1900, 2100)
"""Further out, the Earth's rotation is too uncertain to say on which day an event falls."""

TERMS = (
    *("小寒", "大寒", "立春", "雨水", "啓蟄", "春分", "清明", "穀雨", "立夏", "小満", "芒種", "夏至"),
    *("小暑", "大暑", "立秋", "処暑", "白露", "秋分", "寒露", "霜降", "立冬", "小雪", "大雪", "冬至"),
)
_FIRST_TERM_LONGITUDE = 285
_DAY = timedelta(days=1)

# Times are days since noon UTC on 1 January 2000, and angles are degrees.
_J2000 = datetime(2000, 1, 1, 12, tzinfo=UTC)
_J2000_IN_EPHEM = 36_525.0
_SUN_AT_J2000, _SUN_PER_DAY = 280.460, 0.985_647_4
_FIRST_NEW_MOON, _LUNATION = 5.098, 29.530_588_86


@lru_cache(maxsize=16)
def astro_table(source: TableSource) -> Table:
    events = {"solar-terms": _solar_terms, "new-moons": _new_moons}
    if source.location not in events:
        hint = nearest(source.location, events) or "there are astro:solar-terms and astro:new-moons"
        raise BadSource(f"there is no table {source}", hint)
    last_year = source.last_year(DEFAULT_YEARS[1])
    wanted = source.covering or Covering.of_years(min(DEFAULT_YEARS[0], last_year), last_year)
    covering = wanted.within(KNOWN_YEARS[0], min(last_year, KNOWN_YEARS[1]))
    if not covering:
        raise BadSource(f"{source} is known from {KNOWN_YEARS[0]} through {KNOWN_YEARS[1]}")
    rows = list(events[source.location](covering.first.year - 1, covering.last.year + 1))
    return make_table(str(source), rows, _clear_of(rows, covering))


def _clear_of(rows: list[Row], covering: Covering) -> Covering:
    """Pull in each edge that is within a day of an event, which zones would put on different sides of it."""
    near = {row.day + offset * _DAY for row in rows for offset in (0, 1)}
    stretches = []
    for first, last in covering.stretches:
        while first in near:
            first += _DAY
        while last + _DAY in near:
            last -= _DAY
        if last < first:
            raise BadSource(f"the covering {covering} is too short to hold in every zone")
        stretches.append((first, last))
    return Covering(tuple(stretches))


def _solar_terms(first_year: int, last_year: int) -> Iterator[Row]:
    sun = ephem.Sun()
    for year in range(first_year, last_year + 1):
        for number, name in enumerate(TERMS):
            target = _FIRST_TERM_LONGITUDE + 360 * (year - 2000) + 15 * number
            day = (target - _SUN_AT_J2000) / _SUN_PER_DAY
            for _ in range(3):
                longitude, speed = _rough_sun(day)
                day += _turn(target - longitude) / speed
            # The rough sun is within minutes, so one step by the true one is within a second.
            yield Row(_moment(day + _turn(target - _longitude(sun, day)) / speed), name)


def _new_moons(first_year: int, last_year: int) -> Iterator[Row]:
    sun, moon = ephem.Sun(), ephem.Moon()
    first, last = (round((year - 2000) * 365.25 / _LUNATION) for year in (first_year, last_year + 1))
    for lunation in range(first, last + 1):
        day = _FIRST_NEW_MOON + lunation * _LUNATION
        speed, gap = 360 / _LUNATION, _turn(_longitude(sun, day) - _longitude(moon, day))
        while abs(step := gap / speed) > 0.002:
            day += step
            before, gap = gap, _turn(_longitude(sun, day) - _longitude(moon, day))
            speed = (before - gap) / step
        yield Row(_moment(day + step))


def _rough_sun(day: float) -> tuple[float, float]:
    """The sun's longitude on a plain ellipse, and its change per day."""
    anomaly = math.radians(357.528 + 0.985_600_3 * day)
    centre = 1.915 * math.sin(anomaly) + 0.020 * math.sin(2 * anomaly)
    change = math.radians(1.915 * math.cos(anomaly) + 0.040 * math.cos(2 * anomaly))
    return _SUN_AT_J2000 + _SUN_PER_DAY * day + centre, _SUN_PER_DAY * (1 + change)


def _longitude(body: ephem.Body, day: float) -> float:
    """The apparent longitude of date, as almanacs define the terms."""
    when = ephem.Date(_J2000_IN_EPHEM + day)
    body.compute(when)
    return math.degrees(ephem.Ecliptic(ephem.Equatorial(body.g_ra, body.g_dec, epoch=when)).lon)


def _turn(angle: float) -> float:
    return (angle + 180) % 360 - 180


def _moment(day: float) -> datetime:
    return _J2000 + timedelta(seconds=round(day * 86_400))
