"""Jobs that wait, on both databases: the step from one to the next, a crowd of chains, and waiting itself."""

import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from benchmarks.harness import load, scratch, started
from benchmarks.report import heading, row
from benchmarks.watches import RUN, add_file_watches
from stipt import App, Firing, Schedule
from tests.support.servers import Postgres, eventually

CHAINS, STEPS, WAITING = 1000, 5, 10_000


def serve(database: str, *destinations: str) -> None:
    """A runner with these destinations, which note the job and the time. For `a` that is its end."""
    calls, app = (
        os.open("calls", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600),
        App("stipt", database=database),
    )

    def work(firing: Firing) -> None:
        if firing.job == "a":
            time.sleep(0.3)
        os.write(calls, f"{firing.job} {firing.scheduled_at.timestamp()} {time.time()}\n".encode())

    for name in destinations:
        app.destination(name)(work)
    app.run()


def calls(folder: Path) -> list[tuple[str, float, float]]:
    lines = (folder / "calls").read_text().splitlines() if (folder / "calls").exists() else []
    return [(job, float(point), float(began)) for job, point, began in map(str.split, lines)]


def step(database: str, apart: bool) -> float:
    """The median milliseconds from the end of a step to the start of the next."""
    with scratch() as folder, App("stipt", database=database) as app:
        app.put_job("a", Schedule.cron("* * * * * *", tz="UTC"), to=["one"])
        app.put_job("b", after=["a"], to=["other" if apart else "one"])
        with started(folder, "benchmarks.chains", database, "one"):
            if apart:
                with started(folder, "benchmarks.chains", database, "other"):
                    time.sleep(35)
            else:
                time.sleep(35)
        began = defaultdict(dict)
        for job, point, at in calls(folder):
            began[point][job] = at
        return 1000 * median([each["b"] - each["a"] for each in began.values() if len(each) == 2][5:])


def crowd(database: str) -> float:
    """Seconds until the last step of the last chain has started."""
    with scratch() as folder:
        due = int(time.time()) + 25
        cron = f"{datetime.fromtimestamp(due, UTC):%-S %-M %-H} * * *"
        config = ['[destinations.one]\nfile = "unused"']
        for chain in range(CHAINS):
            config.append(f'[jobs.c{chain}-0]\ncron = "{cron}"\ntz = "UTC"\nto = ["one"]')
            config += [
                f'[jobs.c{chain}-{n}]\nafter = ["c{chain}-{n - 1}"]\nto = ["one"]' for n in range(1, STEPS)
            ]
        (folder / "stipt.toml").write_text("\n".join(config))
        with App.from_file(folder / "stipt.toml", database=database) as app:
            app.run(once=True)
        with started(folder, "benchmarks.chains", database, "one"):
            assert time.time() < due - 5, "it was not ready in time"
            time.sleep(due - time.time())
            while len(calls(folder)) < CHAINS * STEPS:
                assert time.time() < due + 300, (folder / "log").read_text()[-2000:]
                time.sleep(1)
        return max(began for *_, began in calls(folder)) - due


def waiting(gated: bool) -> tuple[float, float]:
    """The share of a core and the megabytes, for files that are waited for by jobs or by plain watches.

    Both runners have the same jobs, so that only the waiting differs.
    """
    with scratch() as folder, App("stipt", database=folder / "stipt.db") as app:
        cron = f"{datetime.fromtimestamp(time.time() + 20, UTC):%-S %-M %-H} * * *"
        gate = 'wait_for = {{ file = "file-{}" }}' if gated else ""
        jobs = (
            f'[jobs.j{n}]\ncron = "{cron}"\ntz = "UTC"\nto = ["one"]\n{gate.format(n)}\n'
            for n in range(WAITING)
        )
        (folder / "stipt.toml").write_text('[destinations.one]\nfile = "/dev/null"\n' + "".join(jobs))
        if not gated:
            add_file_watches(app, folder, WAITING, expires_in="1h")
        with started(folder, *RUN) as runner:
            time.sleep(60)
            eventually(lambda: len(app.watches()) == WAITING)
            return load(runner, 30)


def on(name: str, new: Callable[[], str]) -> None:
    together, apart = step(new(), False), step(new(), True)
    ours = f"{together:.0f} ms on one runner, {apart:.0f} ms across two"
    row(f"{name}: from one step to the next", ours, "", "25 ms; 250 ms", together < 25 and apart < 250)
    took = crowd(new())
    row(f"{name}: {CHAINS:,} chains of {STEPS} steps", f"{took:.1f} s", "", "15 s", took < 15)


def main() -> None:
    heading("Jobs that wait")
    with scratch() as folder, Postgres(durable=True) as server:
        on("SQLite", (f"sqlite:///{folder}/{n}.db" for n in range(3)).__next__)
        on("PostgreSQL", server.new_database)
    (cpu, megabytes), (plain_cpu, plain_megabytes) = waiting(True), waiting(False)
    ours, plain = (
        f"{cpu:.0%} of a core, {megabytes:.0f} MB",
        f"watches: {plain_cpu:.0%}, {plain_megabytes:.0f} MB",
    )
    row(f"{WAITING:,} firings that wait for a file", ours, plain, "no more", cpu < 1.1 * plain_cpu)


if __name__ == "__main__":
    serve(*sys.argv[1:]) if sys.argv[1:] else main()
