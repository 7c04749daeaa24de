"""The watch that a gate owns: making it, and handing its outcome to the gate as a value."""

import json
import secrets
from contextlib import suppress

from stipt.calls.probes.file import ABSENT, UNSETTLED
from stipt.calls.probes.kinds import KINDS
from stipt.calls.probes.stored import StoredProbe, prepare, settings_of
from stipt.config.watches import LONGEST_LABEL
from stipt.errors import StiptError
from stipt.plans.plan import Plan
from stipt.rules.jobs.claim import values_in
from stipt.rules.jobs.gate import Answer, Gate
from stipt.rules.jobs.revision import Policy
from stipt.rules.redaction import printable
from stipt.rules.runners import place
from stipt.rules.variables import variables_of, waited_for
from stipt.rules.watches import parameters
from stipt.rules.watches import watch as rules
from stipt.rules.watches.watch import Watch
from stipt.services.context import Context
from stipt.services.jobs import probes
from stipt.services.process import this_host, this_user
from stipt.timeline.instants import Instant


def make_watch(context: Context, gate: Gate, policy: Policy, plan: Plan, body: str, now: Instant) -> Watch:
    """The watch of the firing that has this message. Raises `StiptError` if its probe cannot be filled in."""
    wait_for, message = policy.wait_for or {}, json.loads(body)
    settings, values = probes.settings_in(wait_for), values_in(message, plan.zone)
    params = {parameters.name_of(field): values.text(field) for field in settings.fields}
    if settings.probe:
        fill = params.__getitem__
        params = {
            name: parameters.fill(parameters.with_names(it), fill) for name, it in settings.params.items()
        }
    stored = probes.unfilled(wait_for)._replace(params=params, firing=variables_of(message))
    get, expires_at = settings_of(stored, context.config.probes).get, max(gate.until, now + 1)
    linger = rules.LONGEST_DEFAULT_LINGER
    if not settings.fields:  # From the next point on, what it finds is the next firing's.
        following = plan.first_firing(gate.point + 1, expires_at + linger)
        linger = linger if following is None else max(following - expires_at, 0)
    request = rules.Request(
        id=f"w_{secrets.token_hex(8)}",
        name=printable(context.redact(stored.summary)[:LONGEST_LABEL]),
        requester=rules.JOB + gate.job,
        reply_to="[]",
        probe=stored.encode(),
        place=place(this_user(), this_host(), wait_for["script"]) if "script" in wait_for else None,
        commands=stored.executes and stored.folder is not None,
        every=None if settings.signal else get("every") or rules.DEFAULT_EVERY,
        look_timeout=get("look_timeout") or rules.DEFAULT_LOOK_TIMEOUT,
        has_check=bool(get("check")),
        budget=get("budget") or rules.DEFAULT_BUDGET,
        linger=linger if settings.linger is None else settings.linger,
        unread_after=0,
        kind=None,
        size=None,
        created_at=now,
    )
    return Watch(request, expires_at, "stated", f"the end of the wait of the job {gate.job}")


def answer_of(watch: Watch, *, came_late: bool = False) -> Answer:
    """How a gate's watch stands."""
    request = watch.request
    subject = f"`stipt resolve {watch.id}`" if request.every is None else request.name
    trouble = watch.error if watch.waiting and watch.told_degraded else None
    times = (watch.expires_at, watch.ended_at or 0)
    return Answer(
        subject, watch.state, *times, watch.reason or "", came_late, trouble, watch.detail == UNSETTLED
    )


def found_by(context: Context, watch: Watch) -> dict[str, object]:
    """What a message says of a watch: what it saw last."""
    paths: list[str] = []
    with suppress(StiptError, ValueError):  # A signal has no probe, and a named one may be gone.
        spec = prepare(StoredProbe.decode(watch.request.probe), context.config.probes, context.folder)
        paths = KINDS[spec.kind].paths(spec, watch.observation) if watch.mark not in (None, ABSENT) else []
    return waited_for(watch.id, paths)
