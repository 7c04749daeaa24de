"""Closing Django's database connections around a call, since no request ends to do it."""

import inspect
from collections.abc import Awaitable, Callable
from functools import wraps

from asgiref.sync import ThreadSensitiveContext, sync_to_async
from django.db import connections


def closing_connections(function: Callable[..., object]) -> Callable[[object], object]:
    """Wrap a function, plain or async, so that it starts with no connection and leaves none."""

    @wraps(function)
    def closing(message: object) -> object:
        connections.close_all()
        try:
            result = function(message)
        finally:
            connections.close_all()
        return _awaited(result) if inspect.isawaitable(result) else result

    return closing


async def _awaited(call: Awaitable[object]) -> object:
    # The call's queries get a new thread, so closing its connections closes no other call's.
    async with ThreadSensitiveContext():
        try:
            return await call
        finally:
            await sync_to_async(connections.close_all)()
