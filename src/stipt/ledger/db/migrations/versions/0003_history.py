"""The history and its tree, and what tells one job's trouble at a destination from everyone's.

Each row from before there was a history gets an `imported` event. Like every step this spells out all that it
needs, so that it writes the same events in every later release.
"""

import json
import time
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import Any

import sqlalchemy as sa
from alembic import context, op
from pydantic_core import to_json

revision = "0003"
down_revision = "0002"

_AT_ONCE = 5000
_COLUMNS = ("app", "at", "about", "event", "job", "key", "point", "facts", "output")
_DELIVERY = (
    "app, job, key, scheduled_at, body, output, fence AS call, state, origin, destination, revision, slot, "
    "uncovered, woken_at, claimed_at, started_at, finished_at, attempts, runner, detail, exit_code, "
    "resent_at, dismissed_at"
)
_REVISION = (
    "app, job, id AS key, published_at, policy, fingerprint, evaluator, paused, starts_at, ends_at, "
    "furthest_cursor"
)
_GAP = "app, job, id AS key, starts_at, revision, ends_at, reason AS cause"
_WATCH = (
    "app, NULL AS job, id AS key, created_at, probe, answer, name, requester, expires_at, state, ended_at, "
    "late, reason AS detail"
)
# What each kind of event is about, its table, the column that orders that, and the columns to read.
_IMPORTS = (
    ("revision", "stipt_revisions", "id", _REVISION),
    ("gap", "stipt_gaps", "id", _GAP),
    ("delivery", "stipt_deliveries", "id", _DELIVERY),
    ("watch", "stipt_watches", "number", _WATCH),
)


def upgrade() -> None:
    _create_tables()
    connection = op.get_bind()
    if connection.dialect.name == "postgresql":
        _grant_as_on_deliveries(connection)
        now = int(connection.exec_driver_sql("SELECT extract(epoch FROM now()) * 1000").scalar_one())
    else:
        now = time.time_ns() // 1_000_000
    total = sum(_count(connection, table) for _, table, _, _ in _IMPORTS)
    progress: Callable[[int, int], None] = context.config.attributes["progress"]
    apps, done = set(), 0
    for about, table, order, columns in _IMPORTS:
        for rows in _imported(connection, about, table, order, columns, now):
            _insert(connection, rows)
            apps |= {row[0] for row in rows}
            progress(done := done + len(rows), total)
    for app, before in connection.exec_driver_sql("SELECT name, pruned_before FROM stipt_apps").all():
        if before is not None:
            apps.add(app)
            _insert(
                connection, [(app, now, "pruning", "pruned", "", "", now, _json({"before_at": before}), None)]
            )
    _insert(connection, [(app, now, "app", "upgraded", "", "", now, "{}", None) for app in sorted(apps)])
    op.create_index("stipt_events_about", "stipt_events", ["app", "about", "job", "point"])


def _create_tables() -> None:
    def required(kind: Any, *names: str) -> list[sa.Column[Any]]:
        return [sa.Column(name, kind, nullable=False) for name in names]

    for name, kind in (("errors", sa.Integer), ("answered_at", sa.BigInteger)):
        op.add_column("stipt_health", sa.Column(name, kind, nullable=False, server_default="0"))
    op.create_table(
        "stipt_streaks",
        sa.Column("app", sa.Text, primary_key=True),
        sa.Column("lane", sa.Text, primary_key=True),
        *required(sa.BigInteger, "first_at", "last_at"),
    )
    op.create_table(
        "stipt_events",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        *required(sa.Text, "app"),
        *required(sa.BigInteger, "at"),
        *required(sa.Text, "about", "event", "job", "key"),
        *required(sa.BigInteger, "point"),
        *required(sa.Text, "facts"),
        sa.Column("output", sa.Text),
    )
    op.create_table(
        "stipt_trees",
        sa.Column("app", sa.Text, primary_key=True),
        *required(sa.Text, "origin"),
        *required(sa.BigInteger, "horizon", "closed_until", "last_event", "size"),
        *required(sa.LargeBinary, "peaks"),
        sa.Column("sealed_at", sa.BigInteger),
    )
    op.create_table(
        "stipt_tiles",
        sa.Column("app", sa.Text, primary_key=True),
        sa.Column("number", sa.BigInteger, primary_key=True),
        sa.Column("root", sa.LargeBinary),
        *required(sa.LargeBinary, "entries"),
    )


def _grant_as_on_deliveries(connection: sa.Connection) -> None:
    """Let each role that could use the deliveries use the new tables in the same way."""
    grants = connection.exec_driver_sql(
        "SELECT privilege_type, CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END "
        "FROM pg_class, aclexplode(relacl) WHERE oid = 'stipt_deliveries'::regclass"
    )
    for privilege, role in grants.all():
        to = role.replace("%", "%%")
        tables = "stipt_streaks, stipt_events, stipt_trees, stipt_tiles"
        connection.exec_driver_sql(f"GRANT {privilege} ON {tables} TO {to}")
        if privilege == "INSERT":
            connection.exec_driver_sql(f"GRANT USAGE, UPDATE ON SEQUENCE stipt_events_id_seq TO {to}")


def _count(connection: sa.Connection, table: str) -> int:
    return int(connection.exec_driver_sql(f"SELECT count(*) FROM {table}").scalar_one())


def _imported(
    connection: sa.Connection, about: str, table: str, order: str, columns: str, now: int
) -> Iterator[list[tuple[Any, ...]]]:
    query = sa.text(
        f"SELECT {order}, {columns} FROM {table} WHERE {order} > :last ORDER BY 1 LIMIT {_AT_ONCE}"
    )
    last = -1
    while True:
        result = connection.execute(query, {"last": last})
        names, rows = list(result.keys())[5:], result.all()
        if not rows:
            return
        events = []
        for _, app, job, key, point, *values in rows:
            facts = dict(zip(names, values, strict=True))
            output = facts.get("output")
            events.append((app, now, about, "imported", job or "", str(key), point, _facts(facts), output))
        last = rows[-1][0]
        yield events


def _facts(row: dict[str, Any]) -> str:
    if "policy" in row:
        settings = row["settings"] = json.loads(row.pop("policy"))
        content = [settings.pop(name, None) for name in ("message", "title", "data")]
        if any(each is not None for each in content):
            row["content"] = json.dumps(content, ensure_ascii=False, sort_keys=True, separators=(",", ":"))
    for name in ("body", "output", "content", "probe", "answer"):
        if (text := row.pop(name, None)) is not None:
            row[f"{name}_sha256"] = sha256(text.encode()).hexdigest()
    for name in row.keys() & {"uncovered", "paused", "late"}:
        row[name] = bool(row[name])
    return _json(row)


def _json(facts: dict[str, Any]) -> str:
    return to_json({name: value for name, value in facts.items() if value is not None}).decode()


def _insert(connection: sa.Connection, rows: list[tuple[Any, ...]]) -> None:
    names = ", ".join(_COLUMNS)
    if connection.dialect.name == "postgresql":
        records = to_json([dict(zip(_COLUMNS, row, strict=True)) for row in rows]).decode()
        source = f"SELECT {names} FROM json_populate_recordset(NULL::stipt_events, %s::json)"
        connection.exec_driver_sql(f"INSERT INTO stipt_events ({names}) {source}", (records,))
    elif rows:
        marks = ", ".join("?" * len(_COLUMNS))
        connection.exec_driver_sql(f"INSERT INTO stipt_events ({names}) VALUES ({marks})", rows)
