"""The routes that only an admin's token opens."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from stipt.app.limits import DEFAULT_PAGE
from stipt.config.fields import Settings, Text
from stipt.models.audits import Audit, Why
from stipt.models.base import View
from stipt.models.deliveries import Backfilled, DeliveryView
from stipt.models.jobs import JobView
from stipt.models.status import Status
from stipt.services.jobs.coming import feed
from stipt.services.jobs.listing import find_job
from stipt.web.api_watches import After, PageSize
from stipt.web.site import ThisSite

router = APIRouter()


class Jobs(View):
    jobs: list[JobView]
    next: str | None


class Deliveries(View):
    deliveries: list[DeliveryView]


class Backfill(Settings):
    start: Text = Field(alias="from")
    end: Text = Field(alias="to")
    dry_run: bool = False


class BackfillResult(View):
    deliveries: list[Backfilled]


class Dismissed(View):
    dismissed: int


class AuditPage(Audit):
    next: int | None
    """The `offset` of the next page of rows."""


@router.get("/status")
def status(site: ThisSite) -> Status:
    return site.app.status()


@router.get("/jobs")
def list_jobs(site: ThisSite, after: After = None, limit: PageSize = DEFAULT_PAGE) -> Jobs:
    found = site.app.jobs(after=after or "", limit=limit + 1)
    return Jobs(jobs=found[:limit], next=found[limit - 1].name if len(found) > limit else None)


@router.get("/jobs/{name}")
def show_job(site: ThisSite, name: str) -> JobView:
    return find_job(site.context, name)


@router.get("/jobs/{name}/logs")
def logs(site: ThisSite, name: str, before: str | None = None, limit: PageSize = DEFAULT_PAGE) -> Deliveries:
    """Newest first. For the next page, pass the last `scheduled_at` as `before`."""
    return Deliveries(deliveries=site.app.logs(name, limit=limit, before=before))


@router.get("/jobs/{name}/why")
def why(site: ThisSite, name: str, when: str) -> Why:
    return site.app.why(name, when)


@router.get(
    "/jobs/{name}/calendar.ics", response_class=Response, responses={200: {"content": {"text/calendar": {}}}}
)
def calendar_feed(site: ThisSite, name: str) -> Response:
    """The coming firings. In place of a token it takes the `key` that the job's page links to."""
    return Response(feed(site.context, name), media_type="text/calendar")


@router.post("/jobs/{name}/pause")
def pause(site: ThisSite, name: str) -> JobView:
    site.app.pause(name)
    return find_job(site.context, name)


@router.post("/jobs/{name}/resume")
def resume(site: ThisSite, name: str) -> JobView:
    site.app.resume(name)
    return find_job(site.context, name)


@router.post("/jobs/{name}/trigger")
def trigger(site: ThisSite, name: str) -> Deliveries:
    return Deliveries(deliveries=site.app.trigger(name))


@router.post("/jobs/{name}/backfill")
def backfill(site: ThisSite, name: str, given: Backfill) -> BackfillResult:
    return BackfillResult(deliveries=site.app.backfill(name, given.start, given.end, dry_run=given.dry_run))


@router.post("/deliveries/{key}/resend")
def resend(site: ThisSite, key: str) -> DeliveryView:
    return site.app.resend(key)


@router.post("/deliveries/{key}/dismiss")
def dismiss(site: ThisSite, key: str) -> Dismissed:
    return Dismissed(dismissed=site.app.dismiss(key))


@router.get("/audit")
def audit(
    site: ThisSite,
    job: Annotated[str | None, Query(min_length=1)] = None,
    start: Annotated[str | None, Query(alias="from")] = None,
    end: Annotated[str | None, Query(alias="to")] = None,
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: PageSize = DEFAULT_PAGE,
) -> AuditPage:
    """The summary is of the whole window, and the rows are paged."""
    found = site.app.audit(job, start=start, end=end, offset=offset, limit=limit)
    return AuditPage(
        **dict(found), next=offset + limit if sum(found.summary.values()) > offset + limit else None
    )
