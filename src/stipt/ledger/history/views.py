"""Events and calls as users see them."""

from collections.abc import Iterable
from datetime import UTC, tzinfo

from stipt.models.base import moment
from stipt.models.history import CallView, EventView
from stipt.rules.history.discrepancies import is_instant
from stipt.rules.history.events import About, Event, Facts
from stipt.rules.history.telling import POINTS, calls_in, facts_of, line_about
from stipt.timeline.instants import format_instant, to_datetime


def event_json(event: Event, zone: tzinfo = UTC) -> Facts:
    """The JSON of an `EventView`, without the cost of making one."""
    about, name, facts = str(event.about), str(event.name), facts_of(event)
    actor, reason, key = facts.pop("actor", None), facts.pop("reason", None), str(event.key)
    if about in POINTS:
        facts[POINTS[about]] = event.point
    if about in (About.REVISION, About.GAP):  # Their keys are ids, which no command takes.
        facts[about], key = int(key) if key.isdecimal() else key, ""
    for each, value in facts.items():
        if each.endswith(("_at", "cursor", "finish_by", "wait_until")) and is_instant(value):
            facts[each] = format_instant(value, zone)
    return {
        "at": format_instant(event.at if is_instant(event.at) else 0, zone),
        "event": name,
        "job": str(event.job) or None,
        "key": key or None,
        "actor": actor and str(actor),
        "reason": reason and str(reason),
        "detail": line_about(about, name, facts),
        "about": about,
        "number": event.number,
        "facts": facts,
    }


def event_view(event: Event, zone: tzinfo = UTC) -> EventView:
    return EventView.model_validate(event_json(event, zone))


def call_views(events: Iterable[Event], zone: tzinfo) -> list[CallView]:
    return [
        CallView(
            started_at=to_datetime(call.started_at, zone),
            finished_at=moment(call.finished_at, zone),
            outcome=call.outcome,
            exit_code=call.exit_code,
            detail=call.detail,
            output=call.output,
        )
        for call in calls_in(events)
    ]
