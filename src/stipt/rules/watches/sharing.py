"""Which runner takes which watch, and who sees to those that nobody looks at."""

from collections import Counter
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from stipt.rules.runners import Identity, Requirements, Role, Runner

UNLIMITED = 1 << 60
_SLACK = 10
"""So many watches, and a tenth, over an even share are not worth handing on."""


class Group(NamedTuple):
    """The open watches that have the same holder, or none, and ask the same of a runner."""

    runner: str | None
    requirements: Requirements
    watches: int


class Neglect(NamedTuple):
    """The watches that nobody will look at, unless this runner acts."""

    abandoned: set[str]
    """Holders whose lease has lapsed."""
    faulty: set[str]
    """Holders that say that they are not doing their work."""
    unserved: set[Requirements]
    """What unheld watches ask, and no working runner offers."""


def offered_by(me: Identity) -> list[Requirements]:
    """Each sort of watch that a runner can look at."""
    sorts = (Requirements(place, commands) for place in me.places for commands in (False, True))
    return [sort for sort in sorts if me.can_look(*sort)]


def room_for(me: Identity, live: Sequence[Runner], groups: Sequence[Group]) -> dict[Requirements, int]:
    """How many more watches of each sort a runner takes. A negative number is how many it hands on."""
    total, mine = Counter[Requirements](), Counter[Requirements]()
    for runner, sort, count in groups:
        total[sort] += count
        mine[sort] += count * (runner == me.id)
    room = {}
    for sort in offered_by(me):
        others = sum(runner.serves(*sort) for runner in _working_beside(me, live))
        share = ceil(total[sort] / (others + 1) * 1.1) + _SLACK
        room[sort] = share - mine[sort] if others and me.role == Role.RUNNER else UNLIMITED
    return room


def neglect(me: Identity, live: Sequence[Runner], groups: Sequence[Group]) -> Neglect:
    """Find the holders that are gone or faulty, and the sorts of watch that no runner can look at."""
    holders = {group.runner for group in groups if group.runner and group.runner != me.id}
    lookers = (me, *_working_beside(me, live))
    unheld = {group.requirements for group in groups if group.runner is None}
    return Neglect(
        abandoned=holders - {runner.id for runner in live},
        faulty=holders & {runner.id for runner in live if runner.fault},
        unserved={sort for sort in unheld if not any(each.can_look(*sort) for each in lookers)},
    )


def _working_beside(me: Identity, live: Sequence[Runner]) -> list[Runner]:
    return [runner for runner in live if not runner.fault and runner.id != me.id]
