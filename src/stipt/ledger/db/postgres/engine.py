"""The pool of connections to a PostgreSQL ledger."""

from typing import Any

from sqlalchemy import URL, Engine, create_engine, event
from sqlalchemy.engine import ExceptionContext

from stipt.ledger.db.postgres import refusals
from stipt.ledger.db.postgres.connection import BoundedConnection

CONNECT_SECONDS = 5


def make_engine(url: URL, name: str, queue_seconds: float) -> Engine:
    address = _address(url)
    engine = create_engine(url, pool_use_lifo=True, pool_timeout=queue_seconds)
    encoding_checked = False

    @event.listens_for(engine, "do_connect")
    def connect(_dialect: object, _record: object, _args: object, given: dict[str, Any]) -> object:
        nonlocal encoding_checked
        connection = BoundedConnection.to(address | given)
        if not encoding_checked:
            refusals.check_encoding(connection, name)
            encoding_checked = True
        return connection

    @event.listens_for(engine, "handle_error")
    def explain(context: ExceptionContext) -> Exception | None:
        return refusals.explained(context, url, name)

    return engine


def connect(url: URL) -> BoundedConnection:
    """A connection that is made as the pool's are, and stays out of the pool."""
    return BoundedConnection.to(_address(url))


def _address(url: URL) -> dict[str, Any]:
    _, given = url.get_dialect()().create_connect_args(url)
    # Empty options are not sent. They keep out PGOPTIONS, whose search path could lead to another ledger.
    defaults = {"options": "", "keepalives_idle": 10, "tcp_user_timeout": 15000}
    return {"connect_timeout": CONNECT_SECONDS, **defaults, **given}
