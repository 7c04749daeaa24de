"""Which of the deliveries that are due may be started now."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from stipt.rules.deliveries import health as rules
from stipt.rules.deliveries.health import Health
from stipt.timeline.instants import Instant

CALLS_IN_ALL = 1000
"""The most calls under way to all destinations together, unless `concurrency` needs more."""
KEPT_FOR_THE_IDLE = 100
"""The last places are for destinations that have no call under way."""


class Due(NamedTuple):
    """A pending delivery whose time has come, with the calls that it has had."""

    id: int
    destination: str
    calls: int
    called_at: Instant | None
    silenced: bool = False
    """Whether its job's last call to the destination met silence or overload."""


class Room:
    """One runner's places for calls.

    A destination takes another only while it holds fewer than are left, so that those which hang leave some.
    """

    def __init__(self, concurrency: int, load: Mapping[str, int]) -> None:
        self._concurrency = concurrency
        self._load = Counter(load)
        self.free = max(CALLS_IN_ALL, 2 * concurrency + KEPT_FOR_THE_IDLE) - self._load.total()

    def has_place(self, destination: str) -> bool:
        if held := self._load[destination]:
            return held < min(self._concurrency, self.free - KEPT_FOR_THE_IDLE)
        return self.free > 0

    def take(self, destination: str) -> None:
        self._load[destination] += 1
        self.free -= 1

    def full(self) -> set[str]:
        return {destination for destination in self._load if not self.has_place(destination)}


@dataclass
class Admission:
    """Which deliveries start and which wait, with the health that this leaves each destination in."""

    health: dict[str, Health]
    start: list[int] = field(default_factory=list)
    postpone: dict[int, Instant] = field(default_factory=dict)
    """Repeats for which there is no budget, and when there will be."""


def admit(
    due: Sequence[Due],
    room: Room,
    health: Mapping[str, Health],
    recent_first_calls: Mapping[str, int],
    now: Instant,
) -> Admission:
    """Choose what starts, and take its places in `room`.

    An unhealthy destination gets one trial for each cool-down, one that is catching up keeps to its pace, and
    a repeat must fit the budget. `health` has every destination to which any of that applies.
    """
    admission, trials = Admission(dict(health)), _trials(due, health)
    for delivery in due:
        name = delivery.destination
        state = admission.health.get(name)
        if not room.has_place(name) or (state and rules.closed_until(state, now)):
            continue
        if state and state.unhealthy:
            if delivery.id not in trials:
                continue
            admission.health[name] = rules.after_trial_starts(state, now)
        elif state:
            if delivery.calls and not rules.was_held_up(state, delivery.called_at):
                paid = rules.spend_repeat(state, recent_first_calls.get(name, 0), now)
                if paid is None:
                    admission.postpone[delivery.id] = rules.budget_grows_at(state, now)
                    continue
                state = paid
            admission.health[name] = rules.after_call_starts(state, now)
        room.take(name)
        admission.start.append(delivery.id)
    return admission


def _trials(due: Sequence[Due], health: Mapping[str, Health]) -> set[int]:
    """For each unhealthy destination, the delivery that is likeliest to be answered.

    That is the least tried one of a job that has met no silence, in case some messages are what it chokes on.
    """
    least_tried: dict[str, Due] = {}
    for delivery in due:
        name = delivery.destination
        if name in health and health[name].unhealthy:
            least_tried[name] = min(
                least_tried.get(name, delivery), delivery, key=attrgetter("silenced", "calls")
            )
    return {delivery.id for delivery in least_tried.values()}
