"""On one durable PostgreSQL, beside DBOS and Procrastinate. Name parts to run only those."""

import asyncio
import sys
import time
from collections import Counter
from contextlib import ExitStack
from random import Random

import psutil
from sqlalchemy import event

from benchmarks.firing import JOBS, burst, loaded, ticking
from benchmarks.harness import calls, contender, load, scratch, started
from benchmarks.report import heading, row
from benchmarks.watches import add_file_watches
from stipt import App, Schedule
from stipt.app.base import context_of
from tests.support.receiver import Receiver
from tests.support.servers import Postgres, eventually

PEERS = {"dbos": "DBOS", "procrastinate": "Procrastinate"}


def punctuality(server: Postgres) -> None:
    (p50, p99), *peers = (ticking(name, server.new_database(), 40) for name in ("stipt", *PEERS))
    theirs = "; ".join(
        f"{name} {p[0]:.0f} ms, {p[1]:.0f} ms" for name, p in zip(PEERS.values(), peers, strict=True)
    )
    row("lateness, once a second", f"median {p50:.0f} ms, p99 {p99:.0f} ms", theirs, "p99 25 ms", p99 < 25)


def bursts(server: Postgres) -> None:
    leads = {"stipt": 22, "dbos": 75, "procrastinate": 10}
    ours, *peers = (burst(name, server.new_database(), lead) for name, lead in leads.items())
    theirs = "; ".join(f"{name} {took:.0f} s" for name, took in zip(PEERS.values(), peers, strict=True))
    row(
        "10,000 at one instant: the last starts",
        f"{ours:.1f} s ({min(peers) / ours:.1f}×)",
        theirs,
        "10×",
        min(peers) >= 10 * ours,
    )


def killed(name: str, database: str) -> str:
    random = Random(1)
    with scratch() as folder:
        for last in [False] * 10 + [True]:
            before = len(calls(folder))
            with contender(folder, name, database, "slow"):
                eventually(lambda before=before: len(calls(folder)) > before)
                time.sleep(4 if last else random.uniform(0.5, 2))
            time.sleep(2)
        seconds = Counter(calls(folder)[:, 0].astype(int).tolist())
    planned = max(seconds) - min(seconds) + 1
    return f"{planned - len(seconds)} lost and {seconds.total() - len(seconds)} repeated of {planned}"


def kills(server: Postgres) -> None:
    ours = killed("stipt", server.new_database())
    peers = [f"{title} {killed(name, server.new_database())}" for name, title in PEERS.items()]
    peers.append(f"APScheduler {killed('apscheduler', server.new_database())}")
    row(
        "ten kills of a job that takes 300 ms, each for 2 s",
        ours,
        "; ".join(peers),
        "none repeated",
        " 0 repeated" in ours,
    )


def throughput(server: Postgres, runners: int) -> float:
    with scratch() as folder, Receiver() as receiver, ExitStack() as stack:
        receiver.answer = lambda _: time.sleep(0.1) or 200
        config = f'database = "{server.new_database()}"\nconcurrency = 4\n'
        config += f'[destinations.hook]\nwebhook = "{receiver.url}"'
        (folder / "stipt.toml").write_text(config)
        app = stack.enter_context(App.from_file(folder / "stipt.toml"))
        app.put_job("j", Schedule.cron("0 * * * *", tz="UTC"), to=["hook"], overlap="allow")
        for _ in range(runners):
            stack.enter_context(started(folder, "stipt", "run"))
        eventually(lambda: len(app.status().runners) == runners)
        app.backfill("j", "2020-01-01", "2020-06-01")
        time.sleep(3)
        before = len(receiver.requests)
        time.sleep(8)
        return (len(receiver.requests) - before) / 8


def scaling(server: Postgres) -> None:
    one, two, four = (throughput(server, runners) for runners in (1, 2, 4))
    ours = f"{one:.0f}, {two:.0f} and {four:.0f} a second ({four / one:.1f}×)"
    row("1, 2 and 4 runners of concurrency 4, to a 100 ms receiver", ours, "", "3×", four >= 3 * one)


