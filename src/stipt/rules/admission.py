"""Which of the deliveries that are due may be started now."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from stipt.rules import health as rules
from stipt.rules.health import Health
from stipt.timeline.instants import Instant


class Due(NamedTuple):
    id: int
    destination: str
    calls: int


@dataclass
class Admission:
    health: dict[str, Health]
    start: list[int] = field(default_factory=list)
    postpone: dict[int, Instant] = field(default_factory=dict)
    """Repeats for which there is no budget, and when there will be."""


def admit(
    due: Iterable[Due],
    room: Counter[str],
    health: Mapping[str, Health],
    recent_first_calls: Mapping[str, int],
    now: Instant,
) -> Admission:
    """An unhealthy destination gets one trial for each cool-down, and a repeat must fit the budget.

    `health` has every destination that is failing, or to which a repeat is due.
    """
    admission, room = Admission(dict(health)), room.copy()
    for delivery in due:
        name = delivery.destination
        state = admission.health.get(name)
        if room[name] <= 0 or (state and rules.cooling_until(state, now)):
            continue
        if state and state.unhealthy:
            admission.health[name] = rules.after_trial_starts(state, now)
        elif state and delivery.calls:
            paid = rules.spend_repeat(state, recent_first_calls.get(name, 0), now)
            if paid is None:
                admission.postpone[delivery.id] = rules.budget_renews_at(state)
                continue
            admission.health[name] = paid
        room[name] -= 1
        admission.start.append(delivery.id)
    return admission
