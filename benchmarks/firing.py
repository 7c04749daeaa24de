"""Firing on SQLite, beside APScheduler."""

import time

from benchmarks.audit import fill
from benchmarks.harness import calls, contender, lateness, load, scratch
from benchmarks.report import heading, row
from tests.support.servers import eventually

SQLITE = "sqlite:///bench.db"
JOBS = 10_000


def ticking(name: str, database: str, seconds: int = 60) -> tuple[float, float]:
    with scratch() as folder, contender(folder, name, database, "tick"):
        eventually(lambda: len(calls(folder)))
        time.sleep(seconds)
        return lateness(folder)


def burst(name: str, database: str, lead: int) -> float:
    """Seconds until the last has started. `lead` is the time that it gets to load the jobs."""
    at = int(time.time()) + lead
    with scratch() as folder, contender(folder, name, database, "burst", JOBS, at):
        assert time.time() < at, f"{name} was not ready in time"
        time.sleep(at - time.time())
        while len(calls(folder)) < JOBS:
            assert time.time() < at + 600, f"{name} dropped some"
            time.sleep(2)
        return calls(folder)[:, 1].max() - at


def loaded(database: str, jobs: int) -> tuple[float, float, float]:
    """Seconds until it is ready on a new ledger, its share of a core when idle, and its megabytes."""
    began = time.time()
    with scratch() as folder, contender(folder, "stipt", database, "idle", jobs) as running:
        took = time.time() - began
        while load(running, 2)[0] > 0.1:
            pass
        return took, *load(running, 15)


def restart(deliveries: int) -> float:
    with scratch() as folder:
        fill(folder / "bench.db", deliveries)
        times = []
        for _ in range(5):
            began = time.time()
            with contender(folder, "stipt", SQLITE, "tick"):
                times.append(time.time() - began)
        return min(times)


def main() -> None:
    heading("Firing on SQLite")
    (p50, p99), (peer50, peer99) = ticking("stipt", SQLITE), ticking("apscheduler", SQLITE)
    ours, peer = f"median {p50:.1f} ms, p99 {p99:.1f} ms", f"APScheduler {peer50:.1f} ms, {peer99:.1f} ms"
    row("lateness, once a second", ours, peer, "no worse; p99 10 ms", p50 <= peer50 and p99 < 10)
    took, theirs = burst("stipt", SQLITE, 20), burst("apscheduler", SQLITE, 45)
    row(
        "10,000 jobs at one instant: the last starts",
        f"{took:.2f} s ({theirs / took:.1f}×)",
        f"APScheduler {theirs:.1f} s",
        "3×",
        theirs >= 3 * took,
    )
    took, cpu, megabytes = loaded(SQLITE, JOBS)
    ours = f"ready in {took:.1f} s, {megabytes:.0f} MB, {cpu:.1%} CPU"
    row("10,000 jobs loaded", ours, "", "3 s, 200 MB, 1%", took < 3 and megabytes < 200 and cpu < 0.01)
    empty, full = restart(1), restart(1_000_000)
    row(
        "restart with a million deliveries",
        f"{full:.2f} s; empty {empty:.2f} s",
        "",
        "within 20%",
        full < 1.2 * empty,
    )


if __name__ == "__main__":
    main()
