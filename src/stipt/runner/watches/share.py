"""A runner's share of the watches, and its duty to those that nobody can look at."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from stipt.ledger import runners
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.watches import leases, reports
from stipt.rules.runners import Requirements
from stipt.rules.watches import sharing
from stipt.rules.watches.watch import Watch
from stipt.runner.lease import Lease
from stipt.timeline.instants import Instant


class Survey(NamedTuple):
    """What a runner has to do about the watches of all runners."""

    room: dict[Requirements, int]
    """How many more of each sort are this runner's to take. Negative: how many it should hand on."""
    abandoned: set[str]
    """Holders whose lease has lapsed."""
    stuck: set[str]
    unserved: dict[Requirements, Instant]
    """For each sort that no live runner can look at, when the first runs out of time."""
    unread_at: Instant | None


class Review(NamedTuple):
    surplus: dict[Requirements, int]
    """How many watches of each sort to hand on."""
    again_at: Instant


class WatchShare:
    """Takes a runner's part of the watches, and ends or frees those that others have left."""

    def __init__(self, ledger: Ledger, lease: Lease) -> None:
        self._ledger = ledger
        self._lease = lease
        self._me = lease.identity
        self._sorts = sharing.offered_by(self._me)
        self._room = dict.fromkeys(self._sorts, 0)

    async def review(self) -> Review:
        """Do the chores that fall to any runner."""
        survey = await self._ledger.read_async(self._survey)
        now = self._ledger.clock.now()
        timed = [at for at in (survey.unread_at, *survey.unserved.values()) if at is not None]
        chores = survey.abandoned or any(at <= now for at in timed)
        if chores or survey.stuck:
            await self._ledger.write_async(self._do_chores, survey)
        self._room = survey.room
        again_at = now if chores else min([now + self._ledger.clock.pace.beat, *timed])
        return Review({sort: -room for sort, room in survey.room.items() if room < 0}, again_at)

    async def take(self) -> list[Watch]:
        """A batch of the watches that nobody holds."""
        free = await self._ledger.read_async(lambda tx: [n for n in self._sorts if leases.has_free(tx, n)])
        if any(self._room[sort] <= 0 for sort in free):
            self._room = (await self._ledger.read_async(self._survey)).room
        wanted = {sort: min(self._room[sort], leases.BATCH) for sort in free if self._room[sort] > 0}
        return await self._ledger.write_async(self._take, wanted) if wanted else []

    def _take(self, tx: Transaction, wanted: dict[Requirements, int]) -> list[Watch]:
        taken = []
        for sort, limit in wanted.items():
            found = leases.take(tx, self._me.id, sort, limit)
            self._room[sort] -= len(found)
            taken += found
        return taken

    def _survey(self, tx: Transaction) -> Survey:
        live, groups = runners.live(tx), leases.census(tx)
        room, unread_at = sharing.room_for(self._me, live, groups), reports.next_alert_at(tx)
        if not self._lease.may_take_over(tx.now):
            return Survey(room, set(), set(), {}, unread_at)
        abandoned, faulty, unserved = sharing.neglect(self._me, live, groups)
        ends = {sort: at for sort in unserved if (at := leases.next_end_at(tx, sort)) is not None}
        return Survey(room, abandoned, faulty if faulty and leases.stuck(tx, 1) else set(), ends, unread_at)

    def _do_chores(self, tx: Transaction, survey: Survey) -> None:
        for runner in survey.abandoned - {runner.id for runner in runners.live(tx)}:
            leases.release(tx, runner)
        for runner in survey.stuck:
            leases.expire_stuck(tx, runner)
        for sort, ends_at in survey.unserved.items():
            if ends_at <= tx.now:
                leases.expire_unserved(tx, sort, f"no {sort.runner} was running")
        if survey.unread_at is not None and survey.unread_at <= tx.now:
            reports.alert_unread(tx)


class WaiterShare(WatchShare):
    """The share of a process that waits for some watches: those, while no runner serves them."""

    def __init__(self, ledger: Ledger, lease: Lease, ids: Collection[str]) -> None:
        super().__init__(ledger, lease)
        self._ids = ids

    async def review(self) -> Review:
        """End those that it cannot look at, once their time is up."""
        clock = self._ledger.clock
        again_at = clock.now() + clock.pace.beat
        overdue = defaultdict[Requirements, list[str]](list)
        for watch in await self._ledger.read_async(leases.unserved, list(self._ids)):
            if self._me.can_look(*watch.requirements):
                continue
            if watch.expires_at <= clock.now():
                overdue[watch.requirements].append(watch.id)
            else:
                again_at = min(again_at, watch.expires_at)
        for sort, ids in overdue.items():
            again_at = min(again_at, clock.now() + clock.pace.step)
            await self._ledger.write_async(leases.expire_these, ids, f"no {sort.runner} was running")
        return Review({}, again_at)

    async def take(self) -> list[Watch]:
        unserved = await self._ledger.read_async(leases.unserved, list(self._ids))
        ids = [watch.id for watch in unserved if self._me.can_look(*watch.requirements)]
        return await self._ledger.write_async(leases.take_these, self._me.id, ids) if ids else []
