"""Reading and dismissing deliveries, and testing a destination."""

import logging
import secrets
from contextlib import aclosing
from datetime import UTC, date

from stipt.calls.call import Call, make_call
from stipt.calls.destinations import Destinations
from stipt.errors import LedgerRetired, LedgerUnavailable, NotFound, nearest
from stipt.ledger.db.transaction import Topic, Transaction
from stipt.ledger.deliveries import recovery
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.views import delivery_views
from stipt.ledger.history.writing import note
from stipt.models.deliveries import DeliveryView, Tested
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.rules.history.events import Act
from stipt.rules.history.replay import OUTCOMES
from stipt.rules.messages import encode, make_key
from stipt.services.context import Context
from stipt.timeline.instants import format_instant, parse_instant

log = logging.getLogger("stipt")


def logs(
    context: Context, job_or_key: str, *, limit: int = 20, before: date | str | None = None
) -> list[DeliveryView]:
    with context.ledger.read() as tx:
        if deliveries.is_job(tx, job_or_key) or context.declares(job_or_key):
            found = deliveries.newest(
                tx, job_or_key, limit, None if before is None else parse_instant(before, UTC)
            )
        else:
            try:
                found = [deliveries.find(tx, job_or_key)]
            except NotFound:
                hint = nearest(job_or_key, context.declared_settings()) or "`stipt jobs` lists the jobs"
                raise NotFound(f"there is no job or key `{job_or_key}`", hint) from None
        job = found[0].job if found else None
        return delivery_views(tx, found, context.zone_of(tx, job) if job else UTC)


def jobs_that_a_test_runs(context: Context, name: str) -> list[str]:
    """The declared jobs whose real work a test of this destination would do. A file or a chat does none."""
    settings = context.config.destinations.get(name)
    if settings and (settings.file or settings.notify) and name not in context.code_destinations:
        return []
    return sorted(job for job, its in context.declared_settings().items() if name in its.to)


async def try_destination(context: Context, name: str, act: Act) -> Tested:
    if not context.has_destination(name):
        raise NotFound(f"there is no destination `{name}`", nearest(name, context.destination_names()))
    key = make_key("t", secrets.token_hex(16))
    outcome = await _test_call(context, name, key)
    try:
        await context.ledger.write_async(_record_test, name, outcome, act)
    except (LedgerRetired, LedgerUnavailable) as error:
        log.warning("the test was made, but is not in the history: %s", error.message)
    return Tested(ok=outcome.result is Result.ACCEPTED, key=key, detail=outcome.detail, output=outcome.output)


def _record_test(tx: Transaction, name: str, outcome: Outcome, act: Act) -> None:
    with tx.acting(act):
        note(tx, "tested", destination=name, outcome=OUTCOMES[outcome.result])
    if outcome.result is Result.ACCEPTED:
        recovery.count_test(tx, name, outcome)
        tx.wake(Topic.DELIVERIES)


async def _test_call(context: Context, name: str, key: str) -> Outcome:
    clock = context.ledger.clock
    settings = {each: its for each, its in context.config.destinations.items() if each == name}
    message = {
        "type": "firing",
        "key": key,
        "app": context.ledger.app,
        "job": "test",
        "label": None,
        "scheduled_at": (stamp := format_instant(clock.now())),
        "date": stamp[:10],
        "previous_at": None,
        "recovered": False,
        "waited_for": None,
        "text": f"A test of the destination {name}",
        "data": None,
    }
    async with aclosing(Destinations(settings, context.folder, context.code_destinations)) as opened:
        destination = opened.get(name)
        assert destination is not None
        call = Call(key, encode(message), clock.now() + destination.timeout, 1, clock, name)
        return await make_call(destination, call, context.redact)
