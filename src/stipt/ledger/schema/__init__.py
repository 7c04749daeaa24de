"""The tables. Instants and durations are integer milliseconds, so both databases agree on them."""

from stipt.ledger.schema import firing, waiting
from stipt.ledger.schema.base import metadata

__all__ = ["firing", "metadata", "waiting"]
