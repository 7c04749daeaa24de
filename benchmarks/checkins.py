"""Pings under load beside a job that fires every second, and what idle check-in jobs cost."""

import asyncio
import time
from datetime import UTC, datetime
from itertools import count

import aiohttp

from benchmarks.harness import load, scratch, started
from benchmarks.report import heading, row
from stipt import App
from tests.support.servers import eventually, free_port, listens

SECONDS, JOBS, CLIENTS = 20, 10_000, 64
KEY = "the-key-of-the-benchmark"
TICK = (
    '[destinations.feed]\nfile = "feed.jsonl"\n[jobs.tick]\ncron = "* * * * * *"\ntz = "UTC"\nto = ["feed"]\n'
)


def jobs(setting: str) -> str:
    """Each is due once a year, half a year from now."""
    month = (datetime.now(UTC).month + 5) % 12 + 1
    return "".join(
        f'[jobs.j{n}]\ncron = "{n % 60} {n // 60 % 24} {n // 1440 + 1} {month} *"\ntz = "UTC"\n'
        f'lookback = "365d"\n{setting}\n'
        for n in range(JOBS)
    )


async def press(url: str) -> float:
    """Pings a second, from clients that never pause. Each job in turn starts a run and ends it."""
    numbers, until = count(), time.monotonic() + SECONDS
    async with aiohttp.ClientSession(url, raise_for_status=True) as session:

        async def keep_pinging() -> int:
            sent = 0
            while time.monotonic() < until:
                job = next(numbers) % JOBS
                for action in ("start", "0"):
                    async with session.get(f"/ping/{KEY}/j{job}/{action}") as response:
                        sent += await response.text() == "OK"
            return sent

        return sum(await asyncio.gather(*(keep_pinging() for _ in range(CLIENTS)))) / SECONDS


def main() -> None:
    heading("Check-ins, on SQLite")
    costs = []
    for setting in ('to = ["feed"]', "checkin = true"):
        with scratch() as folder:
            (folder / "stipt.toml").write_text(f'ping_key = "{KEY}"\n{TICK}{jobs(setting)}')
            port = free_port()
            with (
                started(folder, "stipt", "run", "--listen", port) as runner,
                App.from_file(folder / "stipt.toml") as app,
            ):
                eventually(lambda: listens(port) and app.logs("tick"))  # noqa: B023
                time.sleep(5)
                costs.append(load(runner, 10))
                if setting.startswith("checkin"):
                    began, rate = datetime.now(UTC), asyncio.run(press(f"http://127.0.0.1:{port}"))
                    p99 = app.audit("tick", start=began).jobs[0].lateness_p99_ms
    plain, ours = (f"{cpu:.1%} of a core, {megabytes:.0f} MB" for cpu, megabytes in costs)
    no_more = costs[1][0] < costs[0][0] + 0.005 and costs[1][1] < 1.05 * costs[0][1]
    row(f"{JOBS:,} check-in jobs, idle", ours, f"other jobs: {plain}", "no more", no_more)
    ours = f"{rate:.0f} a second; the job's p99 lateness is {p99} ms"
    row("pings, for 10,000 jobs", ours, "", "1,000; 50 ms", rate >= 1000 and p99 < 50)


if __name__ == "__main__":
    main()
