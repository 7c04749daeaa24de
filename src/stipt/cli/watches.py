"""`stipt watches`, `show`, `cancel`, `resolve`, `reject` and `progress`."""

import json
from datetime import UTC, datetime
from typing import Any

import click

from stipt.cli.options import (
    json_option,
    note,
    one_line,
    pass_app_context,
    print_view,
    print_views,
    reason_option,
)
from stipt.config.fields import validate
from stipt.config.watches import Progress
from stipt.errors import StiptError
from stipt.models.watches import Watch, is_overdue
from stipt.services.context import Context
from stipt.services.watches.service import WatchService
from stipt.timeline.durations import SECOND, roughly

_SHOWN = 100
_watch_id = click.argument("watch_id", metavar="ID")


@click.command()
@click.option("--requester", metavar="NAME", help="Only this requester's.")
@click.option("--state", metavar="STATE", help="Only those waiting, completed, failed, expired or cancelled.")
@click.option("-n", "--limit", type=click.IntRange(1), help=f"How many. Default: {_SHOWN}, or all as JSON.")
@json_option
@pass_app_context
def watches(context: Context, requester: str | None, state: Any, limit: int | None, as_json: bool) -> None:
    """List watches, newest first.

    \b
    Example:
      stipt watches --state waiting
    """
    found = WatchService(context).watches(requester, state, None, limit or (None if as_json else _SHOWN))
    if as_json:
        print_views(watches=found)
    elif not found:
        note("There are no such watches." if requester or state else "There are no watches.")
    else:
        from stipt.cli.table import print_table

        rows = [(w.id, _state(w), w.requester, local(w.expires_at), str(w.looks), w.name) for w in found]
        print_table(("ID", "STATE", "REQUESTER", "DEADLINE", "LOOKS", "NAME"), rows)
        if len(found) == _SHOWN and not limit:
            note(f"These are the newest {_SHOWN}. Ask for more with -n.")


@click.command()
@_watch_id
@json_option
@pass_app_context
def show(context: Context, watch_id: str, as_json: bool) -> None:
    """Show a watch, and how its deadline was reached.

    \b
    Example:
      stipt show w_1f0c3a9d5e7b2468
    """
    from stipt.services import watch_or_reminder

    found = watch_or_reminder.show(WatchService(context), watch_id)
    (print_view if as_json else print_watch)(found)


@click.command()
@_watch_id
@reason_option
@json_option
@pass_app_context
def cancel(context: Context, watch_id: str, reason: str | None, as_json: bool) -> None:
    """End a watch or a reminder that is no longer wanted.

    \b
    Example:
      stipt cancel w_1f0c3a9d5e7b2468
    """
    from stipt.services import watch_or_reminder

    cancelled = watch_or_reminder.cancel(WatchService(context), watch_id, reason)
    (print_view if as_json else print_watch)(cancelled)


@click.command()
@_watch_id
@click.option("--answer", metavar="TEXT", help="What the requester is told.")
@reason_option
@json_option
@pass_app_context
def resolve(context: Context, watch_id: str, answer: str | None, reason: str | None, as_json: bool) -> None:
    """Give a watch its answer.

    \b
    Example:
      stipt resolve w_1f0c3a9d5e7b2468 --answer approved
    """
    resolved = WatchService(context).resolve(watch_id, answer, reason)
    for warning in resolved.warnings:
        note(f"warning: {warning}")
    (print_view if as_json else print_watch)(resolved)


@click.command()
@_watch_id
@click.option("--reason", metavar="TEXT", help="Why. The requester is told, and the history keeps it.")
@json_option
@pass_app_context
def reject(context: Context, watch_id: str, reason: str | None, as_json: bool) -> None:
    """End a watch as failed: there will be no answer.

    \b
    Example:
      stipt reject w_1f0c3a9d5e7b2468 --reason 'the repository is gone'
    """
    (print_view if as_json else print_watch)(WatchService(context).reject(watch_id, reason))


@click.command()
@_watch_id
@click.argument("share", required=False)
@click.option("--note", "text", metavar="TEXT", help="What is happening, in a few words.")
@reason_option
@json_option
@pass_app_context
def progress(
    context: Context, watch_id: str, share: str | None, text: str | None, reason: str | None, as_json: bool
) -> None:
    """Say that the work on a watch goes on, and how far it is.

    SHARE is how much is done: from 0 to 1, or a percentage.

    \b
    Example:
      stipt progress w_1f0c3a9d5e7b2468 40% --note 'running the tests'
    """
    try:
        done = None if share is None else float(share.removesuffix("%")) / (100 if share.endswith("%") else 1)
    except ValueError:
        raise StiptError(f"{share!r} is not a share", "write it like 0.4 or 40%") from None
    told = validate(Progress, {"share": done, "note": text, "reason": reason}, "the progress")
    (print_view if as_json else print_watch)(WatchService(context).progress(watch_id, told))


def local(moment: datetime) -> str:
    return moment.astimezone().isoformat(" ", "seconds")


def time_left(watch: Watch) -> str:
    left = round((watch.expires_at - datetime.now(UTC)).total_seconds())
    return roughly(left * SECOND) if left > 0 else "no time"


def print_watch(watch: Watch, ledger: str | None = None) -> None:
    waiting = watch.ended_at is None
    finish = watch.estimated_finish and f", would finish at about {local(watch.estimated_finish)}"
    served = "yes, by a live runner" if watch.served else "no, by no live runner"
    lines = [
        ("watch", watch.id),
        ("name", watch.name),
        ("state", _state(watch)),
        ("reason", watch.reason),
        ("requester", ", ".join([watch.requester, *watch.reply_to])),
        ("asks", watch.ask),
        ("question", watch.question != watch.name and watch.question),
        ("choices", " | ".join(watch.choices)),
        ("callback", watch.callback_url),
        ("parent", watch.parent),
        ("data", watch.data is not None and json.dumps(watch.data, ensure_ascii=False)),
        ("created", local(watch.created_at)),
        ("deadline", local(watch.expires_at) + f" ({time_left(watch)} left)" * waiting),
        (watch.deadline_basis, watch.deadline_reason.removeprefix("stated ")),
        *(("extended", f"from {local(e.old)}, by {e.by} at {local(e.at)}") for e in watch.extensions),
        ("ended", watch.ended_at and local(watch.ended_at)),
        ("looks", watch.looks and str(watch.looks)),
        ("checks", watch.budget_used and f"{watch.budget_used} of {watch.budget}"),
        ("progress", watch.progress is not None and f"{watch.progress:.0%}{finish or ''}"),
        ("note", watch.note),
        ("error", watch.error),
        ("observation", watch.observation != watch.answer and watch.observation),
        ("answer", watch.answer),
        ("answered by", watch.answered_by),
        ("ledger", ledger),
        ("served", waiting and served),
    ]
    for label, value in lines:
        if isinstance(value, str) and value:
            click.echo(f"{label:<12}{one_line(value[:1000].strip())}{'…' * (len(value) > 1000)}")


def _state(watch: Watch) -> str:
    if watch.state == "expired" and (watch.answer is not None or watch.answered_by):
        return "expired (answered late)"
    notes = {
        "late": watch.late,
        "overdue": is_overdue(watch),
        "unserved": not (watch.ended_at or watch.served),
    }
    said = ", ".join(word for word, applies in notes.items() if applies)
    return f"{watch.state} ({said})" if said else watch.state
