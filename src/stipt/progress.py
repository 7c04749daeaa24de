"""A bar on the terminal for work that takes a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

Progress = Callable[[float, float | None], None]
"""Is told how much is done, and of how much if that is known."""

_SHOWN_AFTER_SECONDS = 0.5


def unseen(done: float, total: float | None) -> None:
    """The `Progress` of work that nobody watches."""


@contextmanager
def progress_bar(title: str, *, shown: bool = True) -> Iterator[Progress]:
    """A bar that appears on standard error, if that is a terminal and the work is not soon over."""
    if not (shown and sys.stderr and sys.stderr.isatty()):
        yield unseen
        return
    from rich import console, progress

    bar = progress.Progress(console=console.Console(stderr=True), transient=True, redirect_stdout=False)
    task, began = bar.add_task(title, total=None), time.monotonic()
    with ExitStack() as showing:

        def advance(done: float, total: float | None) -> None:
            bar.update(task, completed=done, total=total)
            if not bar.live.is_started and time.monotonic() - began > _SHOWN_AFTER_SECONDS:
                showing.enter_context(bar)

        yield advance
