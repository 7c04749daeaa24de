"""The two ways to a plan: from a definition and today's data, or from a stored snapshot."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from stipt.errors import ScheduleError
from stipt.plans.plan import Plan
from stipt.plans.snapshot import Definition, Snapshot
from stipt.plans.table import Calendar, FixedTables, Table, Tables
from stipt.timeline.zones import Zone, load_zone, steady_zone, zone_from_rules


def build_plan(
    definition: Definition,
    tables: Tables | None = None,
    calendar: Calendar | None = None,
    excluded: tuple[Table, ...] = (),
    zones: Callable[[str], Zone] = load_zone,
) -> Plan:
    """Compile a definition. The plan's snapshot holds just the tables and zones that it asked for."""
    if broken := re.search("[\ud800-\udfff]", definition.text + (definition.tz or "")):
        raise ScheduleError(
            f"the schedule has text that is not valid Unicode: {broken[0]!a}", "write it in UTF-8"
        )
    if definition.on_closed and calendar is None:
        raise ScheduleError("`on_closed` needs a calendar", "give one, such as holidays:NL")
    if definition.on_closed == "skip" and definition.language != "kairos":
        definition = replace(definition, on_closed=None)
    plan = _times(definition, tables or FixedTables({}), calendar, zones)
    if calendar and (definition.on_closed or definition.language != "kairos"):
        from stipt.plans.on_calendar import Moving, OnBusinessDays

        step = {"preceding": -1, "following": 1}.get(definition.on_closed or "skip")
        steady = partial(_at_offset, plan.snapshot, plan.zone.name)
        plan = Moving(plan, calendar, step, steady) if step else OnBusinessDays(plan, calendar)
    if excluded:
        from stipt.plans.on_calendar import Excluding

        plan = Excluding(plan, excluded)
    return plan


def _times(
    definition: Definition, tables: Tables, calendar: Calendar | None, zones: Callable[[str], Zone]
) -> Plan:
    match definition.language:
        case "kairos":
            from stipt.plans.kairos import KairosPlan

            return KairosPlan(definition, tables, calendar, zones)
        case "cron":
            from stipt.plans.cron import CronPlan

            return CronPlan(definition, zones)
        case "rrule":
            from stipt.plans.rrule import RRulePlan

            return RRulePlan(definition, zones)
        case "at" | "every":
            from stipt.plans.elapsed import EveryPlan, OncePlan

            return (OncePlan if definition.language == "at" else EveryPlan)(definition, zones)


def _at_offset(snapshot: Snapshot, name: str, offset: int) -> Plan:
    """The times of a snapshot, if one of its zones kept one offset for ever."""

    def zones(each: str) -> Zone:
        return steady_zone(name, offset) if each == name else zone_from_rules(each, snapshot.zones[each])

    return _times(snapshot.definition, FixedTables(snapshot.tables), snapshot.calendar, zones)


def rebuild_plan(snapshot: Snapshot, zones: Callable[[str], Zone] = load_zone) -> Plan:
    """Compile a snapshot's text with its tables, and by default with today's zone rules."""
    tables = FixedTables(snapshot.tables)
    return build_plan(snapshot.definition, tables, snapshot.calendar, snapshot.excluded, zones)


def restore_plan(snapshot: Snapshot) -> Plan:
    """Compile a snapshot, reading nothing but the snapshot."""

    def stored_zone(name: str) -> Zone:
        if name not in snapshot.zones:
            raise ScheduleError(f"the snapshot lacks the rules of the zone {name}")
        return zone_from_rules(name, snapshot.zones[name])

    return rebuild_plan(snapshot, stored_zone)
