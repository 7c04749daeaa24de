"""The errors that users see. Anything else that is raised is a bug."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Literal


class StiptError(Exception):
    """A fault in the input or the surroundings: what is wrong, where, and what to do about it.

    Its `message` says what is wrong, and its `hint`, which may be None, says what to do.

    >>> from stipt import Schedule, StiptError
    >>> try:
    ...     Schedule.cron("0 9 * * *", tz="Europe/Londn")
    ... except StiptError as error:
    ...     print(error.hint)
    did you mean `Europe/London`?
    """

    def __init__(self, message: str, hint: str | None = None) -> None:
        self.message = _showable(message)
        self.hint = hint and _showable(hint)
        super().__init__(self.message)

    def __str__(self) -> str:
        return f"{self.message}\n  hint: {self.hint}" if self.hint else self.message

    def render(self) -> str:
        """The error as a terminal shows it."""
        return f"error: {self}"


def _showable(text: str) -> str:
    """An error may quote the very input that no terminal, response or database can hold."""
    return text.encode(errors="backslashreplace").decode().replace("\0", "\\0")


class ScheduleError(StiptError):
    """A definition or its data cannot be evaluated. `kind` is the JSON report's `error.kind`."""

    def __init__(
        self, message: str, hint: str | None = None, kind: Literal["static", "supply", "usage"] = "static"
    ) -> None:
        super().__init__(message, hint)
        self.kind = kind


class NotFound(StiptError):
    """No job, delivery, watch, reminder or report has that name.

    >>> from stipt import App, NotFound
    >>> try:
    ...     App("shop", database="stipt.db").show("w_1f0c3a9d5e7b2468")
    ... except NotFound as error:
    ...     print(error.message)
    there is no watch 'w_1f0c3a9d5e7b2468'
    """


class TakenOver(NotFound):
    """A check-in names a job that Stipt runs itself."""


class Forbidden(StiptError):
    """The caller is known, but may not do this."""


class Conflict(StiptError):
    """The thing exists, but its state does not allow the request.

    >>> from stipt import App, Conflict
    >>> app = App("shop", database="stipt.db")
    >>> watch = app.resolve(app.watch(signal=True, expires_in="1h", requester="billing").id)
    >>> try:
    ...     app.extend(watch.id, expires_in="2h")
    ... except Conflict:
    ...     print("it has ended")
    it has ended
    """


class LimitReached(StiptError):
    """A caller has used up its share, and may try again later."""


class LedgerUnavailable(StiptError):
    """The database is locked, full or away. The same request may succeed later.

    >>> from stipt import App, LedgerUnavailable
    >>> try:
    ...     App("shop", database="postgresql:///shop?host=/no/server/here").watches()
    ... except LedgerUnavailable:
    ...     print("try again later")
    try again later
    """


class Unstorable(StiptError):
    """The database refuses a value, such as text with a NUL in it, and always will."""


class LedgerRetired(StiptError):
    """The ledger has been moved elsewhere, and can only be read."""


def nearest(name: str, known: Iterable[str]) -> str | None:
    """A hint that suggests the known name closest to a misspelt one."""
    from difflib import get_close_matches

    matches = get_close_matches(name, list(known), n=1)
    return f"did you mean `{matches[0]}`?" if matches else None


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into advice on what to install."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise StiptError(
            f"this needs the package `{error.name}`, which comes with Stipt's `{extra}` extra",
            f"in a clone of Stipt, run: pip install '.[{extra}]'",
        ) from error


class StiptWarning(UserWarning):
    """An answer rests on data that has run out, or on a guess. To have these raised as errors:

    >>> import warnings
    >>> from stipt import StiptWarning
    >>> warnings.simplefilter("error", StiptWarning)
    """
