"""Running an app: in the foreground, or beside other work on an event loop."""

import asyncio
import signal
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext, suppress

from stipt.app.base import AppBase, context_of
from stipt.ledger.runners import Role
from stipt.runner.runner import Runner


class Running(AppBase):
    def run(self, *, once: bool = False) -> None:
        """Fire, look and deliver until SIGTERM or SIGINT, and then finish the calls under way.

        With `once`, make one attempt or look for all that is due, and return.
        """
        if once:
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
        runner, loop, task = Runner(context_of(app)), asyncio.get_running_loop(), asyncio.current_task()

        def stop() -> None:
            if runner.stop_asked.is_set() and task:
                task.cancel()
            runner.stop_asked.set()

        if threading.current_thread() is threading.main_thread():
            loop.add_signal_handler(signal.SIGHUP, runner.reload)
            loop.add_signal_handler(signal.SIGTERM, stop)
            loop.add_signal_handler(signal.SIGINT, stop)
        async with runner.running(), beside(runner):
            await runner.stop_asked.wait()

    with suppress(asyncio.CancelledError):
        asyncio.run(main())
