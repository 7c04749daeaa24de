"""Stipt and its peers doing the same work: NAME DATABASE WORK [JOBS [AT]].

The work is `tick` (once a second), `slow` (the same, taking 300 ms), `burst` (many jobs at one instant) or
`idle` (many jobs with schedules of their own). Each call appends its planned and actual time to `calls`.
"""

import asyncio
import os
import sys
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path

NAME, DATABASE, WORK, *_REST = sys.argv[1:]
JOBS, AT = (*map(int, _REST), 0, 0)[:2]
_CALLS = os.open("calls", os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)


def work(scheduled: float) -> None:
    os.write(_CALLS, f"{scheduled} {time.time()}\n".encode())
    if WORK == "slow":
        time.sleep(0.3)


def this_second() -> None:
    """For APScheduler, which does not tell a job when it was due."""
    work(AT or time.time() // 1)


def ready() -> None:
    Path("ready").touch()


def stipt() -> None:
    from stipt import App, Schedule
    from stipt.app.running import run_until_signalled

    app = App("bench", database=DATABASE)
    app.destination("work")(lambda firing: work(firing.scheduled_at.timestamp()))
    if JOBS:
        at, far_month = datetime.fromtimestamp(AT, UTC), (datetime.now(UTC).month + 5) % 12 + 1
        for n in range(JOBS):
            cron = (
                f"{at:%-S %-M %-H} * * *"
                if AT
                else f"{n % 60} {n // 60 % 24} {n // 1440 % 28 + 1} {far_month} *"
            )
            app.job(Schedule.cron(cron, tz="UTC"), name=f"j{n}")(
                lambda firing: work(firing.scheduled_at.timestamp())
            )
    else:
        app.put_job(
            "tick", Schedule.cron("* * * * * *", tz="UTC"), to=["work"], catch_up="all", overlap="allow"
        )

    @asynccontextmanager
    async def announce(_: object) -> AsyncIterator[None]:
        ready()
        yield

    run_until_signalled(app, announce)  # `app.run()`, with word of when it has started.


def apscheduler() -> None:
    """With a job store in the database. For the burst it gets 64 threads and no limit on lateness."""
    from apscheduler.executors.pool import ThreadPoolExecutor
    from apscheduler.jobstores.sqlalchemy import SQLAlchemyJobStore
    from apscheduler.schedulers.background import BackgroundScheduler

    executors = {"default": ThreadPoolExecutor(64 if JOBS else 10)}
    scheduler = BackgroundScheduler(
        jobstores={"default": SQLAlchemyJobStore(DATABASE)}, executors=executors, timezone=UTC
    )
    scheduler.start()
    at = datetime.fromtimestamp(AT, UTC)
    for _ in range(JOBS):
        scheduler.add_job(
            this_second, "cron", hour=at.hour, minute=at.minute, second=at.second, misfire_grace_time=None
        )
    if not JOBS and not scheduler.get_job("tick"):
        scheduler.add_job(this_second, "cron", second="*", id="tick")
    ready()
    time.sleep(10**6)


def dbos() -> None:
    """A schedule with automatic backfill. The burst is a queue of delayed workflows, polled at 10 ms."""
    from dbos import DBOS, SetEnqueueOptions

    DBOS(
        config={
            "name": "bench",
            "system_database_url": DATABASE,
            "run_admin_server": False,
            "log_level": "ERROR",
        }
    )

    @DBOS.workflow()
    def tick(scheduled: datetime, context: object) -> None:
        work(scheduled.timestamp())

    DBOS.launch()
    if JOBS:
        queue = DBOS.register_queue("burst", worker_concurrency=64, polling_interval_sec=0.01)
        for _ in range(JOBS):
            with SetEnqueueOptions(delay_seconds=AT - time.time()):
                queue.enqueue(tick, datetime.fromtimestamp(AT, UTC), None)
    elif not DBOS.get_schedule("tick"):
        DBOS.create_schedule(
            schedule_name="tick", workflow_fn=tick, schedule="* * * * * *", automatic_backfill=True
        )
    ready()
    time.sleep(10**6)


def procrastinate() -> None:
    """A periodic task. The worker takes 64 jobs at a time, and polls every 100 ms."""
    from procrastinate import App, PsycopgConnector

    app = App(connector=PsycopgConnector(conninfo=DATABASE))
    task = app.task(name="tick")(lambda timestamp: work(timestamp))
    if not JOBS:
        app.periodic(cron="* * * * * *")(task)

    async def run() -> None:
        async with app.open_async():
            if not await app.check_connection_async():
                await app.schema_manager.apply_schema_async()
            if JOBS:
                await task.configure(schedule_at=datetime.fromtimestamp(AT, UTC)).batch_defer_async(
                    *[{"timestamp": AT}] * JOBS
                )
            ready()
            await app.run_worker_async(concurrency=64, fetch_job_polling_interval=0.1)

    asyncio.run(run())


if __name__ == "__main__":
    globals()[NAME]()
