"""The first format."""

import uuid

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _partial_index(name: str, table: str, columns: list[str], where: str) -> None:
    """SQLite uses it only for a query that spells the condition the same way, and that spells true as 1."""
    as_numbers = where.replace("true", "1").replace("false", "0")
    op.create_index(name, table, columns, postgresql_where=sa.text(where), sqlite_where=sa.text(as_numbers))


def upgrade() -> None:
    op.create_table(
        "stipt_alerts",
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("cause", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("job", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("raised_at", sa.BigInteger, nullable=False),
        sa.Column("standing", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("app", "cause"),
        sa.UniqueConstraint("key"),
    )
    _partial_index("stipt_alerts_standing", "stipt_alerts", ["app"], "standing IS true")
    op.create_table(
        "stipt_apps",
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("alert_to", sa.Text, nullable=False),
        sa.Column("jobs_version", sa.BigInteger, nullable=False),
        sa.Column("pruned_before", sa.BigInteger),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "stipt_bells",
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("topic", sa.Text, nullable=False),
        sa.Column("rings", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("app", "topic"),
    )
    op.create_table(
        "stipt_deliveries",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("job", sa.Text),
        sa.Column("revision", sa.BigInteger),
        sa.Column("slot", sa.Text),
        sa.Column("report", sa.Text),
        sa.Column("destination", sa.Text, nullable=False),
        sa.Column("body", sa.Text, nullable=False),
        sa.Column("uncovered", sa.Boolean, nullable=False),
        sa.Column("scheduled_at", sa.BigInteger, nullable=False),
        sa.Column("woken_at", sa.BigInteger, nullable=False),
        sa.Column("claimed_at", sa.BigInteger, nullable=False),
        sa.Column("started_at", sa.BigInteger),
        sa.Column("finished_at", sa.BigInteger),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("queued", sa.Boolean, nullable=False),
        sa.Column("due_at", sa.BigInteger, nullable=False),
        sa.Column("start_by", sa.BigInteger, nullable=False),
        sa.Column("timeout", sa.BigInteger),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
        sa.Column("runner", sa.Text),
        sa.Column("fence", sa.Integer, server_default="0", nullable=False),
        sa.Column("idempotent", sa.Boolean),
        sa.Column("attempts", sa.Integer, server_default="0", nullable=False),
        sa.Column("calls", sa.Integer, server_default="0", nullable=False),
        sa.Column("detail", sa.Text),
        sa.Column("exit_code", sa.Integer),
        sa.Column("output", sa.Text),
        sa.Column("resent_at", sa.BigInteger),
        sa.Column("dismissed_at", sa.BigInteger),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("app", "job", "slot", "destination", name="stipt_deliveries_once"),
        sa.UniqueConstraint("key"),
    )
    _partial_index(
        "stipt_deliveries_active",
        "stipt_deliveries",
        ["app", "job", "destination"],
        "state IN ('pending', 'sending') AND queued IS false",
    )
    _partial_index(
        "stipt_deliveries_expiring", "stipt_deliveries", ["app", "expires_at"], "state = 'pending'"
    )
    op.create_index("stipt_deliveries_job", "stipt_deliveries", ["app", "job", "scheduled_at"])
    _partial_index(
        "stipt_deliveries_queued",
        "stipt_deliveries",
        ["app", "job", "destination", "scheduled_at"],
        "queued IS true",
    )
    _partial_index(
        "stipt_deliveries_ready",
        "stipt_deliveries",
        ["app", "due_at", "destination"],
        "state = 'pending' AND queued IS false",
    )
    _partial_index(
        "stipt_deliveries_troubled",
        "stipt_deliveries",
        ["app", "job"],
        "state IN ('failed', 'expired', 'unknown') AND dismissed_at IS NULL",
    )
    op.create_table(
        "stipt_extensions",
        sa.Column("number", _SERIAL, nullable=False),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("watch", sa.Text, nullable=False),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("by", sa.Text, nullable=False),
        sa.Column("old", sa.BigInteger, nullable=False),
        sa.Column("new", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("stipt_extensions_watch", "stipt_extensions", ["watch"])
    op.create_table(
        "stipt_gaps",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("revision", sa.BigInteger, nullable=False),
        sa.Column("starts_at", sa.BigInteger, nullable=False),
        sa.Column("ends_at", sa.BigInteger, nullable=False),
        sa.Column("reason", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("stipt_gaps_job", "stipt_gaps", ["app", "job", "ends_at"])
    op.create_table(
        "stipt_health",
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Column("trials", sa.Integer, nullable=False),
        sa.Column("cooling_since", sa.BigInteger, nullable=False),
        sa.Column("repeats", sa.Integer, nullable=False),
        sa.Column("repeats_since", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("app", "kind", "name"),
    )
    op.create_table(
        "stipt_jobs",
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("source", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("app", "name"),
    )
    op.create_table(
        "stipt_ledger",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("retired", sa.Text),
        sa.Column("predecessor", sa.Text),
        sa.Column("successor", sa.Text),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "stipt_measurements",
        sa.Column("number", _SERIAL, nullable=False),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("watch", sa.Text),
        sa.Column("at", sa.BigInteger, nullable=False),
        sa.Column("took", sa.BigInteger, nullable=False),
        sa.Column("finished", sa.Boolean, nullable=False),
        sa.Column("size", sa.Double),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("watch"),
    )
    op.create_index("stipt_measurements_kind", "stipt_measurements", ["app", "kind", "number"])
    op.create_table(
        "stipt_reports",
        sa.Column("number", _SERIAL, nullable=False),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("original", sa.Text, nullable=False),
        sa.Column("inbox", sa.Text, nullable=False),
        sa.Column("watch", sa.Text, nullable=False),
        sa.Column("event", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("made_at", sa.BigInteger, nullable=False),
        sa.Column("read_at", sa.BigInteger),
        sa.Column("read_by", sa.BigInteger),
        sa.Column("alerted", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
    )
    _partial_index(
        "stipt_reports_awaiting", "stipt_reports", ["app", "alerted", "read_by"], "read_by IS NOT NULL"
    )
    _partial_index("stipt_reports_unread", "stipt_reports", ["app", "inbox", "number"], "read_at IS NULL")
    op.create_index("stipt_reports_watch", "stipt_reports", ["watch"])
    op.create_table(
        "stipt_revisions",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("job", sa.Text, nullable=False),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("policy", sa.Text, nullable=False),
        sa.Column("evaluator", sa.Integer, nullable=False),
        sa.Column("paused", sa.Boolean, nullable=False),
        sa.Column("published_at", sa.BigInteger, nullable=False),
        sa.Column("starts_at", sa.BigInteger, nullable=False),
        sa.Column("ends_at", sa.BigInteger),
        sa.Column("cursor", sa.BigInteger, nullable=False),
        sa.Column("furthest_cursor", sa.BigInteger),
        sa.Column("runway_source", sa.Text),
        sa.Column("runway_ends_at", sa.BigInteger),
        sa.Column("version", sa.BigInteger, nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    _partial_index("stipt_revisions_current", "stipt_revisions", ["app", "job"], "ends_at IS NULL")
    op.create_index("stipt_revisions_job", "stipt_revisions", ["app", "job", "id"])
    op.create_index("stipt_revisions_version", "stipt_revisions", ["app", "version"])
    op.create_table(
        "stipt_runners",
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("user", sa.Text, nullable=False),
        sa.Column("pid", sa.Integer, nullable=False),
        sa.Column("pid_space", sa.Text, nullable=False),
        sa.Column("runs_commands", sa.Boolean, nullable=False),
        sa.Column("script", sa.Text, nullable=False),
        sa.Column("started_at", sa.BigInteger, nullable=False),
        sa.Column("seen_at", sa.BigInteger, nullable=False),
        sa.Column("alive_until", sa.BigInteger, nullable=False),
        sa.Column("fault", sa.Text),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "stipt_snapshot_parts",
        sa.Column("digest", sa.Text, nullable=False),
        sa.Column("content", sa.Text, nullable=False),
        sa.PrimaryKeyConstraint("digest"),
    )
    op.create_table(
        "stipt_watches",
        sa.Column("number", _SERIAL, nullable=False),
        sa.Column("app", sa.Text, nullable=False),
        sa.Column("key", sa.Text),
        sa.Column("runner", sa.Text),
        sa.Column("stale", sa.Boolean, nullable=False),
        sa.Column("id", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("requester", sa.Text, nullable=False),
        sa.Column("reply_to", sa.Text, nullable=False),
        sa.Column("probe", sa.Text, nullable=False),
        sa.Column("place", sa.Text),
        sa.Column("commands", sa.Boolean, nullable=False),
        sa.Column("every", sa.BigInteger),
        sa.Column("look_timeout", sa.BigInteger, nullable=False),
        sa.Column("has_check", sa.Boolean, nullable=False),
        sa.Column("budget", sa.Integer, nullable=False),
        sa.Column("linger", sa.BigInteger, nullable=False),
        sa.Column("unread_after", sa.BigInteger, nullable=False),
        sa.Column("kind", sa.Text),
        sa.Column("size", sa.Double),
        sa.Column("created_at", sa.BigInteger, nullable=False),
        sa.Column("expires_at", sa.BigInteger, nullable=False),
        sa.Column("deadline_basis", sa.Text, nullable=False),
        sa.Column("deadline_reason", sa.Text, nullable=False),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("open", sa.Boolean, nullable=False),
        sa.Column("ended_at", sa.BigInteger),
        sa.Column("late", sa.Boolean, nullable=False),
        sa.Column("reason", sa.Text),
        sa.Column("answer", sa.Text),
        sa.Column("looks", sa.BigInteger, nullable=False),
        sa.Column("looked_at", sa.BigInteger),
        sa.Column("seen_at", sa.BigInteger),
        sa.Column("observation", sa.Text),
        sa.Column("detail", sa.Text),
        sa.Column("mark", sa.Text),
        sa.Column("mark_since", sa.BigInteger),
        sa.Column("errors", sa.BigInteger, nullable=False),
        sa.Column("error", sa.Text),
        sa.Column("resume_at", sa.BigInteger, nullable=False),
        sa.Column("budget_used", sa.Integer, nullable=False),
        sa.Column("checked_at", sa.BigInteger),
        sa.Column("checked_mark", sa.Text),
        sa.Column("progress", sa.Double),
        sa.Column("first_progress", sa.Double),
        sa.Column("first_progress_at", sa.BigInteger),
        sa.Column("told_degraded", sa.Boolean, nullable=False),
        sa.Column("told_at_risk", sa.Boolean, nullable=False),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("app", "requester", "key", name="stipt_watches_key"),
        sa.UniqueConstraint("id"),
    )
    _partial_index("stipt_watches_expiring", "stipt_watches", ["app", "expires_at"], "ended_at IS NULL")
    _partial_index(
        "stipt_watches_held", "stipt_watches", ["app", "runner", "place", "commands"], "open IS true"
    )
    op.create_index("stipt_watches_requester", "stipt_watches", ["app", "requester", "number"])
    _partial_index("stipt_watches_stale", "stipt_watches", ["app", "runner"], "stale IS true")
    _partial_index("stipt_watches_waiting", "stipt_watches", ["app", "requester"], "ended_at IS NULL")
    op.bulk_insert(sa.table("stipt_ledger", sa.column("id")), [{"id": uuid.uuid4().hex}])
