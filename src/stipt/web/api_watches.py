"""The routes that a requester's token opens."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Header, Query, Response

from stipt.app.limits import DEFAULT_PAGE, LARGEST_PAGE
from stipt.config.fields import Texts
from stipt.config.preview import Question
from stipt.config.reasons import Reasoned
from stipt.config.watches import Deadline, RemoteRequest
from stipt.models.base import View
from stipt.models.watches import Acknowledged, Probes, Report, Watch
from stipt.timeline.durations import parse_duration
from stipt.timeline.instants import Instant, parse_instant
from stipt.web.reasons import REASON_BODY, Reason
from stipt.web.site import ThisCaller

router = APIRouter()

PageSize = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]
After = Annotated[str | None, Query(description="The `next` of the page before.")]


async def _deadline(
    stipt_deadline: Annotated[str | None, Header(description="RFC 3339.")] = None,
) -> Instant | None:
    return None if stipt_deadline is None else parse_instant(stipt_deadline)


OwnDeadline = Annotated[Instant | None, Depends(_deadline)]


class Watches(View):
    watches: list[Watch]
    next: str | None


class Reports(View):
    reports: list[Report]
    next: str | None


class Answer(Reasoned):
    answer: str | None = None


class Acknowledge(Reasoned):
    ids: Texts


@router.post("/watches", status_code=201)
async def create_watch(
    caller: ThisCaller, request: RemoteRequest, limit: OwnDeadline, response: Response
) -> Watch:
    """Start waiting. A repeat with the same `key` gives the same watch."""
    watch = await caller.watch(request, limit)
    response.headers["Location"] = f"/api/v1/watches/{watch.id}"
    return watch


@router.get("/watches")
def list_watches(
    caller: ThisCaller,
    requester: str | None = None,
    state: str | None = None,
    after: After = None,
    limit: PageSize = DEFAULT_PAGE,
) -> Watches:
    """Newest first."""
    found = caller.watches.watches(requester, state, after, limit + 1)
    return Watches(watches=found[:limit], next=found[limit - 1].id if len(found) > limit else None)


@router.get("/watches/{id}")
def show_watch(caller: ThisCaller, id: str) -> Watch:
    return caller.watches.show(id)


@router.get("/watches/{id}/wait")
async def wait_for_watch(
    caller: ThisCaller, id: str, patience: Annotated[str | None, Query(alias="for")] = None
) -> Watch:
    """Answer when the watch ends, or after `for` (by default, and at most, 45s). Its report stays unread."""
    return await caller.wait(id, None if patience is None else parse_duration(patience))


@router.post("/watches/{id}/extend")
async def extend_watch(caller: ThisCaller, id: str, deadline: Deadline, limit: OwnDeadline) -> Watch:
    return await caller.extend(id, deadline, limit)


@router.post("/watches/{id}/cancel", openapi_extra=REASON_BODY)
def cancel_watch(caller: ThisCaller, id: str, reason: Reason) -> Watch:
    return caller.watches.cancel(id, reason)


@router.post("/watches/{id}/resolve")
def resolve_watch(caller: ThisCaller, id: str, given: Answer | None = None) -> Watch:
    given = given or Answer()
    return caller.watches.resolve(id, given.answer, given.reason)


@router.get("/inbox")
def read_inbox(
    caller: ThisCaller, requester: str | None = None, after: After = None, limit: PageSize = DEFAULT_PAGE
) -> Reports:
    """The unread reports, oldest first. Only an admin may name another requester."""
    found = caller.watches.inbox(requester or caller.name, limit + 1, after)
    return Reports(reports=found[:limit], next=found[limit - 1].id if len(found) > limit else None)


@router.post("/inbox/ack")
def acknowledge(caller: ThisCaller, given: Acknowledge) -> Acknowledged:
    return caller.ack(given.ids, given.reason)


@router.post("/inbox/{id}/ack", openapi_extra=REASON_BODY)
def acknowledge_one(caller: ThisCaller, id: str, reason: Reason) -> Acknowledged:
    return caller.ack([id], reason)


@router.get("/probes")
def list_probes(caller: ThisCaller) -> Probes:
    return caller.probes()


@router.post("/preview")
async def preview(caller: ThisCaller, question: Question) -> dict[str, Any]:
    """The points of a schedule, as `stipt list --json` or `stipt next --json` gives them."""
    return await caller.preview(question)
