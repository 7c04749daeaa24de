"""Brings a database to the present format. Each file in `versions/` is one step, kept for good."""

import threading
from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from stipt.errors import StiptError

FORMAT = "0002"
VERSION_TABLE = "stipt_format"

# Alembic keeps the migration under way in module state.
_ALEMBIC = threading.Lock()
_LOCK = {
    "sqlite": "BEGIN IMMEDIATE",
    "postgresql": "SELECT pg_advisory_xact_lock(hashtext('stipt migrations'))",
}


def upgrade(engine: Engine, name: str) -> None:
    """Safe when several processes start at once: one migrates, and the rest wait for it."""
    with engine.connect() as connection:
        found = _format(connection)
    if found == FORMAT:
        return
    if found is not None and found > FORMAT:
        raise StiptError(
            f"the ledger {name} has format {found}, from a newer Stipt; this one reads up to {FORMAT}",
            "upgrade Stipt",
        )
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    with _ALEMBIC, engine.begin() as connection:
        connection.exec_driver_sql(_LOCK[engine.name])
        config.attributes["connection"] = connection
        command.upgrade(config, FORMAT)


def _format(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return found
