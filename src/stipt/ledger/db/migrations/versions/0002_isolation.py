"""What keeps neighbours apart: whose a measurement is, the pace after an outage, and why a job left."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    for name in ("recovered_at", "step_since"):
        op.add_column("stipt_health", sa.Column(name, sa.BigInteger, nullable=False, server_default="0"))
    for name in ("pace", "step_calls", "step_answers"):
        op.add_column("stipt_health", sa.Column(name, sa.Integer, nullable=False, server_default="0"))
    op.add_column("stipt_deliveries", sa.Column("called_at", sa.BigInteger))
    op.add_column("stipt_jobs", sa.Column("dropped_at", sa.BigInteger))
    op.add_column("stipt_watches", sa.Column("remote", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("stipt_measurements", sa.Column("requester", sa.Text))
    op.create_index(
        "stipt_measurements_requester", "stipt_measurements", ["app", "kind", "requester", "number"]
    )
    # Format 0001 let a delivery of which no call had been taken start until its deadline.
    op.execute("UPDATE stipt_deliveries SET expires_at = start_by WHERE state = 'pending' AND attempts = 0")
