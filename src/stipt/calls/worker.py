"""A second process for work whose cost a remote caller chooses, so that it cannot hold up a firing."""

import asyncio
import os
import pickle
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

from stipt.errors import LimitReached, ScheduleError, StiptError

P = ParamSpec("P")
T = TypeVar("T")

PROCESSOR_SECONDS = 3
PATIENCE_SECONDS = 30
"""On the clock, since the worker only gets the processor time that nothing else wants."""
LONGEST_QUEUE = 16
_HEADER = 8


class Worker:
    """Runs one function at a time. It starts on first use, and again after work that overran."""

    def __init__(self, processor_seconds: float = PROCESSOR_SECONDS) -> None:
        self._processor_seconds = processor_seconds
        self._process: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._queued = 0

    async def run(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Call a function in the worker's process, and give its result.

        The function, its arguments and its result are pickled. Any refusal is a `ScheduleError`.
        """
        if self._queued >= LONGEST_QUEUE:
            raise LimitReached("too many schedules are waiting to be evaluated", "try again in a moment")
        self._queued += 1
        try:
            async with self._turn:
                answer = await self._exchange(pickle.dumps((self._processor_seconds, function, args, kwargs)))
        except (TimeoutError, asyncio.IncompleteReadError, ConnectionError):
            raise ScheduleError(
                f"this takes more than {self._processor_seconds:g} seconds to evaluate",
                "ask for a shorter window or fewer points, or use `stipt list`",
            ) from None
        finally:
            self._queued -= 1
        result, refusal = pickle.loads(answer)
        if refusal:
            raise ScheduleError(*refusal)
        return cast(T, result)

    async def aclose(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(ProcessLookupError):
                process.kill()
            await process.communicate()

    async def _exchange(self, question: bytes) -> bytes:
        if self._process is None or self._process.returncode is not None:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", __name__),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                start_new_session=True,  # Out of the reach of Ctrl-C. It ends when its input does.
            )
        assert self._process.stdin and self._process.stdout
        try:
            async with asyncio.timeout(PATIENCE_SECONDS):
                self._process.stdin.write(question)
                size = int.from_bytes(await self._process.stdout.readexactly(_HEADER))
                return await self._process.stdout.readexactly(size)
        except BaseException:
            await self.aclose()
            raise


def _serve() -> None:
    os.nice(10)
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError):
        while True:
            seconds, function, args, kwargs = pickle.load(sys.stdin.buffer)
            signal.setitimer(signal.ITIMER_PROF, seconds)  # Its signal ends the process.
            try:
                answer = pickle.dumps((function(*args, **kwargs), None))
            except StiptError as error:
                kind = error.kind if isinstance(error, ScheduleError) else "usage"
                answer = pickle.dumps((None, (error.message, error.hint, kind)))
            signal.setitimer(signal.ITIMER_PROF, 0)
            answers.write(len(answer).to_bytes(_HEADER) + answer)
            answers.flush()


if __name__ == "__main__":
    _serve()
