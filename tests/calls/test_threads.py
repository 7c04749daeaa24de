"""Users' functions that hang or block, on real threads."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from stipt.calls.call import Call, make_call
from stipt.calls.coroutines import coroutines_aside
from stipt.calls.destinations.python import PythonDestination
from stipt.calls.functions import call_function
from stipt.calls.threads import MOST_HUNG_EACH, MOST_HUNG_IN_GROUP, NoThread, Owner, in_thread
from stipt.clock import Clock
from stipt.rules.deliveries.delivery import Result
from stipt.rules.redaction import Redactor


@pytest.fixture
def release():
    yield (event := threading.Event())
    event.set()


async def abandon(release, owner):
    with suppress(TimeoutError):
        await asyncio.wait_for(in_thread(release.wait, owner=owner), 0.001)


def test_an_owner_s_hung_calls_are_bounded_until_they_return_and_cost_others_nothing(release):
    async def main():
        owner = Owner(group := object(), "hangs")
        for _ in range(MOST_HUNG_EACH):
            await abandon(release, owner)
        with pytest.raises(NoThread, match="8 earlier calls"):
            await in_thread(int, owner=owner)
        assert await in_thread(int, owner=Owner(group, "another")) == 0
        release.set()
        while True:
            with suppress(NoThread):
                return await in_thread(int, owner=owner)
            await asyncio.sleep(0.01)

    assert asyncio.run(asyncio.wait_for(main(), 30)) == 0


def test_many_members_cannot_get_round_the_bound_of_their_group(release):
    async def main():
        group = object()
        for member in range(MOST_HUNG_IN_GROUP):
            await abandon(release, Owner(group, member))
        with pytest.raises(NoThread):
            await in_thread(int, owner=Owner(group, "new"))

    asyncio.run(main())


def test_a_job_with_too_many_hung_calls_is_not_started_and_says_why(release):
    outcomes = calls_of(lambda _: release.wait(), MOST_HUNG_EACH + 2)
    assert [each.result for each in outcomes] == [Result.UNKNOWN] * MOST_HUNG_EACH + [Result.NOT_TAKEN] * 2
    assert "still running" in outcomes[-1].detail


def test_a_full_default_executor_holds_up_nothing(release):
    async def main():
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(1))
        loop.run_in_executor(None, release.wait)
        try:
            return await asyncio.wait_for(in_thread(int, "7"), 30)
        finally:
            release.set()

    assert asyncio.run(main()) == 7


def test_a_coroutine_that_blocks_does_not_hold_up_the_runner_s_loop(release):
    entered = threading.Event()

    async def blocks(_):
        entered.set()
        return release.wait(30)

    async def main():
        call = asyncio.create_task(call_function(blocks, None, Owner(object())))
        await in_thread(entered.wait)
        release.set()
        return await call

    with coroutines_aside():
        assert asyncio.run(main()) is True


def calls_of(function, times=1, within=20):
    destination, clock = PythonDestination(function), Clock()
    body = '{"type": "alert", "key": "k", "app": "a", "event": "failed", "job": null, "text": "t"}'

    async def main():
        return [
            await make_call(destination, Call("k", body, clock.now() + within, 1, clock, "job"), Redactor())
            for _ in range(times)
        ]

    return asyncio.run(main())


def test_the_threads_that_a_coroutine_leaves_hanging_are_bounded_like_a_function_s(release):
    entered = []

    async def hangs(_):
        await asyncio.to_thread(lambda: entered.append(threading.current_thread()) or release.wait())

    with coroutines_aside():
        outcomes = calls_of(hangs, MOST_HUNG_EACH + 2, within=200)
    assert [thread.daemon for thread in entered] == [True] * MOST_HUNG_EACH
    assert "still running" in outcomes[-1].detail


def test_a_coroutine_that_another_kept_from_starting_was_not_taken_and_never_starts(release):
    started = []

    async def blocks(_):
        release.wait(30)

    async def waits_its_turn(_):
        started.append("late")

    async def comes_after(_):
        started.append("after")

    with coroutines_aside():
        assert calls_of(blocks, within=200)[0].result is Result.UNKNOWN
        assert calls_of(waits_its_turn)[0].result is Result.NOT_TAKEN
        release.set()
        assert calls_of(comes_after, within=30_000)[0].result is Result.ACCEPTED
    assert started == ["after"]
