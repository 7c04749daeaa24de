"""Alembic's entry point. The connection, already locked, comes from `upgrade`."""

from alembic import context

from stipt.ledger.db.migrations import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
