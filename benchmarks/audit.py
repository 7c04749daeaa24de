"""Auditing a year of a job that fires every minute."""

import os
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.cron import fastest
from benchmarks.harness import scratch
from benchmarks.report import heading, row
from stipt import App, Schedule
from stipt.app.base import context_of
from stipt.ledger.db.schema.firing import deliveries
from stipt.ledger.jobs import revisions
from stipt.rules.jobs.claim import firing_key
from stipt.timeline.durations import MINUTE
from stipt.timeline.instants import to_datetime

YEAR = 525_600
_BODY = '{"type": "firing", "text": "%s"}' % ("x" * 180)


def fill(database: Path, minutes: int) -> None:
    """The ledger that a runner would have left, written in bulk."""
    end = int(time.time()) // 60 * MINUTE
    start = end - minutes * MINUTE
    with App("bench", database=database) as app:
        bounds = {"starts_at": to_datetime(start), "ends_at": to_datetime(end)}
        app.put_job("minutely", Schedule.cron("* * * * *", tz="UTC"), to=["work"], **bounds)
        with context_of(app).ledger.write() as tx:
            revision = revisions.current(tx, "minutely").id
            same = {
                "app": "bench",
                "origin": "plan",
                "job": "minutely",
                "revision": revision,
                "destination": "work",
            }
            same |= {"body": _BODY, "uncovered": False, "queued": False, "state": "delivered", "attempts": 1}
            times = [column.name for column in deliveries.c if column.name.endswith(("_at", "_by"))][:-2]
            for first in range(start, end, 10_000 * MINUTE):
                rows = [
                    same
                    | dict.fromkeys(times, at)
                    | {"slot": str(at), "key": firing_key("bench", "minutely", str(at), None, "work", None)}
                    for at in range(first, min(first + 10_000 * MINUTE, end), MINUTE)
                ]
                tx.execute_many(deliveries.insert(), rows)
            revisions.move_cursors(tx, [revision], end)


def one_day(database: Path) -> float:
    with App("bench", database=database) as app:
        start = datetime.now(UTC) - timedelta(days=2)
        return fastest(lambda _: app.audit(start=start, end=start + timedelta(days=1), limit=0), 5)


def main() -> None:
    heading("Audit")
    with scratch() as folder:
        fill(folder / "small.db", 3 * 1440)
        fill(folder / "year.db", YEAR)
        began = time.perf_counter()
        command = [sys.executable, "-m", "stipt", "audit", "--database", "year.db"]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as auditing:
            assert "525,600 delivered" in auditing.stdout.read()
            took, megabytes = time.perf_counter() - began, os.wait4(auditing.pid, 0)[2].ru_maxrss / 1000
        row(
            "`stipt audit` of 525,600 points",
            f"{took:.1f} s, {megabytes:.0f} MB",
            "",
            "5 s, 300 MB",
            took < 5 and megabytes < 300,
        )
        small, large = one_day(folder / "small.db"), one_day(folder / "year.db")
        row(
            "one day of that year",
            f"{large * 1000:.0f} ms; of three days, {small * 1000:.0f} ms",
            "",
            "the same",
            large < 1.3 * small,
        )


if __name__ == "__main__":
    main()
