"""The only way in which a stored delivery changes its state."""

from functools import cache

from sqlalchemy import Update, update

from stipt.ledger.db.schema.base import constant
from stipt.ledger.db.schema.firing import deliveries
from stipt.rules.deliveries.states import Change, State, after, allows


@cache
def changing(change: Change) -> Update:
    """An UPDATE that makes this change. It leaves alone every row whose state does not allow it."""
    sources = [state for state in State if allows(state, change)]
    (target,) = {after(state, change) for state in sources}
    column = deliveries.c.state
    allowed = column.in_(map(constant, sources)) if sources[1:] else column == constant(sources[0])
    return update(deliveries).where(allowed).values(state=target)
