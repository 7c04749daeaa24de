"""Small writes that arrive together share a transaction, which costs more than any of them."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from stipt.errors import StiptError
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.isolation import is_outage
from stipt.ledger.db.transaction import Transaction

T = TypeVar("T")
_Write = Callable[[Transaction], Any]

_MOST_TOGETHER = 16
"""Few enough that a firing does not wait long for the lock."""


class WriteBatcher:
    """Commits small writes that arrive together in one transaction.

    It belongs to one event loop. Without it, the server creates less than half as many watches a second.
    """

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._waiting: list[tuple[_Write, asyncio.Future[Any]]] = []
        self._task: asyncio.Task[None] | None = None

    async def run(self, write: Callable[[Transaction], T]) -> T:
        """Run `write` in a shared transaction. It may raise a `StiptError` only before its first change."""
        done: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((write, done))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._write_all())
        return await done

    async def _write_all(self) -> None:
        while batch := self._waiting[:_MOST_TOGETHER]:
            del self._waiting[:_MOST_TOGETHER]
            results = await self._results([write for write, _ in batch])
            for (_, done), result in zip(batch, results, strict=True):
                if done.cancelled():
                    continue
                if isinstance(result, Exception):
                    done.set_exception(result)
                else:
                    done.set_result(result)

    async def _results(self, writes: list[_Write]) -> list[object]:
        """Commit these writes, and give the result or the error of each.

        If they fail together, each is tried by itself, so that only the culprit hears of it.
        """
        try:
            return await self._ledger.write_async(lambda tx: [_attempt(write, tx) for write in writes])
        except Exception as error:
            if len(writes) == 1 or is_outage(error):
                return [error] * len(writes)
        return [result for write in writes for result in await self._results([write])]


def _attempt(write: _Write, tx: Transaction) -> object:
    try:
        return write(tx)
    except StiptError as refusal:
        return refusal
