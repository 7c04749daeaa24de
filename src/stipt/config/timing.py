"""The keys that say when: one schedule, with its zone, its calendar and the days that it leaves out."""

import re
from collections.abc import Sequence
from datetime import date, time, timedelta
from typing import Annotated, TypedDict

from pydantic import BeforeValidator

from stipt.config.fields import Refusal, Settings, Text, Texts, Timeout
from stipt.config.tables import Entries
from stipt.plans.build import build_plan
from stipt.plans.elapsed import every_text
from stipt.plans.plan import Plan
from stipt.plans.snapshot import Definition, Language, OnClosed
from stipt.tables.catalog import Catalog

LANGUAGES: tuple[Language, ...] = ("kairos", "cron", "rrule", "at", "every")


def _as_text(value: object) -> object:
    return value.isoformat() if isinstance(value, date | time) else value


InstantText = Annotated[Text, BeforeValidator(_as_text)]


class Excluding(Settings):
    exclude: Entries = ()
    """Days with no point: tables, calendars, sources, dates, or ranges such as 2027-12-17..2028-01-03."""


class Timing(Excluding):
    kairos: Text | None = None
    """The schedule as a Kairos expression, such as `bizDay |> at(T09:00)`, or a whole program."""
    cron: Text | None = None
    """The schedule as a cron expression."""
    rrule: Text | None = None
    """The schedule as an RFC 5545 rule, with its DTSTART."""
    at: InstantText | None = None
    """One instant, such as 2027-01-05T09:00. Without an offset it is in `tz`."""
    every: Timeout | None = None
    """The elapsed time between points, such as 90m, counted from any `starts_at`, or from 1970 in UTC."""
    tz: Text | None = None
    """The zone, such as Europe/Amsterdam, of a schedule that does not name its own."""
    calendar: Texts = ()
    """The calendars or tables that decide the business days, such as holidays:NL."""
    on_closed: OnClosed | None = None
    """What becomes of a point on a day that `calendar` closes. Default: it is skipped, except in Kairos."""

    @property
    def counts_from(self) -> str | None:
        """Where `every` starts."""
        return None

    def definition(self, origin: str = Definition.origin) -> Definition:
        language = next(each for each in LANGUAGES if getattr(self, each) is not None)
        text = every_text(self.every, self.counts_from) if self.every else getattr(self, language)
        return Definition(language, text, self.tz, origin, self.on_closed)

    def plan(self, catalog: Catalog) -> Plan:
        return self.plan_of(self.definition(), catalog, catalog)

    def plan_of(self, definition: Definition, catalog: Catalog, tables: Catalog) -> Plan:
        """`tables` is the view of the catalog that the definition's own text has."""
        return build_plan(definition, tables, catalog.calendar(self.calendar), catalog.excluded(self.exclude))

    def check_fit(self) -> None:
        """Refuse a schedule that lacks its zone or its calendar."""
        if self.on_closed and not self.calendar:
            raise Refusal("it needs a `calendar`", 'add one, such as calendar = "holidays:NL"', "on_closed")
        if self.tz is None and (
            self.cron or self.every or (self.kairos and not re.search(r"\btz\s*:", self.kairos))
        ):
            raise Refusal("it has no time zone", 'add one, such as tz = "Europe/Amsterdam" or tz = "UTC"')


class TimingKeywords(TypedDict, total=False):
    """`Timing` as Python callers give it, for type checkers and editors."""

    kairos: str | None
    cron: str | None
    rrule: str | None
    at: date | time | str | None
    every: str | timedelta | None
    tz: str | None
    calendar: str | Sequence[date | str] | None
    on_closed: OnClosed | None
    exclude: str | Sequence[date | str]
