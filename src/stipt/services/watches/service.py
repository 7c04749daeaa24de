"""The operations on watches and inboxes."""

import json
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from stipt.calls.probes.stored import StoredProbe, settings_of
from stipt.config.fields import check_name
from stipt.config.watches import LONGEST_LABEL, Deadline, WatchRequest
from stipt.errors import Conflict, Forbidden, LimitReached, NotFound, StiptError, nearest
from stipt.ledger.db.transaction import Transaction
from stipt.ledger.deliveries import notices
from stipt.ledger.watches import reports, store
from stipt.ledger.watches.views import views_of
from stipt.models.watches import Report, Watch
from stipt.rules.history.events import Act
from stipt.rules.redaction import printable
from stipt.rules.runners import Requirements, place
from stipt.rules.watches import waiting
from stipt.rules.watches import watch as rules
from stipt.rules.watches.conditions import CUT_MARK, MOST_KEPT
from stipt.rules.watches.states import WatchState
from stipt.services.acts import act_of
from stipt.services.context import Context
from stipt.services.process import this_host, this_script, this_user
from stipt.services.watches import deadlines
from stipt.services.watches.deadlines import Reached
from stipt.timeline.durations import Duration
from stipt.timeline.instants import Instant, format_instant, to_datetime

UNSERVED = "nothing is looking"


