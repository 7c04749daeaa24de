"""Brings a database to the present format. Each file in `versions/` is one step, kept for good."""

import logging
import threading
import time
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, select, text
from sqlalchemy.exc import OperationalError

from stipt.errors import Conflict, StiptError
from stipt.ledger.db import engines
from stipt.ledger.db.migrations import grants
from stipt.ledger.db.migrations.older_runners import OlderRunners
from stipt.progress import progress_bar

log = logging.getLogger("stipt")

FORMAT = "0008"
VERSION_TABLE = "stipt_format"
PATIENCE_SECONDS = 60
"""How long an upgrade waits for a lock whose holder may be at work, or frozen."""

# Alembic keeps the migration under way in module state.
_ALEMBIC = threading.Lock()


def upgrade(engine: Engine, name: str) -> None:
    """Make or upgrade the ledger. When several processes start at once, one does, and the rest wait for it.

    Raises Conflict while a runner of an older Stipt is at work on it.
    """
    older, give_up_at = OlderRunners(), time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            if _is_current(engine, name) or _migrate(engine, name, older):
                return
        except OperationalError as error:
            # SQLite does not wait for its lock at all while another process is turning a new file to WAL.
            if engine.name != "sqlite" or "locked" not in str(error.orig) or time.monotonic() > give_up_at:
                raise
        if older.at_work:
            raise Conflict(
                f"the ledger {name} has to be upgraded to format {FORMAT}, "
                f"but an older Stipt is still running on it: {', '.join(older.at_work)}",
                "stop every runner and `stipt wait` of the older Stipt, and try again",
            )
        time.sleep(0.05)


def _is_current(engine: Engine, name: str) -> bool:
    with engine.connect() as connection:
        return _format(connection, name) == FORMAT


def _migrate(engine: Engine, name: str, older: OlderRunners) -> bool:
    """Bring the ledger to the present format.

    All steps or none. False if it has to wait for the lease of an older runner.
    """
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with engine.begin() as connection:
        _exclude_upgrades(connection)
        found = _format(connection, name)
        if found == FORMAT:
            return True
        if found is not None:
            if older.hold_leases(connection):
                return False
            _exclude_everyone(connection)
            if older.hold_leases(connection):
                return False
            log.warning("upgrading the ledger %s from format %s to %s", name, found, FORMAT)
        with _ALEMBIC, progress_bar("Upgrading the ledger") as progress, grants.carried_over(connection):
            config.attributes.update(connection=connection, progress=progress)
            command.upgrade(config, FORMAT)
    return True


def _exclude_upgrades(connection: Connection) -> None:
    connection.exec_driver_sql(engines.beginnings(connection.engine.url).upgrade)
    if connection.dialect.name == "postgresql":
        pid, began = connection.execute(select(*engines.TRANSACTION_NAME)).one()
        engines.note_transaction(connection, pid, began, upgrading=True)
        connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext('stipt migrations'))")


def _exclude_everyone(connection: Connection) -> None:
    """Keep every other transaction out until the migration ends.

    Every transaction reads this table first, so none can deadlock with the steps once it is locked.
    """
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{PATIENCE_SECONDS}s'")
        connection.exec_driver_sql("LOCK TABLE stipt_ledger IN ACCESS EXCLUSIVE MODE")


def _format(connection: Connection, name: str) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    if found is not None and found > FORMAT:
        raise StiptError(
            f"the ledger {name} has format {found}, from a newer Stipt; this one reads up to {FORMAT}",
            "upgrade Stipt",
        )
    return found
