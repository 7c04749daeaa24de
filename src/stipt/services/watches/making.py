"""From a request to a stored watch."""

import json
import secrets
from collections.abc import Sequence
from typing import NamedTuple

from stipt.calls.probes.stored import StoredProbe, settings_of
from stipt.config.watches import LONGEST_LABEL, WatchRequest
from stipt.errors import Conflict, LimitReached, StiptError
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.watches import changes, store, ties
from stipt.models.watches import Watch
from stipt.rules.redaction import printable
from stipt.rules.runners import place
from stipt.rules.watches import rights
from stipt.rules.watches import watch as rules
from stipt.rules.watches.letters import MOST_UNREAD_QUESTIONS
from stipt.rules.watches.ties import MOST_ANCESTORS
from stipt.rules.watches.watch import INBOX, Awaited, Request
from stipt.services.links import Links, base_url
from stipt.services.process import this_host, this_script, this_user
from stipt.services.watches import deadlines
from stipt.services.watches.caller import Caller, check_room
from stipt.services.watches.deadlines import Bound, Reached
from stipt.timeline.instants import Instant


class Groundwork(NamedTuple):
    """What has been worked out for a request before its transaction."""

    point: Reached | None = None
    """That of its `expires_on`."""
    inherited: Bound | None = None
    most: int | None = None
    """For a caller over HTTP or MCP, how many watches its requester may have waiting."""


def create(tx: Transaction, caller: Caller, asked: WatchRequest, ground: Groundwork) -> Watch:
    """Make a watch, within a transaction that others may share. It writes nothing if it refuses."""
    request = _request(caller, asked, tx.now)._replace(remote=ground.most is not None)
    if repeat := _repeat(tx, asked, request):
        return caller.view(tx, repeat, ())
    if ground.most is not None:
        _check_share(tx, asked, request, ground.most)
    bounds = [*_bounds_of_ties(tx, caller, request), *filter(None, [ground.inherited])]
    reached = deadlines.reach(tx, asked, ground.point, bounds, request.measures_for)
    if asked.linger is None:
        request = request._replace(linger=min(reached.at - tx.now, rules.LONGEST_DEFAULT_LINGER))
    watch = rules.Watch(
        request, reached.at, reached.basis, reached.reason, tied=bool(request.parent or request.members)
    )
    act, warnings = (
        caller.act(asked.reason),
        (*reached.warnings, *_prepare_link(tx, caller, request), *_doubts(caller, request)),
    )
    with tx.acting(act):
        if not changes.add(tx, watch, asked.key) and (repeat := _repeat(tx, asked, request)):
            return caller.view(tx, repeat, ())
        if request.members and (step := ties.decide(tx, watch)).report:
            changes.save(tx, [step])
            watch = step.watch
    return caller.view(tx, watch, warnings, new=True)


def _request(caller: Caller, asked: WatchRequest, now: Instant) -> Request:
    if (requester := asked.requester) is None:
        raise StiptError(
            "a watch needs a requester, who is told how it ends", "give `requester`, with a name"
        )
    if asked.ask == INBOX + requester:
        hint = "ask someone else, or wait for a `signal`, which you may resolve yourself"
        raise StiptError(f"`{requester}` cannot answer its own question", hint)
    caller.check_recipients([*asked.recipients, *filter(None, [asked.ask])])
    stored, awaits, members = StoredProbe.of(asked), _awaited(asked), asked.all_of or asked.any_of
    get, question = settings_of(stored, caller.context.config.probes).get, caller.text(asked.question)
    script = this_script() if stored.needs_this_script else ""
    return Request(
        id=f"w_{secrets.token_hex(8)}",
        name=asked.name or printable((_summary(awaits, question, members) or stored.summary)[:LONGEST_LABEL]),
        requester=requester,
        reply_to=json.dumps(asked.reply_to),
        probe=stored.encode(),
        place=place(this_user(), this_host(), script) if stored.is_local else None,
        commands=stored.executes,
        every=None if asked.is_sent else get("every") or rules.DEFAULT_EVERY,
        look_timeout=get("look_timeout") or rules.DEFAULT_LOOK_TIMEOUT,
        has_check=bool(get("check")),
        budget=get("budget") or rules.DEFAULT_BUDGET,
        linger=asked.linger or 0,
        unread_after=asked.unread_after,
        kind=asked.kind,
        size=asked.size,
        created_at=now,
        awaits=awaits.value,
        data=caller.json(asked.data),
        routes=json.dumps(asked.on) if asked.on else None,
        parent=asked.parent,
        silent_after=asked.silent_after,
        ask=asked.ask,
        question=question,
        choices=caller.json(asked.choices or None),
        members=json.dumps(members) if members else None,
        cancel_rest=asked.cancel_rest,
    )


