"""The story of one delivery, as `logs` and `why` tell it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from stipt.cli.history import by_whom
from stipt.cli.options import one_line

if TYPE_CHECKING:
    from stipt.models.deliveries import DeliveryView


def story(delivery: "DeliveryView", *, with_output: bool) -> Iterator[str]:
    """A line for each event that is news, and under the end of each call its output."""
    outputs = iter(call.output for call in delivery.calls)
    output = None
    for event in delivery.events:
        if event.event == "started" or (event.event == "imported" and "started_at" in event.facts):
            output = next(outputs, None)
        if event.event == "claimed" and not event.actor:
            continue
        detail = None if "destination" in event.facts and event.event != "imported" else event.detail
        words = (event.at.isoformat(" ", "seconds"), event.event, detail, by_whom(event.actor, event.reason))
        yield one_line("  ".join(filter(None, words)))
        if with_output and "output_sha256" in event.facts and event.event != "late_outcome":
            yield from (f"    {one_line(line)}" for line in (output or "").splitlines())


def is_eventful(delivery: "DeliveryView") -> bool:
    """Whether there is more to tell than its last state: it took several calls, or somebody acted."""
    notable = ("late_outcome", "reopened", "late", "at_risk", "missed")
    return len(delivery.calls) > 1 or any(each.actor or each.event in notable for each in delivery.events)
