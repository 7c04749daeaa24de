"""What a load balancer and Prometheus read."""

from collections.abc import Iterator, Mapping

import numpy as np
from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from stipt.models.admin import RECENT
from stipt.services import admin
from stipt.timeline.durations import DAY, SECOND
from stipt.web.problems import Refused
from stipt.web.site import Site, ThisSite

router = APIRouter()


@router.get("/healthz", openapi_extra={"security": []})
async def healthz(site: ThisSite) -> dict[str, bool]:
    """503 while this runner's loops are stuck or failing. It needs no token, and so gives no details."""
    if await site.runner_fault():
        raise Refused(503, "the runner is not doing its work", "its log has the cause")
    return {"ok": True}


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(site: ThisSite) -> Response:
    return Response(generate_latest(_Metrics(site)), media_type=CONTENT_TYPE_LATEST)


class _Metrics(Collector):
    def __init__(self, site: Site) -> None:
        self._site = site

    def collect(self) -> Iterator[Metric]:
        context = self._site.context
        now = admin.metrics(context)
        yield GaugeMetricFamily(
            "stipt_ok", "Whether `stipt status` finds no problem.", self._site.app.status().ok
        )
        quantiles = {
            str(q): float(np.quantile(now.lateness, q)) / SECOND for q in (0.5, 0.99, 1) if now.lateness
        }
        yield _by("quantile", "stipt_lateness_seconds", f"Of the last {RECENT} deliveries.", quantiles)
        yield _by("state", "stipt_deliveries", "In the ledger.", now.deliveries)
        yield GaugeMetricFamily(
            "stipt_retries", "Repeated calls of the deliveries in the ledger.", now.retries
        )
        behind = {how: now.behind[how] for how in ("at_risk", "late")}
        yield _by("how", "stipt_deliveries_behind", "Open, and past or unlikely to make `finish_by`.", behind)
        yield _by("state", "stipt_watches", "In the ledger.", now.watches)
        yield GaugeMetricFamily("stipt_unread_reports", "In all inboxes.", sum(now.unread.values()))
        healthy = {name: name not in now.unhealthy for name in sorted(context.destination_names())}
        yield _by("destination", "stipt_destination_healthy", "0 after three failures in a row.", healthy)
        runways = {source: left / DAY for source, left in now.runways.items()}
        yield _by("table", "stipt_runway_days", "Until the data of a table runs out.", runways)


def _by(label: str, name: str, meaning: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(name, meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family
