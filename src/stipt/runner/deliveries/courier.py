"""Making the first call of a few deliveries from a process that is no runner."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from stipt.calls.destinations import Destinations
from stipt.errors import LedgerUnavailable
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import store
from stipt.ledger.deliveries.views import delivery_views
from stipt.models.deliveries import DeliveryView
from stipt.rules.runners import Role
from stipt.runner.background import Background
from stipt.runner.deliveries.loop import DeliveryLoop
from stipt.runner.lease import Lease
from stipt.services.context import Context

_PATIENCE_SECONDS = 3
"""How long it waits for a call that a runner was quicker to take."""
_POLL_SECONDS = 0.05


async def deliver(context: Context, keys: Sequence[str], destinations: Destinations) -> list[DeliveryView]:
    """Make one call for each delivery, under a lease of its own. Repeats are left to the runners."""
    ledger = context.ledger
    lease = Lease(ledger, Role.WAITER, runs_commands=False)
    loop = DeliveryLoop(context, lease, only=keys)
    loop.use(destinations)
    try:
        async with loop.open(), Background() as tasks:
            await lease.step()
            tasks.start(lease.run())
            await loop.step()
            loop.taking = False
            while loop.busy:
                await loop.next_ending()
                await loop.step()
    finally:
        with suppress(LedgerUnavailable):
            await lease.leave()
    for _ in range(round(_PATIENCE_SECONDS / _POLL_SECONDS)):
        views = await ledger.read_async(_views, keys)
        if all(view.calls and view.calls[-1].outcome for view in views):
            break
        await asyncio.sleep(_POLL_SECONDS)
    return views


def _views(tx: Transaction, keys: Sequence[str]) -> list[DeliveryView]:
    return delivery_views(tx, [store.find(tx, key) for key in keys])
