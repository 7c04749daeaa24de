"""How each database is opened."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from stipt.errors import LedgerUnavailable, StiptError, needs_extra

LOCK_PATIENCE_SECONDS = 5

# A frozen runner must not keep its row locks, so the server ends a transaction that it leaves idle.
_SESSION = f"-c idle_in_transaction_session_timeout=5s -c lock_timeout={2 * LOCK_PATIENCE_SECONDS}s"
# A plan that was prepared while a table was small must still use its index once a burst has filled it.
_PLANNER = "-c enable_seqscan=off -c jit=off"


def parse_url(text: str) -> URL:
    hint = "use sqlite:///stipt.db or postgresql://user@host/database"
    try:
        url = make_url(text.replace("postgres://", "postgresql://", 1))
    except (ArgumentError, ValueError):
        raise StiptError("the database is not a URL", hint) from None
    match url.get_backend_name():
        case "postgresql":
            return url.set(drivername="postgresql")
        case "sqlite" if url.database in (None, "", ":memory:"):
            raise StiptError("a ledger cannot live in memory: it has to outlast its runner", hint)
        case "sqlite":
            return URL.create("sqlite", database=str(Path(str(url.database)).absolute()))
        case other:
            raise StiptError(f"a ledger cannot be kept in {other}", hint)


def without_secrets(url: URL) -> str:
    return url.set(query={}).render_as_string(hide_password=True)


def make_engine(url: URL) -> Engine:
    return _sqlite(url) if url.drivername == "sqlite" else _postgresql(url)


def _sqlite(url: URL) -> Engine:
    path = Path(str(url.database))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    except OSError as error:
        raise LedgerUnavailable(f"cannot make the ledger {path}: {error.strerror}") from error
    # With no isolation level the driver begins nothing, which leaves BEGIN IMMEDIATE to us.
    engine = create_engine(
        url, connect_args={"isolation_level": None, "timeout": LOCK_PATIENCE_SECONDS}, max_overflow=-1
    )

    @event.listens_for(engine, "connect")
    def make_durable(connection: sqlite3.Connection, _record: object) -> None:
        connection.execute("PRAGMA journal_mode=WAL")
        connection.execute("PRAGMA synchronous=FULL")

    return engine


def _postgresql(url: URL) -> Engine:
    defaults = {"connect_timeout": "5", "keepalives_idle": "10", "tcp_user_timeout": "15000"}
    options = f"{_SESSION} {_PLANNER} {url.query.get('options', '')}"
    with needs_extra("postgres"):
        return create_engine(url.set(query={**defaults, **url.query, "options": options}), pool_use_lifo=True)
