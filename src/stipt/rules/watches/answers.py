"""What is sent to a watch: an answer, a rejection or progress."""

from typing import NamedTuple

from stipt.errors import Conflict, StiptError
from stipt.rules.watches.conditions import storable
from stipt.rules.watches.states import Change, WatchState
from stipt.rules.watches.steps import Step, answer_late, complete, end
from stipt.rules.watches.warnings import warn, with_progress
from stipt.rules.watches.watch import Awaited, Watch
from stipt.timeline.durations import roughly
from stipt.timeline.instants import Instant


class Answer(NamedTuple):
    text: str | None
    by: str | None
    """Who gives it. None where it comes of other watches, and no one person has."""
    remark: str | None = None


def resolve(watch: Watch, answer: Answer, now: Instant, *, answered_late: bool = False) -> Step:
    """Give a watch an answer that was sent.

    It is taken once, however late, and the same answer again changes nothing. `answered_late` says that the
    watch has expired, and that a late answer has been reported. A requester's answer to its own probe says
    nothing about how long the work took, so it is marked and not measured.
    """
    _refuse_for_a_group(watch)
    answered = watch.state == WatchState.COMPLETED or answered_late
    if answered and watch.answer == (answer.text and storable(answer.text)):
        return Step(watch)
    if answered_late:
        raise Conflict(f"the watch {watch.id} has expired, and already has a late answer", "that one stands")
    if watch.state != WatchState.EXPIRED:
        _require_waiting(watch)
    if (choices := watch.request.choice_list) and answer.text not in choices:
        raise StiptError(
            "the answer is not one of the choices", f"give one of {', '.join(map(repr, choices))}"
        )
    if watch.request.every is not None and answer.by == watch.request.requester:
        return take(watch, answer, now, "its own requester resolved it")._replace(measurement=None)
    remark = f" ({answer.remark})" if answer.remark else ""
    return take(watch, answer, now, f"{answer.by} answered{remark}" if watch.request.ask else None)


def expires_first(watch: Watch, now: Instant) -> bool:
    """Whether it must expire before it takes an answer. An approval is not in time for want of a runner."""
    timed = watch.request.awaits in (Awaited.QUESTION, Awaited.CALLBACK)
    return timed and watch.waiting and now > watch.expires_at


def take(watch: Watch, answer: Answer, now: Instant, what: str | None = None) -> Step:
    """Complete a waiting watch, or tell of the late answer to one that has expired."""
    watch = watch._replace(answered_by=answer.by)
    if watch.state == WatchState.EXPIRED:
        return answer_late(watch, "late_answer", answer.text, now, what or "its answer came")
    what = what or "the answer came"
    if now <= watch.expires_at:
        return complete(watch, answer.text, now, what)
    reason = f"{what} {roughly(now - watch.expires_at)} after the deadline, before anything had ended it"
    watch = watch._replace(answer=answer.text and storable(answer.text), late=True)
    return end(watch, Change.ANSWERED, reason, now)


def reject(watch: Watch, by: str, why: str | None, now: Instant) -> Step:
    """End a waiting watch as failed, by somebody's word. Their saying it again changes nothing."""
    _refuse_for_a_group(watch)
    if watch.state == WatchState.FAILED and watch.answered_by == by:
        return Step(watch)
    _require_waiting(watch)
    watch = watch._replace(answered_by=by, late=now > watch.expires_at)
    return end(watch, Change.REJECTED, f"rejected by {by}" + (f": {why}" if why else ""), now)


def progress(watch: Watch, share: float | None, note: str | None, now: Instant) -> Step:
    """Take word that the work goes on. It never moves the deadline."""
    _refuse_for_a_group(watch)
    _require_waiting(watch)
    watch = with_progress(watch.after(Change.PROGRESSED), share, now)._replace(note=note or watch.note)
    return warn(watch, now) if now < watch.expires_at else Step(watch)


def _require_waiting(watch: Watch) -> None:
    if not watch.waiting:
        late = watch.state == WatchState.EXPIRED and watch.answered_by is None
        hint = "an answer is still taken, as a late one" if late else "an ending is final"
        raise Conflict(f"the watch {watch.id} has ended as {watch.state}: {watch.reason}", hint)


def _refuse_for_a_group(watch: Watch) -> None:
    if members := watch.request.member_ids:
        raise Conflict(
            f"the watch {watch.id} is a group, which its members end", f"one of those is {members[0]}"
        )
