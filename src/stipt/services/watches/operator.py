"""Watches with the operator's rights: any probe, any requester, and a deadline that is inherited."""

from collections.abc import Callable, Mapping
from os import PathLike, fspath

from stipt.config.fields import validate
from stipt.config.watches import Deadline, WatchRequest
from stipt.errors import StiptError
from stipt.models.watches import Watch
from stipt.services.context import Context
from stipt.services.process import this_user
from stipt.services.watches import deadlines
from stipt.services.watches.service import WatchService
from stipt.timeline.instants import Instant


def as_operator(context: Context) -> WatchService:
    return WatchService(context, this_user())


def watch(context: Context, keywords: Mapping[str, object]) -> Watch:
    settings = dict(keywords)
    if isinstance(file := settings.get("file"), PathLike):
        settings["file"] = fspath(file)
    if callable(function := settings.get("python")):
        settings["python"] = _path_of(function)
    request = validate(WatchRequest, settings, "the watch")
    return as_operator(context).create(request, *bounds_of(context, request))


def extend(context: Context, watch_id: str, keywords: Mapping[str, object]) -> Watch:
    asked = validate(Deadline, keywords, "the new deadline")
    return as_operator(context).extend(watch_id, asked, *bounds_of(context, asked))


def bounds_of(context: Context, asked: Deadline) -> tuple[deadlines.Reached | None, Instant | None]:
    """The point of its `expires_on`, and the deadline that it inherits."""
    point = deadlines.first_point(asked, context.catalog, context.ledger.now()) if asked.expires_on else None
    return point, None if asked.detach else deadlines.inherited_deadline()


def _path_of(function: Callable[..., object]) -> str:
    name = getattr(function, "__qualname__", "<unnamed>")
    if "<" in name or hasattr(function, "__self__"):
        raise StiptError(
            "a probe has to be found again after a restart, and this function cannot be",
            "define it at the top level of a module",
        )
    return f"{function.__module__}:{name}"
