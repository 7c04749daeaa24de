"""`stipt exec`."""

import sys
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TypeAlias

import click

from stipt.cli.logs import keep_quiet
from stipt.cli.options import config_option, database_option, note, one_line, reason_option
from stipt.cli.passing_through import pass_through
from stipt.cli.starting import importing
from stipt.errors import NotFound, StiptError, TakenOver

BEFORE_SECONDS, AFTER_SECONDS = 3, 5
"""How long Stipt may hold up the start of the command, and its end."""

_NO_ANSWER = "there was no answer in time"

Tell: TypeAlias = Callable[[str, str, bool], str | None]
"""Sends an action with a body, perhaps only if it is due. It gives why it is not, and raises if it fails."""


@click.command("exec")
@click.argument("job")
@click.argument("command", nargs=-1, required=True, metavar="-- COMMAND…")
@click.option("--url", metavar="PING_URL", help="Ping this, and open no ledger.")
@click.option("--if-due", is_flag=True, help="Run it only if this run would belong to a point.")
@reason_option
@config_option
@database_option
def wrap(
    job: str,
    command: tuple[str, ...],
    url: str | None,
    if_due: bool,
    reason: str | None,
    config: Path | None,
    database: str | None,
) -> None:
    """Check in around a command, and exit with its code.

    Output and signals pass through. If Stipt is out of reach, the command runs all the same.

    \b
    Example:
      stipt exec backup --if-due -- ./backup.sh
    """
    keep_quiet()
    rid = str(uuid.uuid4())
    tell: Tell = partial(_over_http, url, rid) if url else _to_the_ledger(config, database, job, rid, reason)
    start = _in_the_background(partial(tell, "start", "", if_due))
    wait([start], BEFORE_SECONDS)
    is_answered = start.done()
    if is_answered and not start.exception() and (not_due := start.result()):
        if sys.stderr.isatty():
            note(one_line(f"{job} is not due: {not_due}"))
        return
    if is_answered and if_due and isinstance(start.exception(), TakenOver):
        note(one_line(f"stipt: {job} is not run: Stipt runs it itself, so take it out of this scheduler"))
        return
    may_answer_later = not (is_answered or if_due)
    if not may_answer_later:
        _warn(f"the start of {job}", _trouble(start) if is_answered else _NO_ANSWER)
    code, tail = pass_through(command)
    end = _in_the_background(partial(tell, str(code), tail, False))
    wait([start, end] if may_answer_later else [end], AFTER_SECONDS)
    if may_answer_later:
        _warn(f"the start of {job}", _trouble(start))
    if not (_has_no_job(start) and _has_no_job(end)):
        _warn(f"the end of {job}", _trouble(end))
    sys.exit(code)


def _in_the_background(send: Callable[[], str | None]) -> Future[str | None]:
    """Send word on a thread, which does not keep the process from ending."""
    answer = Future[str | None]()

    def work() -> None:
        try:
            answer.set_result(send())
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return answer


def _trouble(answer: Future[str | None]) -> str | None:
    """Why the word is not known to have been recorded, if it is not."""
    if not answer.done():
        return _NO_ANSWER
    if (error := answer.exception()) is None:
        return None
    if isinstance(error, NotFound) and error.hint:
        return f"{error.message} ({error.hint})"
    return error.message if isinstance(error, StiptError) else type(error).__name__


def _has_no_job(answer: Future[str | None]) -> bool:
    return answer.done() and isinstance(answer.exception(), NotFound)


def _warn(what: str, trouble: str | None) -> None:
    if trouble:
        note(one_line(f"stipt: warning: {what} may not be on record: {trouble}"))


def _over_http(url: str, rid: str, action: str, body: str, only_if_due: bool) -> str | None:
    """Errors leave the URL out, since it holds the key."""
    from http import HTTPStatus
    from urllib.error import HTTPError, URLError
    from urllib.parse import urlsplit
    from urllib.request import Request, urlopen

    parts = urlsplit(url)
    if parts.scheme not in ("http", "https"):
        raise StiptError("--url does not start with https:// or http://")
    query = "&".join(filter(None, (parts.query, f"rid={rid}", "if_due=1" * only_if_due)))
    target = parts._replace(path=f"{parts.path.rstrip('/')}/{action}", query=query).geturl()
    try:
        urlopen(Request(target, body.encode(), {"Content-Type": "text/plain"}), timeout=AFTER_SECONDS).close()
    except HTTPError as error:
        if only_if_due and error.code == HTTPStatus.PRECONDITION_FAILED:
            return error.read(1000).decode(errors="replace").removeprefix("not due: ") or "the server says so"
        raise StiptError(f"the server answered HTTP {error.code}") from None
    except URLError as error:
        raise StiptError(f"cannot reach the server: {error.reason}") from None
    return None


def _to_the_ledger(config: Path | None, database: str | None, job: str, rid: str, reason: str | None) -> Tell:
    """The imports come first, so that a busy host is not taken for a ledger that is out of reach."""
    with importing(numpy=True):
        from stipt.services.acts import act_of
        from stipt.services.checkins.telling import tell
        from stipt.services.context import open_context
        from stipt.services.process import this_user

    def send(action: str, body: str, only_if_due: bool) -> str | None:
        with closing(open_context(config, database)) as context:
            act = act_of(context, this_user(), reason)
            return tell(context, job, action, act, rid=rid, body=body, only_if_due=only_if_due).not_due

    return send
