"""`AsyncApp`, on a real event loop and a real ledger."""

import asyncio
import contextvars
import gc
import inspect
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from stipt import App, AsyncApp, Schedule, StiptError
from stipt.app.base import context_of
from stipt.ledger import runners
from stipt.services.inboxes import Inboxes
from stipt.testing import simulate
from tests.support.servers import eventually, process

pytestmark = pytest.mark.slow

YEARLY = Schedule.cron("0 0 1 1 *", tz="UTC")
SIGNAL = {"signal": True, "expires_in": "1h", "requester": "alice"}


@pytest.fixture
def play(database):
    """Run the decorated coroutine function at once, with an app, and with a default executor that is dead."""

    def run(story):
        async def main():
            asyncio.get_running_loop().set_default_executor(dead := ThreadPoolExecutor(1))
            dead.shutdown()
            async with AsyncApp("agents", database=database) as app:
                await story(app)

        asyncio.run(main())

    return run


async def until(condition):
    while not await condition():  # noqa: ASYNC110
        await asyncio.sleep(0.02)


def live_runners(app):
    with context_of(app).ledger.read() as tx:
        return runners.live(tx)


def test_it_has_every_method_of_app_with_the_same_arguments():
    for name, method in inspect.getmembers(App, inspect.isfunction):
        if not name.startswith("_"):
            twin = getattr(AsyncApp, name)
            assert inspect.signature(twin) == inspect.signature(method) and twin.__doc__
            assert inspect.iscoroutinefunction(twin) == (
                name not in ("job", "destination", "running", "schedule", "asgi")
            )


def test_a_wait_gives_the_ending_and_reads_its_report(play):
    @play
    async def _(app):
        watch = await app.watch(**SIGNAL)
        assert (await app.wait(watch.id, timeout="50ms")).state == "waiting"
        waiting = asyncio.create_task(app.wait(watch.id))
        await app.resolve(watch.id, answer="yes")
        assert (await waiting).answer == "yes"
        assert await app.inbox("alice") == [] and live_runners(app) == []
        with pytest.raises(StiptError, match="there is no watch"):
            await app.wait("w_nothing")


def test_many_waits_share_one_lease_and_a_few_threads_and_look_by_themselves(play, tmp_path):
    @play
    async def _(app):
        before = threading.active_count()
        made = [await app.watch(**SIGNAL) for _ in range(200)]
        waits = [asyncio.create_task(app.wait(each.id)) for each in made]
        await until(lambda: _is_served(app, made[-1].id))
        late = await app.watch(file=tmp_path / "done", every="20ms", expires_in="1h", requester="alice")
        brief = await app.watch(signal=True, expires_in="100ms", requester="alice")
        (tmp_path / "done").write_text("42")
        assert (await app.wait(late.id)).answer == "42"
        assert (await app.wait(brief.id)).state == "expired"
        assert len(live_runners(app)) == 1 and not any(each.done() for each in waits)
        await asyncio.gather(*(app.resolve(each.id, answer=each.id) for each in made))
        assert [each.answer for each in await asyncio.gather(*waits)] == [each.id for each in made]
        assert threading.active_count() - before <= 12
        assert await app.inbox("alice") == [] and live_runners(app) == []


async def _is_served(app, watch_id):
    return (await app.show(watch_id)).served


def test_a_cancelled_wait_reads_nothing_and_leaves_other_waits_for_that_watch_alone(play):
    @play
    async def _(app):
        watch, other = await app.watch(**SIGNAL), await app.watch(**SIGNAL)
        stays = asyncio.create_task(app.wait(other.id))
        for watch_id in (watch.id, other.id):
            with pytest.raises(TimeoutError):
                await asyncio.wait_for(app.wait(watch_id), 0.2)
        await app.resolve(watch.id)
        await app.resolve(other.id)
        assert (await stays).state == "completed"
        assert [report.watch.id for report in await app.inbox("alice")] == [watch.id]


def test_a_wait_that_is_cancelled_while_its_report_is_being_read_leaves_it_unread(play, monkeypatch):
    read, cancelled = threading.Event(), threading.Event()
    read_ending = Inboxes.read_ending

    def slowly(service, *which):
        receipt = read_ending(service, *which)
        read.set()
        cancelled.wait(30)
        return receipt

    monkeypatch.setattr(Inboxes, "read_ending", slowly)

    @play
    async def _(app):
        watch = await app.watch(**SIGNAL, unread_after="0s")
        await app.resolve(watch.id)
        waiting = asyncio.create_task(app.wait(watch.id))
        await until(lambda: asyncio.sleep(0, read.is_set()))
        waiting.cancel()
        cancelled.set()
        with pytest.raises(asyncio.CancelledError):
            await waiting
        assert len(await app.inbox("alice")) == 1
        assert [problem.kind for problem in (await app.status()).problems] == ["unread"]


