"""The loop that seals the history."""

import logging

from stipt.calls.threads import in_thread
from stipt.config.settings import SealSettings
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.history import tree
from stipt.rules.history.seals import next_seal_at
from stipt.runner.loop import Loop
from stipt.services import seals
from stipt.services.context import Context
from stipt.timeline.durations import Duration
from stipt.timeline.instants import Instant

log = logging.getLogger("stipt")

_BREATH: Duration = 20
"""The pause after each batch of hashes, which leaves the interpreter and the ledger to the firings."""


class SealingLoop(Loop):
    """Hashes the new events when a seal is due, a batch in each step, and then signs and sends it."""

    def __init__(self, context: Context) -> None:
        super().__init__(context.ledger)
        self._context = context
        self._hashing = False

    async def step(self) -> Instant | None:
        if (settings := self._context.config.seal) is None:
            self._hashing = False
            return None
        if not self._hashing:
            if (due_at := await self.ledger.read_async(_due_at, settings)) > self.clock.now():
                return due_at
            await in_thread(tree.fix_horizon, self.ledger)
        self._hashing = await in_thread(tree.hash_some, self.ledger)
        if not self._hashing and (signed := await self.ledger.write_async(_sign_if_due, settings)):
            log.info("sealed %d events", signed.size)
        return self.clock.now() + _BREATH

    async def once(self) -> None:
        """Make the seal that is due, if one is."""
        await self.step()
        while self._hashing and not self.stopping:
            await self.step()


def _due_at(tx: Transaction, settings: SealSettings, lock: bool = False) -> Instant:
    stored = tree.find(tx, lock=lock)
    return next_seal_at(stored.sealed_at if stored else None, settings.every, tx.now)


def _sign_if_due(tx: Transaction, settings: SealSettings) -> seals.Signed | None:
    """Sign, unless another runner just has."""
    return seals.sign(tx, settings) if _due_at(tx, settings, lock=True) <= tx.now else None
