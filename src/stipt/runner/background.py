"""Tasks that run beside a block of code, and end with it."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Self, TypeVar

T = TypeVar("T")


class Background:
    """A task group that cancels its tasks when its block ends.

    The group lives in a task of its own. So the block may be a user's: what it raises comes out unwrapped,
    and a task that fails cancels the other tasks but not the block. That failure is raised at the end.
    """

    def __init__(self) -> None:
        self._group = asyncio.TaskGroup()
        self._open = asyncio.Event()

    async def __aenter__(self) -> Self:
        self.host = asyncio.create_task(self._host())
        """It is done only once a task has failed, or the block has ended."""
        try:
            await self._open.wait()
        except asyncio.CancelledError:
            self.host.cancel()
            raise
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self.host.cancel()
        await asyncio.wait([self.host])
        if not self.host.cancelled() and (failure := self.host.exception()) and kind is None:
            raise failure

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        return self._group.create_task(work)

    async def _host(self) -> None:
        try:
            async with self._group:
                self._open.set()
                await asyncio.Event().wait()
        except ExceptionGroup as failures:
            raise failures.exceptions[0] from None