def test_a_job_runs_on_the_program_s_loop_and_its_watch_inherits_its_deadline(play):
    @play
    async def _(app):
        made = asyncio.get_running_loop().create_future()

        @app.job(YEARLY, timeout="1m")
        async def ask(firing):
            made.set_result((firing, await app.watch(**SIGNAL)))

        running = asyncio.create_task(app.run())
        await app.trigger("ask")
        firing, watch = await made
        assert (watch.deadline_basis, watch.expires_at) == ("inherited", firing.deadline)
        running.cancel()
        with suppress(asyncio.CancelledError):
            await running
        assert (await app.logs("ask"))[0].state == "delivered" and live_runners(app) == []
        assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL


def test_what_a_running_block_raises_comes_out_as_it_is(play):
    @play
    async def _(app):
        with pytest.raises(KeyError):
            async with app.running():
                raise KeyError


def test_a_destination_is_tested_on_the_program_s_loop(play):
    @play
    async def _(app):
        loops = []

        @app.destination("out")
        async def out(message):
            loops.append(asyncio.get_running_loop())

        assert (await app.test("out")).ok and loops == [asyncio.get_running_loop()]


def test_sigterm_drains_every_app_of_a_program_and_then_ends_it(tmp_path):
    program = """if True:
        import asyncio, pathlib, stipt
        app = stipt.AsyncApp("agents", database="stipt.db")
        @app.job(stipt.Schedule.cron("* * * * * *", tz="UTC"))
        async def slow(firing):
            pathlib.Path("started").touch()
            await asyncio.sleep(0.5)
        async def main():
            idle = stipt.AsyncApp("idle", database="stipt.db")
            runs = [asyncio.create_task(each.run()) for each in (app, idle)]
            await asyncio.sleep(600)
        asyncio.run(main())
    """
    with process(sys.executable, "-c", program, cwd=tmp_path, stderr=subprocess.PIPE) as running:
        eventually((tmp_path / "started").exists)
        running.terminate()
        assert running.wait(60) == -signal.SIGTERM
    with App("agents", database=tmp_path / "stipt.db") as app:
        assert app.logs("slow")[-1].state == "delivered"


@pytest.mark.parametrize("name", ["wait", "test", "run"])
def test_a_blocking_method_that_needs_its_own_loop_says_what_to_use_inside_one(tmp_path, name):
    async def main(app):
        getattr(app, name)(*["anything"] * (name != "run"))

    with App("agents", database=tmp_path / "stipt.db") as app, pytest.raises(StiptError, match="AsyncApp"):
        asyncio.run(main(app))


def test_only_a_runner_that_owns_its_process_touches_the_garbage_collector(tmp_path):
    usual, seen = gc.get_threshold(), []
    app = App("guest", database=tmp_path / "stipt.db")

    @app.job(YEARLY)
    def note(firing):
        seen.append(gc.get_threshold())

    async def embedded():
        async with app.running():
            seen.append(gc.get_threshold())

    asyncio.run(embedded())
    app.trigger("note")
    app.run(once=True)
    simulate(app, "2027-01-01", "2027-01-02")
    app.close()
    assert seen == [usual] * 3


def test_a_wait_that_the_end_of_its_event_loop_cancels_leaves_the_report_unread(database, monkeypatch):
    marking, loop_ended = threading.Event(), threading.Event()
    read_ending = Inboxes.read_ending

    def slowly(service, *which):
        marking.set()
        loop_ended.wait(30)
        return read_ending(service, *which)

    async def main():
        app = AsyncApp("agents", database=database)
        watch = await app.watch(**SIGNAL)
        await app.resolve(watch.id)
        waiting = asyncio.create_task(app.wait(watch.id))
        await until(lambda: asyncio.sleep(0, marking.is_set()))
        return app, waiting

    monkeypatch.setattr(Inboxes, "read_ending", slowly)
    used, waiting = asyncio.run(main())
    loop_ended.set()
    eventually(lambda: "stipt-unread" not in [each.name for each in threading.enumerate()])
    asyncio.run(used.close())
    with App("agents", database=database) as app:
        assert waiting.cancelled() and len(app.inbox("alice")) == 1


def test_closing_stops_its_runner_and_its_waits(play):
    @play
    async def _(app):
        watch = await app.watch(**SIGNAL)
        running, waiting = asyncio.create_task(app.run()), asyncio.create_task(app.wait(watch.id))
        await until(lambda: asyncio.sleep(0, len(live_runners(app)) == 2))
        await app.close()
        assert running.done() and running.result() is None and live_runners(app) == []
        with pytest.raises(StiptError, match="closed during the wait"):
            await waiting
        assert (await app.show(watch.id)).state == "waiting"


def test_a_run_leaves_a_handler_that_the_program_installs_later(play):
    @play
    async def _(app):
        running = asyncio.create_task(app.run())
        await until(lambda: asyncio.sleep(0, live_runners(app)))
        signal.signal(signal.SIGTERM, own := lambda *_: None)
        await app.close()
        assert signal.signal(signal.SIGTERM, signal.SIG_DFL) is own and running.done()


AGENT = contextvars.ContextVar("agent", default="nobody")


async def whoever(watch):
    return AGENT.get()


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_a_probe_sees_the_context_of_none_of_those_who_wait(play):
    @play
    async def _(app):
        AGENT.set("alice")
        watch = await app.watch(python=whoever, expires_in="1h", requester="bob")
        assert "nobody" in (await app.wait(watch.id)).answer
