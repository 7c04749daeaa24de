"""From what a request says about its deadline to one instant, and the reason for it."""

import os
import re
from typing import NamedTuple

from stipt.calls.call import current_deadline
from stipt.config.watches import Deadline
from stipt.errors import StiptError
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.watches import measurements
from stipt.plans.build import build_plan
from stipt.plans.snapshot import Definition
from stipt.plans.table import Table
from stipt.rules.estimate import Estimate, estimate
from stipt.rules.watches.watch import Basis
from stipt.tables.catalog import Catalog
from stipt.timeline.durations import DAY, format_duration, roughly
from stipt.timeline.instants import Instant, format_instant, parse_instant
from stipt.timeline.zones import load_zone

LONGEST_WAIT = 3660 * DAY


class Reached(NamedTuple):
    at: Instant
    basis: Basis
    reason: str
    warnings: tuple[str, ...] = ()


def inherited_deadline() -> Instant | None:
    """The deadline of the job, probe or check inside which this code runs."""
    if (deadline := current_deadline.get()) is not None or not (text := os.environ.get("STIPT_DEADLINE")):
        return deadline
    try:
        return parse_instant(text, load_zone("UTC").tzinfo)
    except StiptError as error:
        raise StiptError(f"STIPT_DEADLINE: {error.message}", "correct it, or detach the watch") from None


def first_point(asked: Deadline, catalog: Catalog, now: Instant) -> Reached:
    """What `expires_on` comes to."""
    expression = asked.expires_on or ""
    catalog = catalog.supplying({"now": Table("now", "instants", (now,), "..", format_instant(now)[:10])})
    definition = Definition("kairos", expression, asked.tz or "UTC")
    plan = build_plan(definition, catalog, catalog.calendar(asked.calendar))
    if (at := plan.first_firing(now + 1, now + LONGEST_WAIT)) is None:
        raise StiptError("the expression has no point in the next ten years", "try it with `stipt next -e`")
    doubts = ("the deadline lies beyond what its tables cover",) * bool(
        plan.firings(at, at + 1).uncovered.any()
    )
    return Reached(at, "stated", f"the first point of `{expression[:200]}`", doubts)


def reach(
    tx: Transaction, asked: Deadline, point: Reached | None, limit: Instant | None, remote: str | None
) -> Reached:
    """Work out a request's deadline.

    `point` is that of `expires_on`, `limit` an inherited deadline, and `remote` a remote requester.
    """
    history = [each for _, each in measurements.history(tx, asked.kind, remote)] if asked.kind else []
    measured = estimate(asked.kind, history, asked.size) if asked.kind else None
    reached = point or _stated(asked, tx.now) or _measured(asked, measured, limit, tx.now)
    if limit is not None and limit <= reached.at:
        reason = f"cut to the deadline of the call that made it, {format_instant(limit)}"
        reached = Reached(limit, "inherited", reason, (*reached.warnings, f"the deadline was {reason}"))
    if reached.at <= tx.now:
        which = "inherited deadline" if reached.basis == "inherited" else "deadline"
        hint = "detach the watch, if it may outlive its caller" if reached.basis == "inherited" else None
        raise StiptError(f"the {which} {format_instant(reached.at)} is in the past", hint)
    if reached.at > tx.now + LONGEST_WAIT:
        raise StiptError("the deadline is more than ten years off")
    if measured and reached.basis != "measured" and reached.at - tx.now < measured.tail:
        warning = f"{roughly(reached.at - tx.now)} is likely too short: {measured.reason}"
        return reached._replace(warnings=(*reached.warnings, warning))
    return reached


def _stated(asked: Deadline, now: Instant) -> Reached | None:
    if asked.expires_in is not None:
        return Reached(now + asked.expires_in, "stated", f"stated as {format_duration(asked.expires_in)}")
    if asked.expires_at is not None:
        if not asked.tz and not re.search(r"(?i)(Z|:\d\d(\.\d+)?[+-]\d\d(:?\d\d)?)$", asked.expires_at):
            hint = "write it like 2027-01-31T17:00:00+01:00, or give --tz"
            raise StiptError(f"{asked.expires_at[:100]!r} is not an instant with an offset", hint)
        zone = load_zone(asked.tz or "UTC")
        return Reached(
            parse_instant(asked.expires_at, zone.tzinfo), "stated", f"stated as {asked.expires_at}"
        )
    return None


def _measured(asked: Deadline, measured: Estimate | None, limit: Instant | None, now: Instant) -> Reached:
    if measured:
        return Reached(now + measured.allow, "measured", measured.reason)
    if asked.kind:
        raise StiptError(
            f"there are no measurements of `{asked.kind}` to take a deadline from",
            f"state a deadline beside it, or record one: stipt measure --kind {asked.kind} --took 10m",
        )
    if limit is not None:
        return Reached(limit, "inherited", "")
    raise StiptError("a watch needs a deadline", "give --expires-in, --expires-at, --expires-on or --kind")
