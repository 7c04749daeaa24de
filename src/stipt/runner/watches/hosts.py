"""The health of probed hosts, which all runners share.

A host has one for each requester, so that one's failing paths do not keep another's watches from looking.
"""

from stipt.ledger.db.database import Ledger
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import health
from stipt.rules.deliveries.health import Health, after_call, after_trial_starts, cooling_until


class Hosts:
    """Keeps looks away from a host that is failing, but for one trial in each cool-down.

    A host that answers costs no write.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._failing: dict[str, Health] = {}

    def refresh(self, tx: Transaction) -> None:
        self._failing = health.failing(tx, "host")

    async def may_call(self, host: str) -> bool:
        known = self._failing.get(host)
        if known is None or not known.unhealthy:
            return True
        if cooling_until(known, self._ledger.clock.now()):
            return False
        return await self._ledger.write_async(self._start_trial, host)

    async def called(self, host: str, succeeded: bool) -> None:
        if not succeeded or host in self._failing:
            await self._ledger.write_async(self._count, host, succeeded)

    def _start_trial(self, tx: Transaction, host: str) -> bool:
        known = health.lock(tx, "host", [host])[host]
        allowed = cooling_until(known, tx.now) is None
        self._save(tx, host, after_trial_starts(known, tx.now) if allowed and known.unhealthy else known)
        return allowed

    def _count(self, tx: Transaction, host: str, succeeded: bool) -> None:
        self._save(tx, host, after_call(health.lock(tx, "host", [host])[host], succeeded, tx.now))

    def _save(self, tx: Transaction, host: str, known: Health) -> None:
        health.save(tx, "host", {host: known})
        if known.failures:
            self._failing[host] = known
        else:
            self._failing.pop(host, None)
