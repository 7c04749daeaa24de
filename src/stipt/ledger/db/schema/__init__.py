"""The tables. Instants and durations are integer milliseconds, so both databases agree on them."""

from stipt.ledger.db.schema import firing, gating, history, waiting
from stipt.ledger.db.schema.base import metadata

__all__ = ["firing", "gating", "history", "metadata", "waiting"]
