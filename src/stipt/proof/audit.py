"""The recomputed plan, set against what was claimed."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache, cached_property, partial
from itertools import groupby, repeat
from operator import itemgetter
from typing import NamedTuple

from stipt.errors import ScheduleError, StiptError
from stipt.ledger.jobs.claimed import Claimed
from stipt.ledger.jobs.outlook import Outlook
from stipt.plans.plan import EVALUATOR_VERSION
from stipt.proof.evidence import Evidence
from stipt.rules.checkins.runs import EARLIEST
from stipt.rules.deliveries.delivery import Origin
from stipt.rules.deliveries.states import WENT_WRONG, DeliveryState
from stipt.rules.history.discrepancies import FIRST_INSTANT, is_instant
from stipt.rules.history.events import About
from stipt.rules.jobs.claim import USUAL_GRACE, firing_key, slot_of, stated_finish
from stipt.rules.jobs.firing import EXPLANATIONS, Gap, Reason
from stipt.rules.jobs.revision import END_OF_TIME, Revision
from stipt.rules.jobs.risk import settles
from stipt.timeline.durations import DAY, HOUR, SECOND
from stipt.timeline.instants import Instant, parse_instant
from stipt.timeline.zones import Zone, load_zone

WRONG = frozenset({*map(str, WENT_WRONG), "missed", "unplanned", "tampered"})
CLAIMED_WITHIN = 15 * SECOND
"""A point that has just come is `pending` for so long without a claim."""

MOST_FUTURE = 1_000_000
"""The most points of one job that an audit lists beyond now. Those of the past have no limit."""

_SLICE = 2000
"""About how many points are in memory at a time."""


class Row(NamedTuple):
    scheduled_at: Instant
    destination: str
    verdict: str
    revision: Revision | None
    uncovered: bool
    claimed: Claimed | None = None
    why: str | None = None
    """For a verdict that is not the state of a delivery."""
    tampered_key: str | None = None
    """The key of a delivery of which nothing else can be believed."""
    late: bool = False
    """Whether it was not done by its `finish_by`."""
    made_good: bool = False
    """Whether it went wrong, but a trigger of its point has succeeded."""

    @property
    def key(self) -> str | None:
        return self.claimed.key if self.claimed else self.tampered_key


_Planned = dict[tuple[Instant, str], tuple[Revision, bool]]
"""For each point and destination, its revision and whether it is uncovered."""


class JobAudit:
    """One job over one window. A date, or a time without an offset, is in the job's own zone."""

    def __init__(
        self, evidence: Evidence, job: str, start: date | str | None, end: date | str | None
    ) -> None:
        self.evidence, self.job = evidence, job
        self.revisions = evidence.revisions[job]
        self.notes: list[str] = []
        self.broken = False
        self.foresees = True
        """Whether a future row says that it will be skipped, which nobody could check in a proof."""
        self.zone = self._zone()
        self.hi = evidence.now + 1 if end is None else min(parse_instant(end, self.zone.tzinfo), END_OF_TIME)
        lo = min(0, self.hi) if start is None else parse_instant(start, self.zone.tzinfo)
        self.lo = max(lo, FIRST_INSTANT)
        if end is not None and self.hi < self.lo:
            raise StiptError(f"the window ends ({end}) before it starts ({start})")
        self.share_done = 0.0
        """How far `slices` has come."""
        self._plan = cache(evidence.plan)
        self._by_id = {revision.id: revision for revision in self.revisions}
        self._has_finish_by = any(revision.policy.finish_by for revision in self.revisions)

    def slices(self) -> Iterator[list[Row]]:
        """Its rows in order, a stretch of time after another."""
        self._refuse_a_long_future()
        self.evidence.inspect([self.job], self.lo, self.hi)
        first = min(revision.starts_at for revision in self.revisions)
        lo, span = self.lo, HOUR
        while lo < self.hi:
            hi = min(first if lo < first else lo + span, self.hi)
            rows = self._rows(lo, hi)
            if lo >= first:
                span = span * 4 if len(rows) < _SLICE // 4 else max(span * _SLICE // len(rows), 1)
            lo, start = hi, max(self.lo, first)
            self.share_done = max(hi - start, 0) / max(self.hi - start, 1)
            yield rows

    @cached_property
    def _outlook(self) -> Outlook | None:
        return self.evidence.outlook(self.revisions[-1]) if self.foresees else None

    def _refuse_a_long_future(self) -> None:
        current, span, count = self.revisions[-1], DAY, 0
        lo, end = current.window(max(self.lo, self.evidence.now + DAY), self.hi)
        with suppress(ScheduleError):  # The rows will say so.
            while lo < end and count <= MOST_FUTURE:
                hi = min(lo + span, end)
                found = len(self._plan(current.fingerprint).firings(lo, hi).points)
                lo, count, span = hi, count + found, span * 2 if found < MOST_FUTURE // 10 else span
        if count > MOST_FUTURE:
            message = f"the window holds more than {MOST_FUTURE:,} future points of the job {self.job}"
            raise StiptError(message, "end it sooner")

    def _rows(self, lo: Instant, hi: Instant) -> list[Row]:
        planned = self._planned(lo, hi)
        claims, rows = self.evidence.claimed(self.job, lo, hi), list[Row]()
        if self.evidence.suspects.all:
            claims, rows = self._set_aside_tampered(claims, planned, lo, hi)
        why: str | None
        remedies: dict[tuple[Instant, str], str] = {}
        for claim in claims:
            place, revision = claim[:2], self._by_id.get(claim.revision)
            if claim.origin == "manual":
                verdict, why = "manual", f"triggered by hand: {claim.state}"
                if claim.state == DeliveryState.DELIVERED:
                    remedies.setdefault(place, claim.key)
            elif claim.origin == Origin.UNPLANNED:
                verdict, why = "unplanned", f"it ran outside the plan: {claim.state}"
            elif doubt := self._doubt(claim, revision, place in planned):
                verdict, why = "unplanned", doubt
            else:
                planned.pop(place, None)
                facts = (claim.state, revision, bool(claim.uncovered), claim, None, None, False, False)
                rows.append(_row(place + facts))
                continue
            rows.append(Row(*place, verdict, revision, bool(claim.uncovered), claim, why))
        gaps = self.evidence.gaps(self.job, lo, hi) if planned else ()
        starts = [gap.starts_at for gap in gaps]
        for (point, to), (revision, uncovered) in planned.items():
            gap = gaps[bisect_right(starts, point) - 1] if starts and starts[0] <= point else None
            verdict, why = self._unclaimed(point, revision, gap if gap and point < gap.ends_at else None)
            if verdict == "future" and revision is self.revisions[-1] and self._outlook:
                why = (skip := self._outlook.why_skipped(point, uncovered)) and f"it will be skipped: {skip}"
            rows.append(Row(point, to, verdict, revision, uncovered, None, why))
        rows.sort(key=_ORDER)
        if remedies:
            rows = [_made_good(row, remedies.get(row[:2])) for row in rows]
        return self._with_lateness(rows) if self._has_finish_by else rows

    def _with_lateness(self, rows: list[Row]) -> list[Row]:
        """The rows, with those marked that were not done by their `finish_by`, not even by a trigger."""
        judged = []
        for _, same in groupby(rows, _ORDER):
            group = list(same)
            claims = [row.claimed for row in group if row.claimed]
            for row in group:
                by = self._finish_by(row)
                late = (
                    by is not None
                    and by < self.evidence.now
                    and not any(settles(it.state, it.finished_at, by, own=it is row.claimed) for it in claims)
                )
                if late and row.verdict == "waiting" and row.revision and row.revision.policy.checkin:
                    row = row._replace(verdict="missed", why="no word came, and no runner has come since")
                judged.append(row._replace(late=True) if late else row)
        return judged

    def _finish_by(self, row: Row) -> Instant | None:
        if row.claimed:
            return None if row.verdict == "unplanned" else row.claimed.finish_by
        if row.verdict != "missed" or row.revision is None:
            return None
        return stated_finish(row.revision.policy, self._plan(row.revision.fingerprint).zone, row.scheduled_at)

    def _set_aside_tampered(
        self, claims: Iterable[Claimed], planned: _Planned, lo: Instant, hi: Instant
    ) -> tuple[list[Claimed], list[Row]]:
        """The claims that are left to judge, and a row for each that its events contradict.

        That row stands where its events put it. One without any, which the plan refutes too, is `unplanned`.
        """
        suspects, left = self.evidence.suspects, []
        tampered = suspects.deliveries(self.job, lo, hi)
        for claim in claims:
            place, suspect = claim[:2], suspects.by_key[About.DELIVERY].get(claim.key)
            if suspect is None or (not suspect.has_events and self._is_unplanned(claim, place in planned)):
                left.append(claim)
            elif not suspect.expected:
                tampered.append((int(claim.scheduled_at), str(claim.destination), suspect))
        rows = []
        for point, to, suspect in tampered:
            revision, uncovered = planned.pop((point, to), (None, False))
            rows.append(Row(point, to, "tampered", revision, uncovered, None, suspect.why, suspect.key))
        return left, rows

    def _is_unplanned(self, claim: Claimed, is_planned: bool) -> bool:
        times = (
            claim.scheduled_at,
            claim.woken_at,
            claim.claimed_at,
            claim.started_at or 0,
            claim.finished_at or 0,
        )
        readable = (
            all(map(is_instant, times))
            and isinstance(claim.attempts, int)
            and isinstance(claim.destination, str)
        )
        revision = self._by_id.get(claim.revision)
        return readable and claim.origin != Origin.MANUAL and bool(self._doubt(claim, revision, is_planned))

    def _planned(self, lo: Instant, hi: Instant) -> _Planned:
        planned: _Planned = {}
        for revision in self.revisions:
            start, end = revision.window(lo, hi)
            if start == end:
                continue
            if revision.evaluator != EVALUATOR_VERSION:
                self._note(
                    revision,
                    f"was evaluated by version {revision.evaluator}, and this is {EVALUATOR_VERSION}",
                )
            try:
                points, uncovered = self._plan(revision.fingerprint).firings(start, end)
            except ScheduleError as error:
                self.broken = True
                self._note(revision, f"cannot be recomputed: {error.message}")
                continue
            facts = (revision, False), (revision, True)
            for destination in revision.policy.to:
                places = zip(points.tolist(), repeat(destination))
                planned.update(zip(places, map(facts.__getitem__, uncovered.tolist()), strict=True))
        return planned

    def _doubt(self, claim: Claimed, revision: Revision | None, is_planned: bool) -> str | None:
        """Why no runner can have written this row, if none can."""
        point = claim.scheduled_at
        if revision is None:
            return "it names no revision of this job"
        try:
            plan, policy = self._plan(revision.fingerprint), revision.policy
            if not is_planned:
                excused = claim.origin == Origin.BACKFILL or revision.reached_before_rewinding(point)
                its_own = claim.destination in policy.to and len(plan.firings(point, point + 1).points)
                if not (excused and its_own):
                    return "the plan has no such point"
        except ScheduleError:
            return "its revision cannot be recomputed"
        label, asof = plan.event(point, policy.label_from)
        slot = slot_of(policy.once_per, point, plan)
        if claim.key != firing_key(self.evidence.app, self.job, slot, label, claim.destination, asof):
            return "its key is not that of this point"
        if claim.state == "delivered" and (claim.started_at is None or claim.finished_at is None):
            return "it is delivered without having been sent"
        earliest = point - EARLIEST * policy.checkin
        return (
            None if claim.state in _STATES and claim.claimed_at >= earliest else "no runner writes such a row"
        )

    def _unclaimed(self, point: Instant, revision: Revision, gap: Gap | None) -> tuple[str, str | None]:
        now, pruned_before = self.evidence.now, self.evidence.pruned_before
        if (suspects := self.evidence.suspects).all and (suspect := suspects.of_unclaimed(self.job, point)):
            return "tampered", suspect.text
        if pruned_before is not None and point < pruned_before:
            return "pruned", None
        if gap:
            return "missed" if gap.reason.is_fault else "skipped", EXPLANATIONS[gap.reason]
        if point > now:
            return "future", None
        if revision.is_paused_at(point):
            return "skipped", EXPLANATIONS[Reason.PAUSED]
        if point < revision.cursor:
            return "missed", "a runner passed it, but the ledger has no row for it"
        if revision.policy.checkin and now <= self._owed_by(revision, point):
            return "waiting", "no word has come yet"
        if now - point < CLAIMED_WITHIN:
            return "pending", "it has only just come"
        return "missed", "no runner has come for it" + ", yet" * (now - point < revision.policy.lookback)

    def _owed_by(self, revision: Revision, point: Instant) -> Instant:
        zone = self._plan(revision.fingerprint).zone
        return stated_finish(revision.policy, zone, point) or point + USUAL_GRACE

    def _note(self, revision: Revision, text: str) -> None:
        if (note := f"Job {self.job}: the revision {revision.fingerprint[:12]} {text}.") not in self.notes:
            self.notes.append(note)

    def _zone(self) -> Zone:
        try:
            return self.evidence.plan(self.revisions[-1].fingerprint).zone
        except ScheduleError:
            return load_zone("UTC")


def _made_good(row: Row, remedy: str | None) -> Row:
    """`remedy` is the key of a trigger of the row's point that has succeeded, if there is one."""
    if remedy is None or row.verdict not in _MENDABLE:
        return row
    said = f"made good by {remedy}, which was triggered by hand"
    return row._replace(why=f"{row.why}; {said}" if row.why else said, made_good=True)


_MENDABLE = WRONG - {"unplanned", "tampered"}
_row = partial(tuple.__new__, Row)
"""`Row._make`, at a third of the cost."""
_ORDER = itemgetter(0, 1)
_STATES = frozenset(map(str, DeliveryState))


def audits(evidence: Evidence, start: date | str | None, end: date | str | None) -> list[JobAudit]:
    """The audit of each job. Their rows are set against their events in one go."""
    planned = [JobAudit(evidence, job, start, end) for job in evidence.revisions]
    if planned:
        lo, hi = min(each.lo for each in planned), max(each.hi for each in planned)
        evidence.inspect(evidence.revisions.keys(), lo, hi)
    return planned
