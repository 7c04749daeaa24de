"""What a runner expects to do next for each revision. It is rebuilt from the ledger at every start."""

import heapq
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count
from typing import Generic, TypeVar

from stipt.plans.plan import Plan
from stipt.rules.firing import Decision
from stipt.rules.revision import Revision
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import Instant

T = TypeVar("T")

LEAD = 10 * SECOND
"""How long before its instant a decision is made, so that only the write is left for the instant itself."""


@dataclass(slots=True, eq=False)
class Entry:
    revision: Revision
    due: Instant
    """No point comes before this."""
    plan: Plan | None = None
    decision: Decision | None = None
    broken: bool = False


class _Timetable(Generic[T]):
    def __init__(self) -> None:
        self._heap: list[tuple[Instant, int, T]] = []
        self._order = count()

    def add(self, at: Instant, item: T) -> None:
        heapq.heappush(self._heap, (at, next(self._order), item))

    def take(self, until: Instant, most: int) -> list[T]:
        taken: list[T] = []
        while self._heap and self._heap[0][0] <= until and len(taken) < most:
            taken.append(heapq.heappop(self._heap)[2])
        return taken

    def keep_only(self, wanted: Callable[[T], bool]) -> None:
        self._heap = sorted(each for each in self._heap if wanted(each[2]))

    def __len__(self) -> int:
        return len(self._heap)

    @property
    def next_at(self) -> Instant | None:
        return self._heap[0][0] if self._heap else None


class Agenda:
    """Each entry waits either to be decided or to be written. One that has been replaced drops out unseen."""

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.to_decide: _Timetable[Entry] = _Timetable()
        self.to_write: _Timetable[Entry] = _Timetable()

    def has_points_until(self, instant: Instant) -> bool:
        """Whether any revision may still have a point to claim at or before an instant that has come."""
        return any(entry.due <= instant and not entry.broken for entry in self.entries.values())

    def is_live(self, entry: Entry) -> bool:
        return self.entries.get(entry.revision.id) is entry

    def replace(self, revision: Revision, now: Instant) -> None:
        """Start afresh from the ledger's word on a revision."""
        old = self.entries.pop(revision.id, None)
        if not revision.paused and (revision.ends_at is None or revision.cursor < revision.ends_at):
            entry = self.entries[revision.id] = Entry(
                revision, revision.cursor, old.plan if old else None, broken=bool(old and old.broken)
            )
            self.to_decide.add(min(now, revision.cursor), entry)
        if len(self.to_decide) + len(self.to_write) > 2 * len(self.entries):  # Most have been replaced.
            self.to_decide.keep_only(self.is_live)
            self.to_write.keep_only(self.is_live)

    def expect(self, entry: Entry, due: Instant | None, now: Instant) -> None:
        """Halfway at most, which keeps a frequent job's next decision away from the call just started."""
        entry.decision = None
        if due is None:
            del self.entries[entry.revision.id]
        else:
            entry.due = due
            self.to_decide.add(due - min(LEAD, max(0, due - now) // 2), entry)
