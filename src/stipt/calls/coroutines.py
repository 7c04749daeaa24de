"""Users' coroutines, each in its own task, so that one which blocks or will not end holds up no runner."""

import asyncio
import contextvars
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from stipt.calls.threads import HUNG, THREADS_OF_CALL, NoThread, Owner, ThreadsOfCall, UsersExecutor

_Argument = TypeVar("_Argument")

GRACE_SECONDS = 2.0
"""How long a coroutine that is cancelled may take to tidy up."""


class _SideLoop:
    """An event loop on a daemon thread, which starts when it is first needed."""

    def __init__(self) -> None:
        self._thread: threading.Thread | None = None
        self._starting = threading.Lock()
        self._closing = asyncio.Event()

    def get(self) -> asyncio.AbstractEventLoop:
        with self._starting:
            if self._thread is None:
                self._loop = asyncio.new_event_loop()
                self._loop.set_default_executor(UsersExecutor())
                self._thread = threading.Thread(target=self._run, name="stipt-functions", daemon=True)
                self._thread.start()
        return self._loop

    def close(self) -> None:
        if self._thread:
            self._loop.call_soon_threadsafe(self._closing.set)
            self._thread.join(GRACE_SECONDS)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            asyncio.set_event_loop(self._loop)
            while not self._closing.is_set():
                with suppress(BaseException):  # A task that a function left behind may exit or stop the loop.
                    runner.run(self._closing.wait())


_SIDE_LOOP = contextvars.ContextVar[_SideLoop | None]("side_loop", default=None)


def neutral_context() -> contextvars.Context:
    """A context without the caller's variables, for a task that serves other callers too."""
    context = contextvars.Context()
    context.run(_SIDE_LOOP.set, _SIDE_LOOP.get())
    return context


@contextmanager
def coroutines_aside() -> Iterator[None]:
    """Give users' coroutines one event loop of their own. It is for code that owns the loop it runs on.

    Without it they share the caller's, as they must where they use an embedding program's connections.
    """
    outer = _SIDE_LOOP.set(side := _SideLoop())
    try:
        yield
    finally:
        _SIDE_LOOP.reset(outer)
        side.close()


async def in_task(
    function: Callable[[_Argument], Coroutine[Any, Any, object]], argument: _Argument, owner: Owner
) -> object:
    """Give the result of `function(argument)`, which raises nothing, or else the class `CancelledError`.

    If this is cancelled, so is the task. One that outlasts its grace is left behind, and counts as hung.
    Raises `NoThread` if another coroutine blocks the loop for so long that this one is never started.
    """
    side = _SIDE_LOOP.get()
    loop = side.get() if side else asyncio.get_running_loop()
    ended = Future[object]()
    ended.set_running_or_notify_cancel()
    started: list[asyncio.Task[object]] = []
    turn = threading.Lock()
    """Taken for good by whichever comes first: the start, or giving up on it."""
    threads = ThreadsOfCall(owner, set())

    def start() -> None:
        if not turn.acquire(blocking=False):
            return
        THREADS_OF_CALL.set(threads)
        started.append(task := loop.create_task(function(argument)))
        task.add_done_callback(
            lambda _: ended.set_result(asyncio.CancelledError if task.cancelled() else task.result())
        )

    HUNG.admit(ended, owner)
    ended.add_done_callback(HUNG.forget)
    loop.call_soon_threadsafe(start)
    try:
        return await asyncio.wrap_future(ended)
    except asyncio.CancelledError:
        if turn.acquire(blocking=False):
            ended.set_result(asyncio.CancelledError)
            if side:
                raise NoThread(
                    "it was never started: another async function blocks their event loop"
                ) from None
            raise
        loop.call_soon_threadsafe(lambda: [task.cancel() for task in started])
        HUNG.give_up_on(ended)
        await asyncio.wait([asyncio.wrap_future(ended)], timeout=GRACE_SECONDS)
        raise
    finally:
        for token in [*threads.tokens]:
            HUNG.give_up_on(token)