def _awaited(asked: WatchRequest) -> Awaited:
    keys = {
        Awaited.QUESTION: "ask",
        Awaited.CALLBACK: "callback",
        Awaited.ALL: "all_of",
        Awaited.ANY: "any_of",
    }
    return next((awaits for awaits, key in keys.items() if getattr(asked, key)), Awaited.ANSWER)


def _summary(awaits: Awaited, question: str | None, members: Sequence[str]) -> str | None:
    if members:
        which = ", ".join(members) if len(members) < 10 else f"{len(members)} watches"
        return f"{awaits.replace('_', ' ')} {which}"
    return "a callback" if awaits is Awaited.CALLBACK else question and " ".join(question.split())


def _repeat(tx: Transaction, asked: WatchRequest, request: Request) -> rules.Watch | None:
    """The watch that the request's key stands for, if it has been made. Raises `Conflict` for another's."""
    if not (asked.key and (watch := store.by_key(tx, request.requester, asked.key))):
        return None
    named = asked.signal or asked.callback
    ours, theirs = _meaning(request, named), _meaning(watch.request, named)
    if differing := next((what for what in ours if ours[what] != theirs[what]), None):
        raise Conflict(
            f"the key {asked.key!r} belongs to the watch {watch.id}, which {differing}",
            "repeat that request exactly, or use another key for another watch",
        )
    return watch


def _meaning(request: Request, named: bool) -> dict[str, object]:
    """What a key stands for, by the words for a difference in it."""
    subject = (request.awaits, StoredProbe.decode(request.probe).meaning, sorted(request.member_ids))
    return {
        "waits for something else, or in another folder": subject,
        "has another name": named and request.name,
        "asks someone else": request.ask,
        "asks another question": (request.question, request.choices),
        "has other data": json.dumps(json.loads(request.data or "null"), sort_keys=True),
        "has another parent": request.parent,
    }


def _check_share(tx: Transaction, asked: WatchRequest, request: Request, most: int) -> None:
    if store.count_waiting(tx, request.requester) >= most:
        raise LimitReached(f"`{request.requester}` has {most:,} watches waiting", "cancel some")
    check_room(tx, request.requester, asked.recipients)
    if request.ask:
        check_room(tx, request.requester, [request.ask], MOST_UNREAD_QUESTIONS)


def _bounds_of_ties(tx: Transaction, caller: Caller, request: Request) -> list[Bound]:
    """Lock and check its members and its parent, and give their deadlines."""
    members, parent = request.member_ids, request.parent
    if not (members or parent):
        return []
    found, bounds = ties.lock_several(tx, [*members, *filter(None, [parent])]), []
    for each in (_seen(caller, found, id_) for id_ in members):
        if each.request.requester != request.requester:
            raise StiptError(
                f"{each.id} is not a watch of `{request.requester}`", "a group is of one's own watches"
            )
    if members:
        bounds.append(
            Bound(max(tx.now + 1, *(found[id_].expires_at for id_ in members)), "its last member", False)
        )
    if parent:
        _check_parent(tx, above := _seen(caller, found, parent))
        bounds.append(Bound(above.expires_at, f"its parent {parent}"))
    return bounds


def _seen(caller: Caller, found: dict[str, rules.Watch], watch_id: str) -> rules.Watch:
    if watch_id not in found or not rights.role_of(found[watch_id].request, caller.name, admin=caller.admin):
        raise store.not_found(watch_id)
    return found[watch_id]


def _check_parent(tx: Transaction, parent: rules.Watch) -> None:
    if not parent.request.has_inbox:
        raise StiptError(f"{parent.id} is a job's own watch, which cannot be a parent")
    if not parent.waiting:
        raise Conflict(
            f"the parent {parent.id} has ended as {parent.state}", "for a follow-up, leave `parent` out"
        )
    if ties.count_ancestors(tx, parent) > MOST_ANCESTORS:
        raise StiptError(f"it would have more than {MOST_ANCESTORS} parents above it")


def _doubts(caller: Caller, request: Request) -> list[str]:
    """A warning for a question to a name that no token has, where agents go by tokens."""
    tokens, name = caller.context.config.tokens, request.addressee
    if name and tokens and name not in tokens:
        return [f"no token is named `{name}`, so only the command line, Python or stdio reads that inbox"]
    return []


def _prepare_link(tx: Transaction, caller: Caller, request: Request) -> list[str]:
    """See that a link can be made for it, if it needs one, and give any warning about that."""
    if request.awaits != Awaited.CALLBACK and (request.ask is None or request.addressee):
        return []
    config = caller.context.config
    if request.awaits == Awaited.CALLBACK:
        base_url(config, Links.read(tx, config).stored)
    stored = Links.make(tx, config).stored
    return (
        []
        if config.public_url
        else [f"the config has no `public_url`, so its link is on {base_url(config, stored)}"]
    )
