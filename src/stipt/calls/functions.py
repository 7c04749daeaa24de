"""The functions that users wrote: finding them, and calling them."""

import importlib
import inspect
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

from stipt.calls.threads import in_thread
from stipt.errors import StiptError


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
