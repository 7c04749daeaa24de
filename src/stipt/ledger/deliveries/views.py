"""A delivery as users see it."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from datetime import UTC, datetime, tzinfo

from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import health, output, store
from stipt.ledger.deliveries.store import Delivery
from stipt.ledger.history import reading
from stipt.ledger.history.subjects import DELIVERY
from stipt.ledger.history.views import call_views, event_json
from stipt.models.base import moment
from stipt.models.deliveries import DeliveryView
from stipt.rules.deliveries.health import holding_back
from stipt.rules.deliveries.states import DeliveryState
from stipt.rules.history.events import Event

_TIMES = ("scheduled_at", "woken_at", "claimed_at", "started_at", "finished_at", "opened_at", "finish_by")


def delivery_views(tx: Transaction, found: Sequence[Delivery], zone: tzinfo = UTC) -> list[DeliveryView]:
    """Deliveries as `logs` gives them.

    A firing's times are in `zone` if its message's `scheduled_at` fits that, and else in that one's offset.
    """
    stories = reading.of_rows(tx, DELIVERY, [each.key for each in found])
    gates = store.stories(tx, found)
    printed = output.so_far(tx, [each.key for each in found if each.state is DeliveryState.SENDING])
    uncalled = {
        it.key for it in found if it.state is DeliveryState.PENDING and not it.calls and it.due_at <= tx.now
    }
    if uncalled and (restricted := health.restricted(tx)):
        found = [
            replace(it, detail=holding_back(restricted.get(it.destination), it.destination) or it.detail)
            if it.key in uncalled
            else it
            for it in found
        ]
    found = [replace(it, output=text) if (text := printed.get((it.key, it.fence))) else it for it in found]
    return [_view(each, stories[each.key], gates.get(each.gate), zone) for each in found]


def _view(delivery: Delivery, events: Sequence[Event], gate: str | None, zone: tzinfo) -> DeliveryView:
    message = json.loads(delivery.body)
    zone = _zone_of(datetime.fromisoformat(message["scheduled_at"]), zone) if delivery.job else UTC
    started_at = delivery.started_at
    return DeliveryView.model_validate(
        {
            **asdict(delivery),
            **{name: moment(getattr(delivery, name), zone) for name in _TIMES},
            "lateness_ms": None if started_at is None else started_at - delivery.scheduled_at,
            "message": message,
            "detail": gate if delivery.state is DeliveryState.WAITING else delivery.detail,
            "gate": gate if delivery.state is not DeliveryState.SKIPPED or delivery.opened_at else None,
            "calls": call_views(events, zone),
            "events": [event_json(event, zone) for event in events],
        }
    )


def _zone_of(point: datetime, likely: tzinfo) -> tzinfo:
    return likely if point.astimezone(likely).utcoffset() == point.utcoffset() else point.tzinfo or UTC