@dataclass(frozen=True)
class WatchService:
    """Makes, reads and ends watches for one caller, within that caller's reach."""

    context: Context
    by: str
    """Who is asking, for the record."""
    only: str | None = None
    """The one requester whose watches and inbox are in reach. None: everybody's."""

    def create(self, request: WatchRequest, point: Reached | None, limit: Instant | None) -> Watch:
        with self.context.ledger.write() as tx:
            return self.create_in(tx, request, point, limit)

    def create_in(
        self,
        tx: Transaction,
        request: WatchRequest,
        point: Reached | None,
        limit: Instant | None,
        most: int | None = None,
    ) -> Watch:
        """Make a watch within a transaction that others share. It writes nothing if it refuses.

        `most` is given for a caller over HTTP or MCP: how many watches its requester may have waiting.
        """
        if (requester := request.requester) is None:
            raise StiptError("a watch needs a requester, who is told how it ends", "give --requester NAME")
        self._check_replies(request.reply_to)
        stored = StoredProbe.of(request)
        if repeat := self._repeat(tx, request, stored):
            return repeat
        remote = most is not None
        if most is not None and store.count_waiting(tx, requester) >= most:
            raise LimitReached(f"`{requester}` has {most:,} watches waiting", "cancel some")
        reached = deadlines.reach(tx, request, point, limit, requester if remote else None)
        fixed = self._request(request, requester, stored, reached.at - tx.now, tx.now)
        watch = rules.Watch(fixed._replace(remote=remote), reached.at, reached.basis, reached.reason)
        with tx.acting(self._act(request.reason)):
            added = store.add(tx, watch, request.key)
        if not added and (repeat := self._repeat(tx, request, stored)):
            return repeat
        return self._with_warnings(tx, watch, reached.warnings, new=True)

    def show(self, watch_id: str) -> Watch:
        with self.context.ledger.read() as tx:
            return views_of(tx, [self._get(tx, watch_id)])[0]

    def watches(
        self, requester: str | None, state: str | None, after: str | None, limit: int | None
    ) -> list[Watch]:
        if state and state not in list(WatchState):
            raise StiptError(f"a watch is never {state[:50]!r}", f"the states are {', '.join(WatchState)}")
        with self.context.ledger.read() as tx:
            whose = self._inbox(requester) if requester else self.only
            return views_of(tx, store.newest(tx, whose, WatchState(state) if state else None, after, limit))

    def extend(self, watch_id: str, asked: Deadline, point: Reached | None, limit: Instant | None) -> Watch:
        with self.context.ledger.write(act=(act := self._act(asked.reason))) as tx:
            watch = self._get(tx, watch_id, lock=True)
            reached = deadlines.reach(tx, asked, point, limit, watch.request.measures_for)
            step = waiting.extend(watch, reached.at, reached.basis, reached.reason)
            if step.watch != watch:
                store.record_extension(tx, watch, reached.at, act.actor)
                store.save(tx, [step])
            return self._with_warnings(tx, step.watch, reached.warnings)

    def cancel(self, watch_id: str, reason: str | None = None) -> Watch:
        with self.context.ledger.write(act=(act := self._act(reason))) as tx:
            by = f"{act.actor}: {act.reason}" if act.reason else act.actor
            return self._save(tx, waiting.cancel(self._get(tx, watch_id, lock=True), by, tx.now))

    def resolve(self, watch_id: str, answer: str | None, reason: str | None = None) -> Watch:
        if not isinstance(answer, str | None):
            raise StiptError("an answer is text", "pass other values through json.dumps")
        answer = answer and self.context.redact.start(answer, 2 * MOST_KEPT, CUT_MARK)
        with self.context.ledger.write(act=self._act(reason)) as tx:
            watch = self._get(tx, watch_id, lock=True)
            filed = [] if watch.waiting else reports.of_watch(tx, watch.id)
            answered_late = any(report.event == "late_answer" for report in filed)
            view = self._save(tx, waiting.resolve(watch, answer, tx.now, answered_late=answered_late))
        if view.late or view.state is WatchState.EXPIRED:
            deadline = format_instant(watch.expires_at)
            view.warnings.append(
                f"this answer is late: the deadline was {deadline}. {watch.request.requester} is told so"
            )
        return view

    def overdue(self, requester: str) -> list[Watch]:
        """The watches that will report to this inbox, and are past their deadline with nothing looking."""
        with self.context.ledger.read() as tx:
            found = store.past_deadline(tx, self._inbox(requester))
            return [view for view in views_of(tx, found) if not view.served] if found else []

    def inbox(
        self, requester: str | None, limit: int | None = None, after: str | None = None
    ) -> list[Report]:
        with self.context.ledger.read() as tx:
            filed = reports.unread(
                tx, self.only if requester is None else self._inbox(requester), limit, after
            )
            views = views_of(tx, store.several(tx, [report.watch for report in filed]))
        watches = {view.id: view for view in views}
        return [
            Report(
                id=id, inbox=inbox, event=event, made_at=to_datetime(made_at), watch=watches[watch], text=text
            )
            for id, _, inbox, watch, event, text, made_at in filed
        ]

    def ack(self, ids: Sequence[str], reason: str | None = None) -> None:
        """Mark reports as read: all of them, or none if one is not known."""
        with self.context.ledger.write(act=self._act(reason)) as tx:
            found = reports.find(tx, [each for each in ids if each.isprintable()])
            known = {report.id for report in found if self.only in (None, report.inbox)}
            if unknown := [each for each in ids if each not in known]:
                raise NotFound(f"there is no report {unknown[0][:100]!r}", "`stipt inbox NAME` lists them")
            store.acknowledge(tx, found)

    def read_ending(self, watch_id: str) -> notices.Unread:
        """Mark a watch's ending as read, and the warnings before it. Gives what `unread_again` takes."""
        with self.context.ledger.write() as tx:
            filed = reports.of_watch(tx, self._get(tx, watch_id).id)
            ids = [each.id for each in filed if not each.event.startswith("late_")]
            unread = notices.unread_among(tx, ids)
            notices.mark_read(tx, ids)
        return unread

    def unread_again(self, unread: notices.Unread) -> None:
        """Undo `read_ending`, for a reader who never got the ending after all."""
        with self.context.ledger.write() as tx:
            notices.mark_unread(tx, unread)

    def counts(self) -> tuple[dict[str, int], int]:
        """How many watches there are in each state, and how many reports are unread, of all requesters."""
        with self.context.ledger.read() as tx:
            return store.count_by_state(tx), sum(reports.count_unread(tx).values())

    def _act(self, reason: str | None) -> Act:
        return act_of(self.context, self.by, reason)

    def _save(self, tx: Transaction, step: waiting.Step) -> Watch:
        store.save(tx, [step])
        return views_of(tx, [step.watch])[0]

    def _get(self, tx: Transaction, watch_id: str, *, lock: bool = False) -> rules.Watch:
        watch = store.get(tx, watch_id, lock=lock)
        if self.only not in (None, watch.request.requester):
            raise store.not_found(watch_id)
        return watch

    def _inbox(self, requester: str) -> str:
        if self.only not in (None, requester):
            raise Forbidden(f"`{self.only}` reaches only its own watches and inbox")
        return check_name(requester)

    def _check_replies(self, reply_to: Sequence[str]) -> None:
        for to in reply_to:
            if to.startswith(rules.INBOX):
                check_name(to.removeprefix(rules.INBOX))
            elif not self.context.has_destination(to):
                hint = (
                    nearest(to, self.context.destination_names()) or f"for an inbox, write inbox:{to[:100]}"
                )
                raise StiptError(f"there is no destination {to[:100]!r} to reply to", hint)

    def _repeat(self, tx: Transaction, request: WatchRequest, stored: StoredProbe) -> Watch | None:
        if not (
            request.key and request.requester and (watch := store.by_key(tx, request.requester, request.key))
        ):
            return None
        renamed = request.signal and watch.request.name != (request.name or stored.summary)
        if renamed or StoredProbe.decode(watch.request.probe).meaning != stored.meaning:
            message = (
                f"the key {request.key!r} belongs to the watch {watch.id}, which waits for something else"
            )
            raise Conflict(message, "use another key")
        return self._with_warnings(tx, watch, ())

    def _request(
        self, asked: WatchRequest, requester: str, stored: StoredProbe, allowed: Duration, now: Instant
    ) -> rules.Request:
        get = settings_of(stored, self.context.config.probes).get
        script = this_script() if stored.needs_this_script else ""
        return rules.Request(
            id=f"w_{secrets.token_hex(8)}",
            name=asked.name or printable(stored.summary[:LONGEST_LABEL]),
            requester=requester,
            reply_to=json.dumps(asked.reply_to),
            probe=stored.encode(),
            place=place(this_user(), this_host(), script) if stored.is_local else None,
            commands=stored.executes,
            every=None if asked.signal else get("every") or rules.DEFAULT_EVERY,
            look_timeout=get("look_timeout") or rules.DEFAULT_LOOK_TIMEOUT,
            has_check=bool(get("check")),
            budget=get("budget") or rules.DEFAULT_BUDGET,
            linger=min(allowed, rules.LONGEST_DEFAULT_LINGER) if asked.linger is None else asked.linger,
            unread_after=asked.unread_after,
            kind=asked.kind,
            size=asked.size,
            created_at=now,
        )

    def _with_warnings(
        self, tx: Transaction, watch: rules.Watch, warnings: Sequence[str], new: bool = False
    ) -> Watch:
        (view,) = views_of(tx, [watch], new=new)
        if watch.waiting and not view.served:
            wanted = Requirements(watch.request.place, watch.request.commands and tx.is_postgresql)
            warnings = [*warnings, f"{UNSERVED}: no {wanted.runner} is running"]
        view.warnings.extend(warnings)
        return view
