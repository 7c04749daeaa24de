"""What a runner expects to do next for each revision. It is rebuilt from the ledger at every start."""

from dataclasses import dataclass

from stipt.plans.plan import Plan
from stipt.rules.jobs.firing import Decision
from stipt.rules.jobs.revision import Revision
from stipt.runner.timetable import Timetable
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import Instant

LEAD = 10 * SECOND
"""How long before its instant a decision is made, so that only the write is left for the instant itself."""


@dataclass(slots=True, eq=False)
class Entry:
    """A revision, and how far its next claim has been worked out."""

    revision: Revision
    due: Instant
    """No point comes before this."""
    plan: Plan | None = None
    decision: Decision | None = None
    broken: bool = False


class Agenda:
    """An entry for each unfinished revision, which waits either to be decided or to be written.

    One that has been replaced is passed over when its turn comes.
    """

    def __init__(self) -> None:
        self.entries: dict[int, Entry] = {}
        self.to_decide: Timetable[Entry] = Timetable()
        self.to_write: Timetable[Entry] = Timetable()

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
        """Have an entry decided shortly before it is next due, or drop it if it never is.

        That is no earlier than halfway there, which keeps a frequent job's decision away from its last call.
        """
        entry.decision = None
        if due is None:
            del self.entries[entry.revision.id]
        else:
            entry.due = due
            self.to_decide.add(due - min(LEAD, max(0, due - now) // 2), entry)
