"""Who is running, and for how long their leases hold."""

from dataclasses import asdict, dataclass, fields
from enum import StrEnum

from sqlalchemy import ColumnElement, Select, bindparam, delete, insert, select, update

from stipt.ledger.schema.base import runners
from stipt.ledger.transaction import Transaction
from stipt.timeline.durations import Duration
from stipt.timeline.instants import Instant


class Role(StrEnum):
    RUNNER = "runner"
    """Fires, looks and delivers until it is stopped."""
    ONCE = "once"
    """`run --once`."""
    WAITER = "waiter"
    """A process that only looks, for the sake of those who wait in it."""


@dataclass(frozen=True)
class Identity:
    id: str
    role: Role
    host: str
    user: str
    pid: int
    pid_space: str
    """Two runners with the same one can see each other's processes."""
    runs_commands: bool
    """Whether it executes commands that are stored in the ledger."""
    script: str
    """The path of its main module, whose functions no other program can import."""

    @property
    def places(self) -> tuple[str | None, ...]:
        return None, place(self.user, self.host), place(self.user, self.host, self.script)

    def can_look(self, at: str | None, commands: bool) -> bool:
        return at in self.places and (self.runs_commands or not commands)

    def serves(self, at: str | None, commands: bool) -> bool:
        """Whether it will take up such a watch, and stay."""
        return self.role == Role.RUNNER and self.can_look(at, commands)


def place(user: str, host: str, script: str = "") -> str:
    return f"{user}@{host}" + (f" in {script}" if script else "")


@dataclass(frozen=True)
class Runner(Identity):
    started_at: Instant
    seen_at: Instant
    alive_until: Instant
    fault: str | None

    def is_alive(self, now: Instant) -> bool:
        return self.seen_at - (self.alive_until - self.seen_at) < now < self.alive_until


_KNOWN = (
    select(*(runners.c[field.name] for field in fields(Runner)))
    .where(runners.c.app == bindparam("app"))
    .order_by(runners.c.started_at)
)


def _alive(now: Instant) -> ColumnElement[bool]:
    """`Runner.is_alive` in SQL. A beat from well in the future came from a clock since corrected."""
    return (2 * runners.c.seen_at - runners.c.alive_until < now) & (runners.c.alive_until > now)


def live_ids(tx: Transaction) -> Select[str]:
    """A subquery of the runners whose leases hold."""
    return select(runners.c.id).where(runners.c.app == tx.app, _alive(tx.now))


def known(tx: Transaction) -> list[Runner]:
    """The live runners and those lately stopped, oldest first."""
    return [Runner(*row) for row in tx.execute(_KNOWN, app=tx.app)]


def live(tx: Transaction) -> list[Runner]:
    return [runner for runner in known(tx) if runner.is_alive(tx.now)]


def renew(tx: Transaction, who: Identity, lease: Duration, fault: str | None = None) -> None:
    beat = {"seen_at": tx.now, "alive_until": tx.now + lease, "fault": fault}
    if not tx.execute(update(runners).where(runners.c.id == who.id).values(beat)).rowcount:
        tx.execute(insert(runners).values(app=tx.app, started_at=tx.now, **asdict(who), **beat))


def end_lease(tx: Transaction, runner_id: str) -> None:
    tx.execute(update(runners).where(runners.c.id == runner_id).values(alive_until=runners.c.seen_at))


def forget_stopped(tx: Transaction, role: Role) -> None:
    tx.execute(delete(runners).where(runners.c.app == tx.app, runners.c.role == role, ~_alive(tx.now)))


def live_anywhere(tx: Transaction) -> Select[str]:
    """`live_ids`, of every app in the ledger."""
    return select(runners.c.id).where(_alive(tx.now))
