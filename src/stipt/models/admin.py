"""What came of moving or pruning a ledger."""

from stipt.models.base import Moment, View


class Moved(View):
    to: str
    rows: int


class Pruned(View):
    before: Moment
    """Earlier than was asked, if a runner has yet to claim a point from there on."""
    deliveries: int
    reports: int
    watches: int
