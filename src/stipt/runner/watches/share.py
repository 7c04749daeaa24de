"""A runner's share of the watches, and its duty to those that nobody can look at."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import ceil
from typing import NamedTuple

from stipt.ledger import runners
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.watches import leases, reports, store
from stipt.ledger.watches.views import views_of
from stipt.rules.runners import Role
from stipt.rules.watches.sharing import Requirements
from stipt.rules.watches.watch import Watch
from stipt.runner.lease import Lease
from stipt.timeline.instants import Instant

_SLACK = 10
"""So many watches over an even share are not worth handing on."""


class Survey(NamedTuple):
    room: dict[Requirements, int]
    """How many more of each sort are this runner's to take. Negative: how many it should hand on."""
    abandoned: set[str]
    """Holders whose lease has lapsed."""
    stuck: set[str]
    unserved: dict[Requirements, Instant]
    """For each sort that no live runner can look at, when the first runs out of time."""
    unread_at: Instant | None


class WatchShare:
    def __init__(self, ledger: Ledger, lease: Lease) -> None:
        self._ledger = ledger
        self._lease = lease
        self._me = me = lease.identity
        sorts = (Requirements(place, commands) for place in me.places for commands in (False, True))
        self._sorts = [needs for needs in sorts if me.can_look(*needs)]
        self._room = dict.fromkeys(self._sorts, 0)
        self.due_at: Instant = 0
        """When `review` is next needed."""

    async def review(self) -> dict[Requirements, int]:
        """Do the chores that fall to any runner. Gives how many watches of each sort to hand on."""
        survey = await self._ledger.read_async(self._survey)
        now = self._ledger.clock.now()
        timed = [at for at in (survey.unread_at, *survey.unserved.values()) if at is not None]
        chores = survey.abandoned or any(at <= now for at in timed)
        if chores or survey.stuck:
            await self._ledger.write_async(self._do_chores, survey)
        self._room = survey.room
        self.due_at = now if chores else min([now + self._ledger.clock.pace.beat, *timed])
        return {needs: -room for needs, room in survey.room.items() if room < 0}

    async def take(self) -> list[Watch]:
        """A batch of the watches that nobody holds."""
        free = await self._ledger.read_async(lambda tx: [n for n in self._sorts if leases.has_free(tx, n)])
        if any(self._room[needs] <= 0 for needs in free):
            self._room = (await self._ledger.read_async(self._survey)).room
        wanted = {needs: min(self._room[needs], leases.BATCH) for needs in free if self._room[needs] > 0}
        return await self._ledger.write_async(self._take, wanted) if wanted else []

    def _take(self, tx: Transaction, wanted: dict[Requirements, int]) -> list[Watch]:
        taken = []
        for needs, limit in wanted.items():
            found = leases.take(tx, self._me.id, needs, limit)
            self._room[needs] -= len(found)
            taken += found
        return taken

    def _survey(self, tx: Transaction) -> Survey:
        live, groups = runners.live(tx), leases.census(tx)
        working = [runner for runner in live if not runner.fault and runner.id != self._me.id]
        total, mine = Counter[Requirements](), Counter[Requirements]()
        for runner, needs, count in groups:
            total[needs] += count
            mine[needs] += count * (runner == self._me.id)
        room = {}
        for needs in self._sorts:
            others = sum(runner.serves(*needs) for runner in working)
            share = ceil(total[needs] / (others + 1) * 1.1) + _SLACK
            room[needs] = share - mine[needs] if others and self._me.role == Role.RUNNER else 1 << 60
        unserved = {
            needs: ends_at
            for runner, needs, _ in groups
            if runner is None and not any(each.can_look(*needs) for each in (self._me, *working))
            if (ends_at := leases.next_end_at(tx, needs)) is not None
        }
        holders = {runner for runner, *_ in groups if runner and runner != self._me.id}
        abandoned = holders - {runner.id for runner in live}
        faulty = holders & {runner.id for runner in live if runner.fault}
        if not self._lease.may_take_over(tx.now):
            abandoned, faulty, unserved = set(), set(), {}
        return Survey(
            room,
            abandoned,
            faulty if faulty and leases.stuck(tx, 1) else set(),
            unserved,
            reports.next_alert_at(tx),
        )

    def _do_chores(self, tx: Transaction, survey: Survey) -> None:
        for runner in survey.abandoned - {runner.id for runner in runners.live(tx)}:
            leases.release(tx, runner)
        for runner in survey.stuck:
            leases.expire_stuck(tx, runner)
        for needs, ends_at in survey.unserved.items():
            if ends_at <= tx.now:
                leases.expire_unserved(tx, needs, f"no {needs.runner} was running")
        if survey.unread_at is not None and survey.unread_at <= tx.now:
            reports.alert_unread(tx)


class WaiterShare(WatchShare):
    """The share of a process that waits for some watches: those, while no runner serves them."""

    def __init__(self, ledger: Ledger, lease: Lease, ids: Sequence[str]) -> None:
        super().__init__(ledger, lease)
        self._ids = ids

    async def review(self) -> dict[Requirements, int]:
        clock = self._ledger.clock
        self.due_at = clock.now() + clock.pace.beat
        overdue = defaultdict[Requirements, list[str]](list)
        for watch in await self._ledger.read_async(self._unserved):
            if self._me.can_look(*(needs := Requirements(watch.place, watch.commands))):
                continue
            if watch.expires_at <= clock.now():
                overdue[needs].append(watch.id)
            else:
                self.due_at = min(self.due_at, watch.expires_at)
        for needs, ids in overdue.items():
            self.due_at = min(self.due_at, clock.now() + clock.pace.step)
            await self._ledger.write_async(leases.expire_these, ids, f"no {needs.runner} was running")
        return {}

    async def take(self) -> list[Watch]:
        unserved = await self._ledger.read_async(self._unserved)
        ids = [watch.id for watch in unserved if self._me.can_look(watch.place, watch.commands)]
        return await self._ledger.write_async(leases.take_these, self._me.id, ids) if ids else []

    def _unserved(self, tx: Transaction) -> list[Watch]:
        found = [watch for watch in store.several(tx, self._ids) if watch.waiting]
        return [watch for watch, view in zip(found, views_of(tx, found), strict=True) if not view.served]
