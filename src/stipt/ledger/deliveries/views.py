"""A delivery as users see it."""

import json
from dataclasses import asdict
from datetime import UTC, datetime, tzinfo

from stipt.ledger.deliveries.store import Delivery
from stipt.models.base import moment
from stipt.models.deliveries import DeliveryView

_TIMES = ("scheduled_at", "woken_at", "claimed_at", "started_at", "finished_at")


def delivery_view(delivery: Delivery) -> DeliveryView:
    """A delivery as `logs` gives it. Its times are in the offset of the message's `scheduled_at`."""
    message = json.loads(delivery.body)
    zone: tzinfo = datetime.fromisoformat(message["scheduled_at"]).tzinfo or UTC if delivery.job else UTC
    started_at = delivery.started_at
    return DeliveryView.model_validate(
        {
            **asdict(delivery),
            **{name: moment(getattr(delivery, name), zone) for name in _TIMES},
            "lateness_ms": None if started_at is None else started_at - delivery.scheduled_at,
            "message": message,
        }
    )
