"""Jobs that wait: gates, `finish_by` and `retry`."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    for name in ("gate", "at_risk", "retry"):
        op.add_column("stipt_deliveries", sa.Column(name, sa.Text))
    for name in ("opened_at", "finish_by", "judge_at"):
        op.add_column("stipt_deliveries", sa.Column(name, sa.BigInteger))
    op.add_column("stipt_deliveries", sa.Column("retrying", sa.Boolean))
    op.add_column(
        "stipt_deliveries", sa.Column("attempts_before", sa.Integer, nullable=False, server_default="0")
    )
    for table, name in (("stipt_revisions", "chained"), ("stipt_watches", "news")):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "stipt_gates",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False, unique=True),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("point", sa.BigInteger, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("since", sa.BigInteger, nullable=False),
        sa.Column("until", sa.BigInteger, nullable=False),
        sa.Column("by_hand", sa.Boolean, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("watch", sa.Text),
        sa.Column("mended", sa.Boolean, nullable=False),
        sa.Column("story", sa.Text),
        sa.Column("cause", sa.Text),
        sa.Column("renewed", sa.Boolean, nullable=False),
        sa.Column("due_at", sa.BigInteger),
    )
    op.create_table(
        "stipt_awaited",
        sa.Column("gate", sa.Text, primary_key=True),
        sa.Column("job", sa.Text, primary_key=True),
        sa.Column("point", sa.BigInteger, primary_key=True),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("news", sa.Boolean, nullable=False),
    )
    op.create_index("stipt_awaited_job", "stipt_awaited", ["app", "job", "point"])

    def given(name: str) -> sa.ColumnElement[bool]:
        return sa.column(name).is_not(None)

    def flag(name: str) -> sa.ColumnElement[bool]:
        return sa.column(name, sa.Boolean).is_(True)

    is_open = sa.text("state IN ('waiting', 'pending', 'sending')")
    for table, name, columns, where in (
        ("stipt_deliveries", "to_judge", ["judge_at"], given("judge_at")),
        ("stipt_deliveries", "to_finish", [], given("finish_by") & is_open),
        ("stipt_revisions", "chained", [], sa.column("ends_at").is_(None) & flag("chained")),
        ("stipt_watches", "news", [], flag("news")),
        ("stipt_gates", "due", ["due_at"], given("due_at")),
        ("stipt_gates", "shut", ["until"], sa.column("state") == sa.literal_column("'shut'")),
        ("stipt_awaited", "news", [], flag("news")),
    ):
        op.create_index(
            f"{table}_{name}", table, ["app", *columns], sqlite_where=where, postgresql_where=where
        )