def watching(server: Postgres, count: int) -> tuple[float, float]:
    """Seconds until every watch has had its first look, and the runner's megabytes."""
    database = server.new_database()
    with scratch() as folder, App("stipt", database=database) as app:
        add_file_watches(app, folder, count, expires_in="2h", every="1h")

        def all_looked() -> bool:
            time.sleep(0.5)
            with context_of(app).ledger.read() as tx:
                return not tx.connection.exec_driver_sql(
                    "select 1 from stipt_watches where looks = 0 limit 1"
                ).first()

        began = time.time()
        with started(folder, "stipt", "run", "--database", database) as runner:
            eventually(all_looked, 900)
            return time.time() - began, load(runner, 0.1)[1]


def sizes(server: Postgres) -> None:
    for what, measure in (
        ("jobs: ready", lambda count: loaded(server.new_database(), count)[::2]),
        ("watches: all looked at", lambda count: watching(server, count)),
    ):
        (small, little), (large, much) = measure(10_000), measure(100_000)
        ours = f"{small:.0f} s, {little:.0f} MB → {large:.0f} s, {much:.0f} MB"
        row(f"10,000 → 100,000 {what}", ours, "", "at most 10×", large <= 10 * small and much <= 10 * little)


def statements(server: Postgres) -> None:
    """Counted in one runner over 20 seconds, less what it does when idle."""

    async def count(prepare) -> float:
        with scratch() as folder, App("a", database=server.new_database()) as app:
            app.destination("work")(lambda _: None)
            prepare(app, folder)
            async with app.running():
                await asyncio.sleep(5)
                seen = []
                event.listen(
                    context_of(app).ledger.engine, "before_cursor_execute", lambda *_: seen.append(1)
                )
                await asyncio.sleep(20)
                return len(seen) / 20

    def ticks(jobs: int):
        schedule = Schedule.cron("* * * * * *", tz="UTC")
        return lambda app, _: [app.put_job(f"j{n}", schedule, to=["work"]) for n in range(jobs)]

    async def all_four():
        watches = lambda app, folder: add_file_watches(app, folder, 1000, expires_in="1h")  # noqa: E731
        return await asyncio.gather(*map(count, (ticks(0), ticks(1), ticks(100), watches)))

    idle, one, hundred, looking = asyncio.run(all_four())
    ours = f"{one - idle:.0f} a firing alone, {(hundred - idle) / 100:.2f} among 100; "
    ours += f"{(looking - idle) / 100:.3f} a look"
    row("statements", f"{ours}; {idle:.0f} a second when idle")


def cost(server: Postgres) -> None:
    """The processor time of the server's own processes."""

    def used() -> float:
        main = psutil.Process(server.pid)
        return sum(main.cpu_times()[:4]) + sum(sum(each.cpu_times()[:2]) for each in main.children())

    with scratch() as folder, contender(folder, "stipt", server.new_database(), "tick"):
        time.sleep(10)
        before = used()
        time.sleep(30)
        alone = (used() - before) / 30
    at = int(time.time()) + 22
    with scratch() as folder, contender(folder, "stipt", server.new_database(), "burst", JOBS, at):
        time.sleep(at - 1 - time.time())
        before = used()
        time.sleep(15)
        crowded = (used() - before) / len(calls(folder))
    row(
        "PostgreSQL's processor time",
        f"{alone * 1000:.1f} ms a firing alone, {crowded * 1000:.2f} ms in a burst",
    )


# `cost` comes first, while the server has no other part's tables to vacuum.
PARTS = {part.__name__: part for part in (cost, punctuality, bursts, kills, scaling, sizes, statements)}

if __name__ == "__main__":
    heading("On PostgreSQL")
    with Postgres(durable=True) as postgres:
        for part in sys.argv[1:] or PARTS:
            PARTS[part](postgres)
