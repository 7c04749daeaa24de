"""Watches with the operator's rights: any probe, any requester, and a deadline that is inherited."""

from collections.abc import Mapping

from stipt.config.fields import validate
from stipt.config.watches import Deadline, WatchRequest
from stipt.models.watches import Watch
from stipt.services.context import Context
from stipt.services.process import this_user
from stipt.services.watches import deadlines
from stipt.services.watches.service import WatchService
from stipt.timeline.instants import Instant


def as_operator(context: Context) -> WatchService:
    return WatchService(context, this_user())


def watch(context: Context, keywords: Mapping[str, object]) -> Watch:
    request = validate(WatchRequest, dict(keywords), "the watch")
    return as_operator(context).create(request, *bounds_of(context, request))


def extend(context: Context, watch_id: str, keywords: Mapping[str, object]) -> Watch:
    asked = validate(Deadline, keywords, "the new deadline")
    return as_operator(context).extend(watch_id, asked, *bounds_of(context, asked))


def bounds_of(context: Context, asked: Deadline) -> tuple[deadlines.Reached | None, Instant | None]:
    """The point of its `expires_on`, and the deadline that it inherits."""
    point = deadlines.first_point(asked, context.catalog, context.ledger.now()) if asked.expires_on else None
    return point, None if asked.detach else deadlines.inherited_deadline()
