"""What a look, a signal or the deadline does to a watch, and what its requester is told."""

from typing import Literal, NamedTuple, cast

from stipt.errors import Conflict
from stipt.rules.estimate import Measurement
from stipt.rules.watches.conditions import Observation, Readiness, storable
from stipt.rules.watches.states import Change, WatchState
from stipt.rules.watches.watch import Basis, Watch, estimated_finish, is_last_look
from stipt.timeline.durations import SECOND, Duration, roughly
from stipt.timeline.instants import Instant, format_instant

ERRORS_TOLERATED = 3
ON_TIME = SECOND
"""A last look that starts within this of the deadline speaks for the deadline."""
_EARLIEST_WARNING = 0.05
"""The share of the time allowed that passes before an estimated finish is believed."""
_QUOTED = 200

ReportEvent = Literal[
    "completed", "failed", "expired", "cancelled", "late_answer", "late_change", "at_risk", "degraded"
]
WARNINGS: tuple[ReportEvent, ...] = ("at_risk", "degraded")
"""The reports that raise no alert when they go unread."""


class LookResult(NamedTuple):
    """One look: what the probe found, and what the check did if it ran."""

    started_at: Instant
    probe: Observation | None
    """What the probe found. None if there is nothing to look at, or the deadline cut the look off."""
    check: Observation | None = None
    looked: bool = True
    """False for an error that was met without looking."""
    after_downtime: bool = False


class Step(NamedTuple):
    """A watch as a rule leaves it, with what is to be reported and measured in the same transaction."""

    watch: Watch
    report: tuple[ReportEvent, str] | None = None
    measurement: Measurement | None = None


def after_look(watch: Watch, seen: LookResult, now: Instant) -> Step:
    """What follows from a look: an ending, a warning, or only that it is counted."""
    if not watch.open:
        return Step(watch)
    noted = _note(watch, seen, now)
    if not watch.waiting:
        return _while_lingering(watch, noted, seen, now)
    found = [observed for observed in (seen.check, seen.probe) if observed]
    late = seen.after_downtime or seen.started_at > watch.expires_at + ON_TIME
    late = late and is_last_look(watch, seen.started_at)
    if failed := next((each for each in found if each.readiness is Readiness.FAILED), None):
        return _end(noted._replace(late=late), Change.WORK_FAILED, f"the work failed: {failed.detail}", now)
    verdict = seen.check if watch.request.has_check else seen.probe
    if verdict and verdict.readiness is Readiness.READY:
        return _complete(noted, verdict.text, now, late=late)
    if broken := next((each for each in found if each.readiness is Readiness.BROKEN), None):
        return _end(noted, Change.CANNOT_LOOK, f"could not look, and never will: {broken.detail}", now)
    return _expire(noted, now) if is_last_look(watch, seen.started_at) else _warn(noted, now)


def expire_unseen(watch: Watch, why: str, now: Instant) -> Step:
    """End a watch whose time has run out, for a runner that cannot look at it."""
    if not watch.waiting:
        return Step(watch._replace(open=False))
    return _expire(watch._replace(error=why), now)


def cancel(watch: Watch, by: str, now: Instant) -> Step:
    """End a waiting watch as cancelled.

    Cancelling it again changes nothing. After any other ending it raises `Conflict`.
    """
    if watch.state == WatchState.CANCELLED:
        return Step(watch)
    return _end(watch, Change.CANCELLED, f"cancelled by {by}", now)


def abandon(watch: Watch, fault: str, now: Instant) -> Step:
    """End a watch for which what came of a look, or of the deadline, cannot be recorded."""
    if not watch.waiting:
        return Step(watch._replace(open=False))
    return _end(
        watch, Change.CANNOT_LOOK, f"could not look: the ledger cannot record what was seen ({fault})", now
    )


