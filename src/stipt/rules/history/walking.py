"""A walk through the tree beside the events, which finds any that is not as it was sealed."""

from collections.abc import Iterable, Iterator, Sequence

from stipt.rules.history.discrepancies import Discrepancy, found, is_instant, when
from stipt.rules.history.events import ENTRY, About, Event, entry_of
from stipt.rules.history.merkle import Peaks, root_of
from stipt.rules.history.replay import IMPORTED
from stipt.rules.history.seals import Checkpoint
from stipt.rules.history.telling import facts_of
from stipt.rules.history.tiles import TILE, entries_in, leaves_of
from stipt.timeline.durations import SECOND
from stipt.timeline.instants import Instant


class Walk:
    """Takes the tiles in their order, and then `to_the_end`. It holds one tile and one event at a time."""

    def __init__(
        self,
        app: str,
        checkpoints: Sequence[Checkpoint],
        pruned_before: Instant | None,
        events: Iterable[Event],
    ) -> None:
        self._app, self._pruned_before = app, pruned_before
        self._ahead = sorted(set(checkpoints), key=lambda each: -each.size)
        self._events = iter(events)
        self._next = next(self._events, None)
        self._peaks, self._rest = Peaks(), list[bytes]()
        self._tree_is_sound = self._importing = True
        self._deleted = self._last_number = 0
        self._agreed_until: int | None = 0
        """The size of the last seal that held. None once one has not."""
        self.size = 0
        """How many entries it has passed."""
        self.sealed = self._ahead[0].size
        self.sealed_until: Instant | None = None
        """The date of the last event under the seal."""
        self.missing = self.later = self.set_back = self.pruned_later = 0

    def through_tile(self, root: bytes, content: bytes) -> Iterator[Discrepancy]:
        entries = entries_in(content)
        self._tree_is_sound &= not self._rest and len(content) == len(entries) * ENTRY.size
        leaves, before = leaves_of(entries), self.size
        for entry in entries:
            if (event := self._next) and entry_of(self._app, event) == entry:
                if odd := self._pass(event):
                    yield odd
            else:
                yield from self._explain(entry)
            self.size += 1
        self._last_number = ENTRY.unpack(entries[-1])[0] if entries else self._last_number
        yield from self._check_seals(leaves, before)
        if len(entries) == TILE:
            self._peaks.add(own := root_of(leaves))
            self._tree_is_sound &= own == root
        else:
            self._rest = leaves

    def to_the_end(self, size: int, peaks: bytes, last_event: int) -> Iterator[Discrepancy]:
        """Pass the events that are not in the tree, and check what the ledger says of that."""
        if not self.size:
            yield from self._check_seals([], 0)
        if self._ahead:
            text = f"A seal covers {self.sealed:,} events, but the ledger's tree has only {self.size:,}."
            yield Discrepancy(f"{text} The rest have been dropped, or this is an older copy.", About.APP)
        elif not self._tree_is_sound or (size, peaks) != (self.size, b"".join(self._peaks.hashes)):
            yield Discrepancy("The ledger's tree of hashes has been altered.", About.APP)
        while event := self._next:
            if odd := self._pass(event, added=event.number <= max(last_event, self._last_number)):
                yield odd
        if self.missing != self._deleted:
            text = f"{self.missing:,} old events are gone, but `prune` has deleted {self._deleted:,}."
            yield Discrepancy(text, About.PRUNING)

    def _explain(self, entry: bytes) -> Iterator[Discrepancy]:
        """Go on to the event of an entry, given that the next one is not it."""
        number, point, _ = ENTRY.unpack(entry)
        while (event := self._next) and event.number < number:
            yield from filter(None, [self._pass(event, added=True)])
        if event and event.number == number:
            changed = entry_of(self._app, event) != entry
            yield from filter(None, [_odd(event, "has been changed") if changed else None, self._pass(event)])
        elif self._pruned_before is not None and point < self._pruned_before:
            self.missing += 1
        else:
            yield Discrepancy(
                f"The event number {number}, about {when(point)}, has been dropped.", point=point
            )

    def _pass(self, event: Event, added: bool = False) -> Discrepancy | None:
        self._next = next(self._events, None)
        if added:
            return _odd(event, "has been added among older ones")
        if event.name != IMPORTED:
            self._importing = False
        elif not self._importing:
            return _odd(event, "has been added after the upgrade")
        if event.about == About.PRUNING:
            count = facts_of(event).get("events", 0)
            self._deleted += count if isinstance(count, int) else 0
            self.pruned_later += self.size >= self.sealed
        if self.size >= self.sealed:
            return self._after_the_seal(event)
        if self.size + 1 == self.sealed and is_instant(event.at):
            self.sealed_until = event.at
        return None

    def _after_the_seal(self, event: Event) -> Discrepancy | None:
        self.later += 1
        if not is_instant(event.at):
            return _odd(event, "has no date")
        if self.sealed_until is None or event.at > self.sealed_until:
            return None
        if not facts_of(event).get("after_seal"):
            return _odd(event, "has been added to the sealed past")
        self.set_back += event.at < self.sealed_until - SECOND
        return None

    def _check_seals(self, leaves: Sequence[bytes], before: int) -> Iterator[Discrepancy]:
        while self._ahead and self._ahead[-1].size <= self.size:
            _, size, root = self._ahead.pop()
            if self._agreed_until is None:
                continue
            if self._peaks.root(leaves[: size - before]) == root:
                self._agreed_until = size
                continue
            yield Discrepancy(
                f"The first {size:,} events do not have the root that was sealed. The tree has been rebuilt "
                f"around a change that lies among the last {size - self._agreed_until:,} of them.",
                About.APP,
            )
            self._agreed_until = None


def _odd(event: Event, what: str) -> Discrepancy:
    why = f"its event `{event.name}`, number {event.number}, {what}"
    return found(event.about, event.job, event.key, event.point, why)
