"""Code that blocks, or that users wrote, run without holding up the event loop."""

import asyncio
import contextvars
import importlib
import inspect
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Executor, Future
from functools import reduce
from pathlib import Path
from queue import SimpleQueue
from typing import Any, TypeVar

from stipt.errors import StiptError

_Result = TypeVar("_Result")
_MOST_IDLE = 128


class _Threads(Executor):
    """As many daemon threads as there are calls, so that one that hangs holds up no other, and no exit."""

    def __init__(self) -> None:
        self._reset()
        os.register_at_fork(after_in_child=self._reset)

    def submit(self, fn: Callable[..., _Result], /, *args: Any, **kwargs: Any) -> Future[_Result]:
        future: Future[_Result] = Future()
        future.set_running_or_notify_cancel()

        def work() -> None:
            try:
                future.set_result(fn(*args, **kwargs))
            except BaseException as error:
                future.set_exception(error)

        try:
            self._idle.pop()
        except IndexError:
            threading.Thread(target=self._serve, name="stipt-call", daemon=True).start()
        self._work.put(work)
        return future

    def _reset(self) -> None:
        self._work = SimpleQueue[Callable[[], None]]()
        self._idle: list[None] = []
        """A token for each thread that will come for more work."""

    def _serve(self) -> None:
        """Starting a thread costs more than most calls do, so it stays for the next."""
        self._work.get()()
        while len(self._idle) < _MOST_IDLE:
            self._idle.append(None)
            self._work.get()()


_THREADS = _Threads()


async def in_thread(function: Callable[..., _Result], *args: object) -> _Result:
    """If this is cancelled the function runs on, because a thread cannot be stopped."""
    context = contextvars.copy_context()
    return await asyncio.get_running_loop().run_in_executor(_THREADS, context.run, function, *args)


async def call_function(function: Callable[..., Any], *args: object) -> Any:
    """Call a user's function, plain or async. `sys.exit` in it ends the function, not the runner."""

    def plainly() -> object:
        try:
            return function(*args)
        except StopIteration as stop:  # A future cannot carry this one.
            raise RuntimeError("the function raised StopIteration") from stop

    try:
        result = plainly() if inspect.iscoroutinefunction(function) else await in_thread(plainly)
        return await result if inspect.isawaitable(result) else result
    except SystemExit as ending:
        if ending.code:
            raise RuntimeError(f"the function called sys.exit({ending.code!r})") from ending
        return None


def import_function(path: str, folder: Path) -> Callable[..., Any]:
    """Find `package.module:function` among the installed packages, or else in `folder`."""
    module, _, name = path.partition(":")
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        function = reduce(getattr, name.split("."), importlib.import_module(module))
    except (Exception, SystemExit) as error:
        raise StiptError(f"cannot import {path}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise StiptError(f"{path} is not a function")
    return function
