"""What the language derives from a calendar: `bizDay`, `bizOpen`, `bizClose` and `isOpen`."""

from typing import TYPE_CHECKING

import numpy as np

from stipt.kairos.compiler import tables
from stipt.kairos.compiler.data import DaysOff, Supplied
from stipt.kairos.compiler.meanings import ANY_GRAIN, Flow, Grain, Meaning, Word
from stipt.kairos.compiler.premises import Found, Scope
from stipt.kairos.streams.filtering import Filtered
from stipt.kairos.streams.sessions import BusinessMarkers, IsOpen, Sessions
from stipt.kairos.streams.sets import Combined
from stipt.kairos.streams.sources import Ticks
from stipt.kairos.streams.stream import Stream
from stipt.kairos.streams.windowed import Snapped
from stipt.kairos.values.projections import WindowLabel
from stipt.kairos.values.value import Variable
from stipt.kairos.windows.grids import CivilGrid

if TYPE_CHECKING:
    from stipt.kairos.compiler.compiler import Compiler

DERIVED = ("bizDay", "bizOpen", "bizClose", "isOpen")
HINTS = dict.fromkeys(DERIVED, "it comes with a calendar: declare `calendar:` in the premise") | {
    "bizDay": "it comes with a calendar: give one, as in --calendar holidays:NL, or declare `calendar:`"
}
_FIRST_MONDAY = 4
_SESSION_WORDS = ("sessionOpens", "sessionCloses")


def derived(compiler: "Compiler", name: str, scope: Scope, bound: Found | None) -> Meaning | None:
    if name not in DERIVED:
        return None
    if "calendar" not in scope.members:
        given = compiler.data.outside.calendar() if name == "bizDay" and not bound else None
        return given and _given_business_days(compiler, given, scope)
    if bound:
        with compiler.at(bound.binding.place):
            raise compiler.error(
                f"`{name}` comes with the calendar, and cannot be defined", "choose another name"
            )
    calendar = compiler.premises.get(scope.members["calendar"]).name
    with compiler.expanding((calendar, name), name):
        if name == "bizDay":
            return business_days(compiler, calendar, scope)
        sessions, markers = _sessions(compiler, calendar, scope)
    if name == "isOpen":
        return Word(name, "point |", lambda arguments: IsOpen(sessions, arguments.point("point")))
    closing = name == "bizClose"
    return Flow(BusinessMarkers(compiler.work, sessions, closing), markers[closing].grain)


def business_days(compiler: "Compiler", calendar: str, scope: Scope) -> Flow:
    days, days_off = compiler.flow(compiler.word(scope, "everyDay")), _days_off(compiler, calendar, scope)
    if days_off.grain not in (days.grain, ANY_GRAIN):
        problem = f"the calendar `{calendar}` has {days_off.grain}, but here there are {days.grain}"
        raise compiler.error(problem, f'for the same dates, use {calendar}.nonWorking |> rebase(to: "…")')
    return Flow(Combined(days.stream, [("\\", days_off.stream)]), days.grain)


def _days_off(compiler: "Compiler", calendar: str, scope: Scope) -> Flow:
    premise = compiler.premises.named(calendar, compiler.place)
    if not premise.owner_of("nonWorking") or "tz" not in premise.members:
        raise compiler.error(
            f"`{calendar}` is not a calendar", "a calendar declares `tz:` and defines `nonWorking`"
        )
    if len({premise.owner_of(word) is None for word in _SESSION_WORDS}) > 1:
        raise compiler.error(
            f"`{calendar}` has only half of its sessions", "define both sessionOpens and sessionCloses"
        )
    own = compiler.pinned(calendar, scope)
    with compiler.expanding((calendar, "days off"), f"{calendar}.nonWorking"):
        flow = compiler.flow(compiler.word(own, "nonWorking"))
    if flow.grain not in (Grain(1, 0, 0, compiler.zone(own).name), ANY_GRAIN):
        raise compiler.error(
            f"`{calendar}.nonWorking` must be whole days in its own zone", "end it with |> snapTo(day)"
        )
    return flow


def _sessions(compiler: "Compiler", calendar: str, scope: Scope) -> tuple[Sessions, list[Flow]]:
    days_off, own = _days_off(compiler, calendar, scope), compiler.pinned(calendar, scope)
    if not own.premises[0].owner_of(_SESSION_WORDS[0]):
        raise compiler.error(
            f"`{calendar}` has no business hours", "define its sessionOpens and sessionCloses"
        )
    opens, closes = markers = [compiler.flow(compiler.word(own, word)) for word in _SESSION_WORDS]
    sessions = Sessions(opens.stream, closes.stream, days_off.stream, compiler.zone(own), compiler.place)
    sessions.check(compiler.work)
    return sessions, markers


def _given_business_days(compiler: "Compiler", calendar: DaysOff, scope: Scope) -> Flow:
    zone = compiler.zone(scope)
    days = CivilGrid(zone, 1, 0)
    worked = np.array([day not in calendar.weekend for day in range(7)])
    is_weekday = WindowLabel(Variable("instant", 0), days, "boolean", worked, _FIRST_MONDAY, compiler.place)

    def rows(table: Supplied) -> Stream:
        stream = tables.supplied(compiler, table.source, table, zone, None, own_labels=False).stream
        return stream if table.kind == "dates" else Snapped(compiler.work, stream, days, compiler.place)

    changes = [("\\", rows(table)) for table in calendar.closed] + [
        ("|", rows(table)) for table in calendar.open
    ]
    stream = Combined(Filtered(compiler.work, Ticks(days), is_weekday), changes)
    stream.spacing = 2 * days.width
    return Flow(stream, Grain.of(days))
