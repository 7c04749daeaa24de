"""What errors inside Apprise, and the parts of one notification, say about its effect."""

import socket
import ssl
from collections.abc import Iterator, Sequence
from dataclasses import replace
from traceback import walk_tb

from stipt.rules.deliveries.delivery import Outcome, Result

TIMED_OUT = Outcome(Result.UNKNOWN, "timed out with no answer")
REJECTED = Outcome(Result.ERROR, "the service did not take the message")


def explain(error: BaseException) -> Outcome:
    """The outcome of a request that raised. The error's text is left out, because it may hold tokens.

    `requests` and `smtplib` raise the same types before and after they have sent something. What tells the
    two apart is whether the error came out of their `connect`.
    """
    causes = list(_causes(error))
    origin = causes[-1]
    if any(frame.f_code.co_name == "connect" for each in causes for frame, _ in walk_tb(each.__traceback__)):
        return Outcome(Result.NOT_TAKEN, _why_not_connected(origin))
    if isinstance(origin, TimeoutError):
        return TIMED_OUT
    return Outcome(Result.UNKNOWN, f"the connection broke off ({type(origin).__name__})")


def together(parts: Sequence[Outcome]) -> Outcome:
    """One outcome for several. It is not taken only if no part was, since a repeat sends every part again."""
    failures = [part for part in parts if part.result is not Result.ACCEPTED]
    if not failures:
        return Outcome(Result.ACCEPTED)
    if all(part.result is Result.NOT_TAKEN for part in parts):
        return max(parts, key=lambda part: part.retry_after or 0)
    partly = len(failures) < len(parts)
    for part in failures:
        if part.result is Result.UNKNOWN:
            return replace(part, partly_accepted=partly)
    silent = not any(part.answered for part in parts)
    return replace(failures[0], result=Result.ERROR, relays_silence=silent, partly_accepted=partly)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__context__


def _why_not_connected(error: BaseException) -> str:
    match error:
        case socket.gaierror():
            return "the host's name does not resolve"
        case ssl.SSLError():
            return "TLS failed: check the host's certificate"
        case TimeoutError():
            return "cannot connect: timed out"
        case OSError(strerror=str(cause)):
            return f"cannot connect: {cause.lower()}"
    return f"cannot connect ({type(error).__name__})"
