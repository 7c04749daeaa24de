"""Everything that can be done from a page, as one table. `acting` takes each through the same steps."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from stipt.app.remote import Remote
from stipt.config.fields import validate
from stipt.config.watches import Deadline
from stipt.errors import Conflict, StiptError
from stipt.models.deliveries import DeliveryView
from stipt.models.jobs import JobView
from stipt.models.watches import Watch
from stipt.services import remedies
from stipt.services.context import Context
from stipt.services.expectations import Kind
from stipt.services.jobs.listing import jobs_named
from stipt.services.watches.making import Groundwork
from stipt.web.forms import as_offered
from stipt.web.notices import Notice
from stipt.web.wording import firing_name, moment_text
from stipt.wording import counted


class Order(NamedTuple):
    """An action that somebody has asked for, and its target as it stands."""

    caller: Remote
    context: Context
    form: Mapping[str, str]
    name: str
    """The target's name, for people."""
    target: JobView | DeliveryView | Watch | None

    @property
    def subject(self) -> str:
        return self.form.get("subject", "")

    @property
    def reason(self) -> str | None:
        return self.form.get("reason")

    @property
    def state(self) -> str | None:
        return self.target.state if self.target else None


class Action(NamedTuple):
    label: str
    kind: Kind | None
    run: Callable[[Order], Notice]
    effect: str
    """What it will do, as its question says."""
    asks: Callable[[Order], bool] = lambda _: False
    """Whether it is done only after a question."""
    unless: tuple[str, ...] = ()
    """The events by which somebody has overtaken it."""
    any_state: bool = False
    """Whether its own service knows best in which states it may be done."""
    for_requesters: bool = False

    @property
    def always_asks(self) -> bool:
        return self.asks is _always


def _pause(order: Order) -> Notice:
    order.caller.app.pause(order.subject, until=order.form.get("until"), reason=order.reason)
    until = f" until {given}" if (given := order.form.get("until")) else ""
    until = until.replace("until", "for") if until.endswith(tuple("dhmsw")) else until
    undo = (
        None if order.state == "paused" else {"name": "resume", "subject": order.subject, "state": "paused"}
    )
    return Notice(text=f"{order.name} is paused{until}.", undo=undo)


def _resume(order: Order) -> Notice:
    order.caller.app.resume(order.subject, reason=order.reason)
    undo = {"name": "pause", "subject": order.subject, "state": "active"}
    if isinstance(order.target, JobView) and order.target.paused_until:
        undo["until"] = order.target.paused_until.isoformat()
    text = f"{order.name} is resumed. The points of its pause stay skipped."
    return Notice(text=text, undo=undo if order.state == "paused" else None)


def _trigger(order: Order) -> Notice:
    at, downstream = order.form.get("at"), bool(order.form.get("downstream"))
    made = order.caller.app.trigger(order.subject, at=at, downstream=downstream, reason=order.reason)
    behind = dict.fromkeys(each.job for each in made if each.job and each.job != order.subject)
    point = f" for {moment_text(made[0].scheduled_at)}" if at else ""
    following = f", and after it {', '.join(behind)}" if behind else ""
    gate = " It waits at its gate." * (made[0].state == "waiting")
    return Notice(text=f"{order.name} is triggered{point}{following}.{gate}", delivery=made[0].key)


def _checkin(order: Order) -> Notice:
    if (run := order.caller.app.checkin(order.subject, reason=order.reason)) is None:
        return Notice(text=f"{order.name} is paused, so nothing was recorded.", tone="late")
    return Notice(text=f"{firing_name(run)} is recorded as done.", delivery=run.key)


def _backfill(order: Order) -> Notice:
    start, end = order.form.get("start", ""), order.form.get("end", "")
    if made := order.caller.app.backfill(order.subject, start, end, reason=order.reason):
        return Notice(text=f"{order.name} is backfilled with {counted(len(made), 'delivery')}.")
    return Notice(text=f"Nothing was left to backfill for {order.name} in that window.", tone="late")


def _resend(order: Order) -> Notice:
    job = order.target.job if isinstance(order.target, DeliveryView) else None
    if job and any(each.state == "removed" for each in jobs_named(order.context, [job])):
        raise Conflict(f"the job `{job}` has been removed")
    sent = order.caller.app.resend(order.subject, reason=order.reason)
    gate = " It waits at its gate." * (sent.state == "waiting")
    return Notice(text=f"{firing_name(sent)} is resent.{gate}", delivery=sent.key)


def _release(order: Order) -> Notice:
    order.caller.app.release(order.subject, reason=order.reason)
    return Notice(text=f"{order.name} is released.", delivery=order.subject)


def _kill(order: Order) -> Notice:
    order.caller.app.kill(order.subject, reason=order.reason)
    return Notice(text=f"The runner has been told to stop {order.name}.", delivery=order.subject)


def _dismiss(order: Order) -> Notice:
    return _dismissed(order.caller.app.dismiss(order.subject, reason=order.reason))


def _dismiss_groups(order: Order) -> Notice:
    keys = order.subject.split()
    return _dismissed(remedies.dismiss_groups(order.context, keys, order.caller.name, order.reason))


