"""Jobs that something else runs."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name in ("ping_seed", "listens_at"):
        op.add_column("stipt_apps", sa.Column(name, sa.Text))
    op.add_column("stipt_deliveries", sa.Column("rid", sa.Text))
    op.drop_index("stipt_deliveries_troubled")
    troubled = sa.text("state IN ('failed', 'expired', 'unknown', 'missed') AND dismissed_at IS NULL")
    for name, column, where in (("troubled", "job", troubled), ("rid", "rid", sa.text("rid IS NOT NULL"))):
        op.create_index(
            f"stipt_deliveries_{name}",
            "stipt_deliveries",
            ["app", column],
            sqlite_where=where,
            postgresql_where=where,
        )
