"""`holidays:` and `market:` tables, and the calendars that they stand for."""

from collections.abc import Iterable, Iterator
from datetime import date
from functools import lru_cache
from itertools import groupby

import holidays
from holidays import HolidayBase
from holidays.registry import EntityLoader

from stipt.errors import nearest
from stipt.plans.table import Table
from stipt.tables import BadSource
from stipt.tables.calendars import Draft
from stipt.tables.covering import DEFAULT_THROUGH, Covering
from stipt.tables.rows import Row, days_from, make_table
from stipt.tables.source import TableSource

# The package lists the dates of these calendars for fewer years than it claims for a country.
_LISTED_YEARS = {"India": (2001, 2035), "IslamicHolidays": (1925, 2100)}
_RECENT_YEARS = 5


@lru_cache(maxsize=64)
def holiday_table(source: TableSource) -> Table:
    days, covering = _load(source)
    rows = [Row(day, name) for day, name in days.items()]
    return make_table(str(source), rows, covering, _warnings(source, days, covering))


@lru_cache(maxsize=64)
def holiday_calendar(source: TableSource) -> Draft:
    """The holidays first among `closed`, with today's weekend and the days that depart from it."""
    days, covering = _load(source)
    week = days_from(date(DEFAULT_THROUGH, 1, 1), date(DEFAULT_THROUGH, 1, 7))
    weekend = tuple(sorted(day.weekday() for day in week if days.is_weekend(day)))
    unusual = {*days.weekend_workdays, *_days_of_other_weekends(days, weekend)}
    worked = [day for day in unusual if day.weekday() in weekend and days.is_working_day(day)]
    rested = [day for day in unusual if day.weekday() not in weekend and not days.is_working_day(day)]

    def table(what: str, listed: list[date]) -> tuple[Table, ...]:
        return (make_table(f"{source} ({what})", map(Row, listed), covering),) if listed else ()

    closed = (holiday_table(source), *table("former weekends", rested))
    return Draft(closed, table("working weekends", worked), weekend)


@lru_cache(maxsize=4)
def _load(source: TableSource) -> tuple[HolidayBase, Covering]:
    code, _, region = source.location.partition("-")
    entity = _entity(source, code)
    if region:
        _require(source, "region", region, [*entity.subdivisions, *entity.subdivisions_aliases])
    for category in source.categories:
        _require(source, "category", category, entity.supported_categories)
    if source.language:
        _require(source, "language", source.language, entity.supported_languages)
    first, last = _known_years(entity)
    wanted = source.covering or Covering.of_years(first, last)
    covering = wanted.within(first, min(last, source.last_year(DEFAULT_THROUGH)))
    if not covering:
        raise BadSource(f"{source} is known from {first} through {last}, not in the years asked for")
    # A holiday may be observed in the year before or after its own.
    years = range(max(first, covering.first.year - 1), min(last, covering.last.year + 1) + 1)
    days = entity(
        years=years,
        expand=False,
        subdiv=region or None,
        # Without a language that the country has, the names would follow the locale.
        language=source.language or entity.default_language,
        categories=source.categories or None,
    )
    return days, covering


def _entity(source: TableSource, code: str) -> type[HolidayBase]:
    countries, markets = set(EntityLoader.get_country_codes()), set(EntityLoader.get_financial_codes())
    known, other_scheme = (countries, "market") if source.scheme == "holidays" else (markets, "holidays")
    if code in known:
        entity: type[HolidayBase] = getattr(holidays, code).get_entity()
        return entity
    if source.location.upper() != source.location and code.upper() in known:
        hint = f"did you mean `{source.scheme}:{source.location.upper()}`?"
    elif code in countries | markets:
        hint = f"did you mean `{other_scheme}:{source.location}`?"
    else:
        hint = "use an ISO code, as in holidays:NL, holidays:GB-ENG or market:XNYS"
    raise BadSource(f"there is no table {source}", hint)


def _require(source: TableSource, what: str, value: str, known: Iterable[str]) -> None:
    if value not in (known := list(known)):
        choices = f"it has {', '.join(known)}" if known else None
        hint = nearest(value.upper(), known) if value.upper() in known else choices
        raise BadSource(f"{str(source).partition('-')[0]} has no {what} {value!r}", hint)


def _known_years(entity: type[HolidayBase]) -> tuple[int, int]:
    spans = [_LISTED_YEARS[base.__name__] for base in entity.__mro__ if base.__name__ in _LISTED_YEARS]
    firsts, lasts = zip((entity.start_year, entity.end_year), *spans, strict=True)
    return max(firsts), min(lasts)


def _days_of_other_weekends(days: HolidayBase, weekend: tuple[int, ...]) -> Iterator[date]:
    """The days on which the weekend of the time differs from today's."""
    if type(days)._get_weekend is HolidayBase._get_weekend:
        return

    def differing(first: date, last: date) -> list[date]:
        return [day for day in days_from(first, last) if days.is_weekend(day) != (day.weekday() in weekend)]

    for year in days.years:
        first, last = date(year, 1, 1), date(year, 12, 31)
        if differing(first, first.replace(day=14)) or differing(last.replace(day=18), last):
            yield from differing(first, last)


def _warnings(source: TableSource, days: HolidayBase, covering: Covering) -> Iterator[str]:
    if years := _estimated_years(days, covering):
        yield f"{source} has estimated dates, which may yet move, in {_spans(years)}"
    announced = max((day.year for day in days.weekend_workdays), default=0)
    if DEFAULT_THROUGH - _RECENT_YEARS < announced < covering.last.year:
        yield f"{source} has no make-up working days after {announced}: they are announced year by year"
    if source.last_year(DEFAULT_THROUGH) > (last := _known_years(type(days))[1]):
        yield f"{source} is known only through {last}"
    if source.scheme == "holidays" and source.location in ("GB", "GBR", "UK"):
        yield f"{source} has only the holidays of all four nations, so no Easter Monday: see holidays:GB-ENG"


def _estimated_years(days: HolidayBase, covering: Covering) -> list[int]:
    """The package marks an estimate only in a holiday's name, with a translated pattern."""
    patterns = (getattr(days, name, None) for name in ("estimated_label", "observed_estimated_label"))
    marks = [max(days.tr(pattern).split("%s"), key=len) for pattern in patterns if pattern]
    return sorted(
        {day.year for day, name in days.items() if day in covering and any(m in name for m in marks)}
    )


def _spans(years: list[int]) -> str:
    runs = ([year for _, year in run] for _, run in groupby(enumerate(years), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}..{run[-1]}" if run[1:] else str(run[0]) for run in runs)