def _dismissed(count: int) -> Notice:
    if not count:
        return Notice(text="Nothing was left to dismiss.", tone="late")
    return Notice(text=f"Dismissed {counted(count, 'failure or alert', 'failures and alerts')}.")


def _cancel(order: Order) -> Notice:
    order.caller.cancel(order.subject, order.reason)
    return Notice(text=f"{order.name} is cancelled.")


def _extend(order: Order) -> Notice:
    if not (until := order.form.get("until", "").strip()):
        raise StiptError("give the new deadline", "a duration from now, such as 2h, or a time in UTC")
    given = {"expires_in": until} if until.endswith(tuple("dhmsw")) else {"expires_at": until, "tz": "UTC"}
    asked = validate(Deadline, {**given, "reason": order.reason}, "")
    watch = order.caller.watches.extend(order.subject, asked, Groundwork(None, None))
    return _warned(f"{order.name} now waits until {moment_text(watch.expires_at)} UTC.", watch)


def _answer(order: Order) -> Notice:
    assert isinstance(order.target, Watch)
    text, choices = order.form.get("answer"), order.target.choices
    if order.target.ask and not (text and text.strip()):
        raise StiptError("choose an answer first" if choices else "write an answer first")
    watch = order.caller.watches.resolve(order.subject, text and as_offered(text, choices), order.reason)
    return _warned(f"{order.name} is answered.", watch)


def _reject(order: Order) -> Notice:
    watch = order.caller.watches.reject(order.subject, order.reason)
    return Notice(text=f"{order.name} is rejected, and {watch.requester} has been told.")


def _ack(order: Order) -> Notice:
    order.caller.ack(ids := order.subject.split() or [""], order.reason)
    return Notice(text=f"Marked {counted(len(ids), 'report')} as read.")


def _warned(text: str, watch: Watch) -> Notice:
    warnings = [f"{each[0].upper()}{each[1:]}." for each in watch.warnings]
    return Notice(text=" ".join([text, *warnings]), tone="late" if warnings else "good")


def _always(_: Order) -> bool:
    return True


ACTIONS: Mapping[str, Action] = {
    "pause": Action(
        "Pause",
        "job",
        _pause,
        "Its points are skipped while it is paused, and so are its firings that have not started yet. "
        "Resuming does not bring them back.",
        asks=lambda order: remedies.has_unstarted(order.context, order.subject),
    ),
    "resume": Action("Resume", "job", _resume, "It fires again from now on."),
    "trigger": Action(
        "Trigger",
        "job",
        _trigger,
        "It runs under a fresh key: now, or for a past point once more, even if that point succeeded.",
        asks=lambda order: bool(order.form.get("at") or order.form.get("downstream")),
        unless=("triggered", "resent", "released"),
        any_state=True,
    ),
    "checkin": Action(
        "Mark done",
        "job",
        _checkin,
        "Something else runs this job. This records a success, so that what waits for it goes on.",
        asks=_always,
        unless=("delivered",),
        any_state=True,
    ),
    "backfill": Action(
        "Backfill",
        "job",
        _backfill,
        "It fires the past points in a window, except those that have run or may have run.",
        asks=_always,
        any_state=True,
    ),
    "resend": Action(
        "Resend",
        "delivery",
        _resend,
        "It is sent once more, with the same key and message. If it took effect before, it may do so twice.",
        asks=lambda order: order.state in ("delivered", "unknown"),
        unless=("resent",),
    ),
    "release": Action(
        "Release",
        "delivery",
        _release,
        "It runs now, without what it was to wait for.",
        asks=_always,
        unless=("released",),
    ),
    "kill": Action(
        "Kill",
        "delivery",
        _kill,
        "Its call is stopped where it is. It ends as failed, and is not repeated.",
        asks=_always,
        unless=("resent",),
    ),
    "dismiss": Action(
        "Dismiss", None, _dismiss, "It no longer counts as a problem. It stays in the history and the audit."
    ),
    "dismiss-all": Action(
        "Dismiss",
        None,
        _dismiss_groups,
        "They no longer count as problems. Whatever has failed since the page was drawn still does.",
        asks=_always,
    ),
    "cancel": Action(
        "Cancel",
        "watch",
        _cancel,
        "It ends for good, together with its children.",
        asks=_always,
        any_state=True,
        for_requesters=True,
    ),
    "extend": Action(
        "Extend",
        "watch",
        _extend,
        "Its deadline moves later. It cannot be moved back.",
        asks=_always,
        unless=("extended",),
        for_requesters=True,
    ),
    "answer": Action(
        "Answer",
        "watch",
        _answer,
        "Its requester gets this answer. An answer is final.",
        asks=_always,
        any_state=True,
        for_requesters=True,
    ),
    "reject": Action(
        "Reject",
        "watch",
        _reject,
        "It ends as failed, and its requester is told your reason.",
        asks=_always,
        for_requesters=True,
    ),
    "ack": Action(
        "Mark read",
        None,
        _ack,
        "What is marked as read leaves its inbox, so its requester will not find it there.",
        asks=lambda order: len(order.subject.split()) > 1,
        for_requesters=True,
    ),
}
