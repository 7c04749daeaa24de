"""Running an app: in the foreground, or beside other work on an event loop."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress

from stipt.app.base import AppBase, context_of
from stipt.calls.coroutines import coroutines_aside
from stipt.rules.runners import Role
from stipt.runner.runner import Runner


class Running(AppBase):
    def run(self, *, once: bool = False) -> None:
        """Fire, look and deliver until SIGTERM or SIGINT, and then finish the calls under way.

        With `once`, make one attempt or look for all that is due, and return.
        """
        if once:
            with coroutines_aside():
                asyncio.run(Runner(self._context, Role.ONCE).once())
        else:
            run_until_signalled(self)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[None]:
        """Run in the background of the current event loop, which it never blocks, while the block lasts."""
        async with Runner(self._context).running():
            yield


def run_until_signalled(
    app: AppBase, beside: Callable[[Runner], AbstractAsyncContextManager[None]] = lambda _: nullcontext()
) -> None:
    """SIGHUP reloads. A first SIGTERM or SIGINT drains, and a second stops the calls under way."""

    async def main() -> None:
        runner = Runner(context_of(app))
        _stop_on_signals(runner)
        if threading.current_thread() is threading.main_thread():
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, runner.reload)
        async with runner.running(), beside(runner):
            await runner.stop_asked.wait()

    with suppress(asyncio.CancelledError), coroutines_aside():
        asyncio.run(main())


def run_once_unless_signalled(app: AppBase) -> None:
    """Do what is due. SIGTERM or SIGINT drains the calls under way, and only then has its usual effect."""
    received: list[signal.Signals] = []

    async def main() -> None:
        runner = Runner(context_of(app), Role.ONCE)
        _stop_on_signals(runner, received.append)
        await runner.once()

    with suppress(asyncio.CancelledError), coroutines_aside():
        asyncio.run(main())
    if received:
        signal.raise_signal(received[0])


def _stop_on_signals(runner: Runner, note: Callable[[signal.Signals], None] = lambda _: None) -> None:
    """The first drains the runner. A second cancels this task, as does one that finds it still starting."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()

    def stop(number: signal.Signals) -> None:
        note(number)
        if task and (runner.stop_asked.is_set() or not runner.has_started):
            task.cancel()
        runner.stop()

    if threading.current_thread() is threading.main_thread():
        for number in (signal.SIGTERM, signal.SIGINT):
            loop.add_signal_handler(number, stop, number)