def resolve(watch: Watch, answer: str | None, now: Instant, *, answered_late: bool = False) -> Step:
    """Give a watch an answer that was sent.

    It is taken once, however late, and the same answer again changes nothing. `answered_late` says that the
    watch has expired, and that a late answer has been reported.
    """
    if (watch.state == WatchState.COMPLETED or answered_late) and watch.answer == (
        answer and storable(answer)
    ):
        return Step(watch)
    if answered_late:
        raise Conflict(f"the watch {watch.id} has expired, and already has a late answer", "that one stands")
    if watch.state == WatchState.EXPIRED:
        return _late(watch, "late_answer", answer, now, "its answer came")
    if now <= watch.expires_at:
        return _complete(watch, answer, now, late=False)
    reason = (
        f"the answer came {roughly(now - watch.expires_at)} after the deadline, before anything had ended it"
    )
    return _end(watch._replace(answer=answer and storable(answer), late=True), Change.ANSWERED, reason, now)


def overdue_by(watch: Watch, now: Instant) -> Duration | None:
    """For how long it should have been over, if it is still waiting."""
    return now - watch.expires_at if watch.waiting and now > watch.expires_at + ON_TIME else None


def extend(watch: Watch, to: Instant, basis: Basis, reason: str) -> Step:
    """Move the deadline of a waiting watch.

    Raises `Conflict` if the watch has ended, or if the new deadline is earlier.
    """
    watch = watch.after(Change.EXTENDED)
    if to < watch.expires_at:
        raise Conflict(
            f"{format_instant(to)} is before the deadline {format_instant(watch.expires_at)}",
            "a duration counts from now. To end a watch early, cancel it",
        )
    if to == watch.expires_at:
        return Step(watch)
    return Step(
        watch._replace(expires_at=to, deadline_basis=basis, deadline_reason=reason, told_at_risk=False)
    )


def _note(watch: Watch, seen: LookResult, now: Instant) -> Watch:
    """Keep what was seen. An error leaves the last observation, and is never a change."""
    probe, check = seen.probe, seen.check
    if probe is None:
        return watch
    watch = watch._replace(looks=watch.looks + seen.looked, looked_at=seen.started_at)
    if probe.saw:
        watch = _observe(watch, probe, seen.started_at)
    if probe.retry_after and not probe.saw:
        watch = watch._replace(resume_at=min(now + probe.retry_after, watch.lingers_until))
    if check and check.saw:
        checked = watch.mark if probe.saw else watch.checked_mark
        return watch._replace(checked_mark=checked, detail=check.detail, errors=0, error=None)
    if fault := check or (None if probe.saw else probe):
        error = f"the check failed: {fault.detail}" if check else fault.detail
        return watch._replace(errors=watch.errors + 1, error=error)
    undecided = watch.request.has_check and watch.mark != watch.checked_mark
    return watch._replace(errors=0, error=None) if watch.errors and not undecided else watch


def _observe(watch: Watch, probe: Observation, at: Instant) -> Watch:
    watch = watch._replace(seen_at=at)
    if probe.mark != watch.mark:
        observation = probe.text and storable(probe.text)
        watch = watch._replace(observation=observation, detail=probe.detail, mark=probe.mark, mark_since=at)
    if probe.progress is not None:
        watch = watch._replace(progress=probe.progress)
        if watch.first_progress is None or probe.progress < watch.first_progress:
            watch = watch._replace(first_progress=probe.progress, first_progress_at=at)
    return watch


def _warn(watch: Watch, now: Instant) -> Step:
    if watch.errors >= ERRORS_TOLERATED and not watch.told_degraded:
        text = (
            f"{_title(watch)} could not look {watch.errors} times in a row: {watch.error}. "
            f"It keeps trying until {format_instant(watch.expires_at)}."
        )
        return Step(watch._replace(told_degraded=True), ("degraded", text))
    if not watch.told_at_risk and (outlook := _bad_outlook(watch, now)):
        text = (
            f"{_title(watch)} is at risk: the work is {watch.progress:.0%} done and {outlook}. "
            f"The deadline is {format_instant(watch.expires_at)}, unless you extend it."
        )
        return Step(watch._replace(told_at_risk=True), ("at_risk", text))
    return Step(watch)


