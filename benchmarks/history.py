"""Sealing, checking and importing a history of a million events, on both databases."""

import time
from pathlib import Path

from alembic import command
from alembic.config import Config

from benchmarks.audit import fill, timed
from benchmarks.harness import scratch
from benchmarks.report import heading, row
from stipt import App
from stipt.app.base import context_of
from stipt.ledger.db import engines, migrations
from stipt.ledger.history.writing import Happened, append
from stipt.rules.history.events import About
from tests.support.history import KEY, VERIFIER
from tests.support.servers import Postgres

MILLION = 1_000_000
A_DAY = 3 * 1440
"""The events of a job that fires every minute."""

_OLD_ROWS = """
    WITH RECURSIVE minute(n) AS (
        SELECT CAST({first} AS BIGINT) UNION ALL SELECT n + 1 FROM minute WHERE n < {last}
    )
    INSERT INTO stipt_deliveries (
        app, key, origin, job, revision, slot, destination, body, uncovered, scheduled_at, woken_at,
        claimed_at, started_at, finished_at, state, queued, due_at, start_by, expires_at, runner, fence,
        attempts, calls, detail, exit_code, output
    )
    SELECT 'bench', 'f_' || n, 'plan', 'minutely', 1, '' || n, 'work', '{body}', false, at, at,
        at, at + 2, at + 9, 'delivered', false, at, at, at, 'host:1:abc', 1,
        1, 1, 'exit code 0', 0, 'done'
    FROM (SELECT n, 1700000000000 + n * 60000 AS at FROM minute) AS minutes
"""


def sealing_a_day(database: str) -> tuple[float, float, str]:
    """Seconds for the first seal, and at best for that of one more day. Also the last seal."""
    with App("bench", database=database, seal={"signing_key": KEY.text}) as app:
        times = []
        for _ in range(6):
            began = time.perf_counter()
            text = app.seal().text
            times.append(time.perf_counter() - began)
            with context_of(app).ledger.write() as tx:
                facts = {"destination": "work", "detail": "x" * 150}
                append(tx, About.APP, [Happened("tested", None, "", tx.now, facts)] * A_DAY)
        return times[0], min(times[1:]), text


def sealing_and_checking(name: str, small: str, large: str, folder: Path) -> None:
    fill(small, 333)
    fill(large, MILLION // 3)
    (_, little, _), (first, much, seal) = sealing_a_day(small), sealing_a_day(large)
    ours = f"{much * 1000:.0f} ms after a million events, {little * 1000:.0f} ms after a thousand"
    row(f"{name}: sealing a day", ours, "", "the same", much < 1.3 * little)
    row(f"{name}: the first seal of a million", f"{first:.1f} s")
    (kept := folder / "seal.txt").write_text(seal, encoding="utf-8")
    printed, took, megabytes = timed("audit", "--database", large, "--seal", kept, "--verifier-key", VERIFIER)
    assert "333,333 delivered" in printed and "tampered" not in printed
    ours = f"{took:.1f} s, {megabytes:.0f} MB"
    row(f"{name}: checking them against a seal", ours, "", "20 s, 200 MB", took < 20 and megabytes < 200)


def importing(name: str, database: str) -> None:
    engine, config = engines.make_engine(engines.parse_url(database)), Config()
    config.set_main_option("script_location", str(Path(migrations.__file__).parent))
    with engine.begin() as connection:
        connection.exec_driver_sql(engines.beginnings(engine.url).upgrade)
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        connection.exec_driver_sql("INSERT INTO stipt_apps VALUES ('bench', '[]', 0, NULL)")
        for done in range(0, MILLION, 50_000):
            connection.exec_driver_sql(_OLD_ROWS.format(first=done + 1, last=done + 50_000, body="x" * 220))
    engine.dispose()
    printed, took, megabytes = timed("history", "f_1", "--database", database)
    assert "imported" in printed
    row(f"{name}: upgrading a million old rows", f"{took:.0f} s, {megabytes:.0f} MB", "", "2 min", took < 120)


def main() -> None:
    heading("History and seals")
    with scratch() as folder, Postgres(durable=True) as server:
        files = (f"sqlite:///{folder}/{n}.db" for n in range(3))
        for name, new in (("SQLite", files.__next__), ("PostgreSQL", server.new_database)):
            sealing_and_checking(name, new(), new(), folder)
            importing(name, new())


if __name__ == "__main__":
    main()
