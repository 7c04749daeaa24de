"""Small writes that arrive together share a transaction, which costs more than any of them."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar, cast

from stipt.errors import StiptError
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.isolation import is_outage
from stipt.ledger.db.transaction import Transaction

T = TypeVar("T")
Item = TypeVar("Item")
Write = Callable[[Transaction], Any]

_MOST_TOGETHER = 16
"""Few enough that a firing does not wait long for the lock."""


class Batcher(Generic[Item]):
    """Commits items that arrive together in one transaction.

    It belongs to one event loop. `write` gives the result of each item, or the `StiptError` that refuses it.
    """

    def __init__(
        self, ledger: Ledger, write: Callable[[Transaction, list[Item]], Sequence[object]], most: int
    ) -> None:
        self._ledger, self._write, self._most = ledger, write, most
        self._waiting: list[tuple[Item, asyncio.Future[Any]]] = []
        self._task: asyncio.Task[None] | None = None

    async def add(self, item: Item) -> Any:
        """Have an item written, and give its result once that is committed."""
        done: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, done))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._write_all())
        return await done

    async def _write_all(self) -> None:
        while batch := self._waiting[: self._most]:
            del self._waiting[: self._most]
            results = await self._results([item for item, _ in batch])
            for (_, done), result in zip(batch, results, strict=True):
                if done.cancelled():
                    continue
                if isinstance(result, Exception):
                    done.set_exception(result)
                else:
                    done.set_result(result)

    async def _results(self, items: list[Item]) -> Sequence[object]:
        """Commit these items, and give the result or the error of each.

        If they fail together, each is tried by itself, so that only the culprit hears of it.
        """
        try:
            return await self._ledger.write_async(self._write, items)
        except Exception as error:
            if len(items) == 1 or is_outage(error):
                return [error] * len(items)
        return [result for item in items for result in await self._results([item])]


class WriteBatcher(Batcher[Write]):
    """Commits small writes that arrive together in one transaction.

    Without it, the server creates less than half as many watches a second.
    """

    def __init__(self, ledger: Ledger) -> None:
        super().__init__(ledger, lambda tx, writes: [_attempt(each, tx) for each in writes], _MOST_TOGETHER)

    async def run(self, write: Callable[[Transaction], T]) -> T:
        """Run `write` in a shared transaction. It may raise a `StiptError` only before its first change."""
        return cast(T, await self.add(write))


def _attempt(write: Write, tx: Transaction) -> object:
    try:
        return write(tx)
    except StiptError as refusal:
        return refusal