def _bad_outlook(watch: Watch, now: Instant) -> str | None:
    if watch.progress is None:
        return None
    spent = (now - watch.request.created_at) / (watch.expires_at - watch.request.created_at)
    if (finish := estimated_finish(watch)) is None:
        return "half of the time has passed" if spent > 1 / 2 else None
    if finish > watch.expires_at and spent >= _EARLIEST_WARNING:
        return f"would finish at about {format_instant(finish - finish % SECOND)}"
    return None


def _complete(watch: Watch, answer: str | None, now: Instant, *, late: bool) -> Step:
    watch = watch._replace(answer=answer and storable(answer), late=late)
    if late:  # Nobody knows how long the work took, so nothing is measured.
        reason = (
            f"the answer was found {roughly(now - watch.expires_at)} late. Nothing was looking at the "
            "deadline, so it may have come after it"
        )
        return _end(watch, Change.ANSWERED, reason, now)
    step = _end(
        watch, Change.ANSWERED, f"the answer came after {roughly(now - watch.request.created_at)}", now
    )
    return step._replace(measurement=Measurement(now - watch.request.created_at, True, watch.request.size))


def _expire(watch: Watch, now: Instant) -> Step:
    deadline, known_until = format_instant(watch.expires_at), watch.seen_at
    if watch.request.every is None:
        reason, known_until = f"it did not happen: no signal came by {deadline}", watch.expires_at
    elif watch.error:
        reason = f"could not look at the deadline, {deadline}, so it may or may not be done: {watch.error}"
    elif watch.request.has_check and watch.mark != watch.checked_mark:
        reason = f"could not look at the deadline, {deadline}: no check was left for the last change"
    else:
        reason = f"it did not happen by {deadline}" + (f" ({watch.detail})" if watch.detail else "")
    step = _end(watch, Change.TIME_UP, reason, now)
    at_least = known_until and Measurement(
        min(known_until, now) - watch.request.created_at, False, watch.request.size
    )
    return Step(step.watch._replace(open=now < watch.lingers_until), step.report, at_least or None)


def _while_lingering(before: Watch, watch: Watch, seen: LookResult, now: Instant) -> Step:
    probe = seen.probe
    if probe and probe.saw and watch.request.has_check:
        if before.mark not in (None, probe.mark):
            return _late(watch, "late_change", None, now, "its probe saw a change, not checked,")
    elif probe and probe.readiness is Readiness.READY:
        return _late(watch, "late_answer", probe.text, now, "its answer was found")
    hopeless = probe is not None and probe.readiness in (Readiness.FAILED, Readiness.BROKEN)
    return Step(watch._replace(open=not hopeless and seen.started_at < watch.lingers_until))


def _late(watch: Watch, event: ReportEvent, answer: str | None, now: Instant, what: str) -> Step:
    watch = watch.after(Change.ANSWERED_LATE)._replace(answer=answer and storable(answer), open=False)
    text = f"{_title(watch)} had expired, and {what} {roughly(now - watch.expires_at)} after the deadline."
    return Step(
        watch,
        (event, text + _quote(watch)),
        Measurement(now - watch.request.created_at, True, watch.request.size),
    )


def _end(watch: Watch, change: Change, reason: str, now: Instant) -> Step:
    watch = watch.after(change)._replace(open=False, ended_at=now, reason=reason)
    verb = "was" if change is Change.CANCELLED else f"{watch.state}:"
    return Step(
        watch, (cast(ReportEvent, watch.state.value), f"{_title(watch)} {verb} {reason}.{_quote(watch)}")
    )


def _title(watch: Watch) -> str:
    return f"Watch {watch.id} ({watch.request.name})"


def _quote(watch: Watch) -> str:
    label, text = ("Answer", watch.answer) if watch.answer else ("Last observation", watch.observation)
    words = " ".join((text or "")[: 2 * _QUOTED].split())
    return f" {label}: {words[:_QUOTED]}{'…' * (len(words) > _QUOTED)}" if words else ""
