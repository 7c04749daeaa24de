"""The first format."""

import uuid

from alembic import op

from stipt.ledger.schema import metadata

revision = "0001"
down_revision = None


def upgrade() -> None:
    metadata.create_all(op.get_bind())
    op.bulk_insert(metadata.tables["stipt_ledger"], [{"id": uuid.uuid4().hex}])
