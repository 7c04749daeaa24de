"""A ping as it comes from outside, and one that is given by the command line or Python."""

import re
import uuid
from contextlib import suppress

from stipt.errors import StiptError
from stipt.ledger.deliveries import store as deliveries
from stipt.ledger.deliveries.views import delivery_views
from stipt.models.deliveries import DeliveryView
from stipt.rules.checkins.runs import BODY_LIMIT, Ping, Signal
from stipt.rules.history.events import Act
from stipt.services.checkins.hearing import Heard, hear
from stipt.services.context import Context
from stipt.services.jobs.controls import current
from stipt.services.jobs.ping_keys import PingKeys

_SIGNALS = {"": Signal.SUCCESS, "start": Signal.START, "fail": Signal.FAILURE, "log": Signal.LOG}
_CUT = "\n[cut]"


def is_action(word: str) -> bool:
    return word in _SIGNALS or bool(re.fullmatch(r"[0-9]{1,9}", word))


def ping_of(context: Context, job: str, action: str, rid: str | None, body: str, key: str) -> Ping:
    """The ping that the last part of a URL stands for. `key` is blanked out of its body."""
    code = None if action in _SIGNALS else int(action)
    if code is not None and not 0 <= code <= 255:
        raise StiptError(f"an exit status is from 0 to 255, and not {code}")
    try:
        rid = str(uuid.UUID(rid)) if rid else None
    except ValueError:
        raise StiptError("`rid` is no UUID", "make one with: uuidgen") from None
    if body:
        fits = len(body) <= BODY_LIMIT and len(body.encode(errors="replace")) <= BODY_LIMIT
        body = context.redact.start(body.replace(key, "***"), BODY_LIMIT - len(_CUT) * (not fits), _CUT)
    signal = _SIGNALS[action] if code is None else Signal.FAILURE if code else Signal.SUCCESS
    return Ping(job, signal, rid, code, body or None)


def tell(
    context: Context,
    job: str,
    action: str,
    act: Act,
    *,
    rid: str | None = None,
    body: str = "",
    only_if_due: bool = False,
) -> Heard:
    """Record a ping in the ledger itself, with no server."""
    revision, _ = current(context, job, act)
    key = "\0"
    with suppress(StiptError):  # Its variable is not set here, so the command cannot have printed it.
        key = PingKeys(context).of(job) if body and revision.policy.checkin else key
    ping = ping_of(context, job, action, rid, body, key)._replace(only_if_due=only_if_due)
    with context.ledger.write(act=act) as tx:
        (heard,) = hear(tx, context, [ping])
        if isinstance(heard, StiptError):
            raise heard
    return heard


def check_in(
    context: Context,
    job: str,
    act: Act,
    start: bool,
    fail: bool,
    exit_code: int | None,
    rid: str | None,
    output: str,
) -> DeliveryView | None:
    if start + fail + (exit_code is not None) > 1:
        raise StiptError("give only one of `start`, `fail` and `exit_code`")
    action = "start" if start else "fail" if fail else "" if exit_code is None else str(exit_code)
    if (key := tell(context, job, action, act, rid=rid, body=output).key) is None:
        return None
    with context.ledger.read() as tx:
        return delivery_views(tx, [deliveries.find(tx, key)])[0]
