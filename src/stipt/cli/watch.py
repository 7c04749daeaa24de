"""`stipt watch`, `wait` and `extend`."""

import asyncio
import re
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from stipt.cli.flags import data_option, given, in_terms_of_flags
from stipt.cli.options import (
    json_option,
    note,
    one_line,
    pass_app_context,
    print_view,
    reason_option,
    stacked,
    styled,
)
from stipt.cli.starting import importing
from stipt.cli.watches import print_watch, time_left
from stipt.models.watches import Watch
from stipt.services.context import Context
from stipt.services.inboxes import Inboxes
from stipt.services.process import this_user
from stipt.services.watches import operator
from stipt.services.watches.caller import UNSERVED
from stipt.timeline.durations import parse_duration
from stipt.wording import counted

EXIT_CODES = {"completed": 0, "failed": 3, "cancelled": 4, "expired": 124, "waiting": 75}
INTERRUPTED = 130

_deadline_options = stacked(
    click.option("--expires-at", metavar="INSTANT", help="Deadline: an instant."),
    click.option("--expires-in", metavar="D", help="Deadline: a duration from now, such as 90m."),
    click.option("--expires-on", metavar="EXPR", help="Deadline: the first point of a Kairos expression."),
    click.option("--kind", metavar="NAME", help="Deadline: from how long this kind of work has taken."),
    click.option("--size", type=float, help="How much work there is, to scale those durations by."),
    click.option("--tz", metavar="ZONE", help="For --expires-on (default: UTC) and --expires-at."),
    click.option("--calendar", metavar="NAME", multiple=True, help="What decides bizDay in --expires-on."),
    click.option("--detach", is_flag=True, help="Do not cut the deadline to STIPT_DEADLINE."),
)


_HEADINGS = {
    "file": "What to wait for (give one)",
    "question": "More about that",
    "expires_at": "Until when (give one deadline)",
    "requester": "Who is told",
    "every": "How to look",
    "name": "Other options",
}
"""The sections of `stipt watch --help`, by the option that each starts with."""


class _WatchCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for option in self.get_params(ctx):
            if heading := _HEADINGS.get(option.name or ""):
                rows = sections[heading] = []
            rows += filter(None, [option.get_help_record(ctx)])
        for heading, rows in sections.items():
            with formatter.section(heading):
                formatter.write_dl(rows)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Let `--all-of` and `--any-of` be followed by several ids, as well as be repeated."""
        spread: list[str] = []
        for word in args:
            follows_an_id = len(spread) > 1 and spread[-2] in ("--all-of", "--any-of")
            spread += [spread[-2], word] if follows_an_id and not word.startswith("-") else [word]
        return super().parse_args(ctx, spread)


_or_warning = click.option(
    "--or-warning", is_flag=True, help="Also stop, with 75, at `at_risk`, `silent` or `degraded`."
)


@click.command(cls=_WatchCommand)
@click.option("--file", metavar="PATH", help="Ready when it exists and has stopped changing.")
@click.option("--glob", metavar="PATTERN", help="Ready when paths match, and have stopped changing.")
@click.option("--run", metavar="COMMAND", help='Ready when it exits 0. 1 and 75 are "not yet".')
@click.option("--http", metavar="URL", help='Ready on a 2xx. 202 and 404 are "not yet".')
@click.option("--probe", metavar="NAME", help="A probe that the config names.")
@click.option("--signal", is_flag=True, help="Wait for `stipt resolve`.")
@click.option("--ask", metavar="TO", help="Ask inbox:NAME, or a person at a destination.")
@click.option("--callback", is_flag=True, help="Wait for a POST to the URL that this prints.")
@click.option("--all-of", metavar="ID…", multiple=True, help="Wait until all of these have completed.")
@click.option("--any-of", metavar="ID…", multiple=True, help="Wait until one of these has completed.")
@click.option("--question", metavar="TEXT", help="For --ask.")
@click.option(
    "--choice", metavar="TEXT", multiple=True, help="For --ask: an answer that is allowed. Repeatable."
)
@click.option("--cancel-rest", is_flag=True, help="When the group ends, cancel its members that still wait.")
@click.option("--stable-for", metavar="D", help="How long the file must stay the same. Default: two looks.")
@click.option("--header", metavar="H", multiple=True, help="For --http. Give secrets as '${NAME}'.")
@click.option("--param", metavar="K=V", multiple=True, help="A parameter of --probe.")
@_deadline_options
@click.option("--requester", metavar="NAME", help="Whose inbox gets the reports.")
@click.option(
    "--reply-to", metavar="TO", multiple=True, help="A destination or inbox:NAME that gets them too."
)
@click.option("--on", metavar="EVENT=TO", multiple=True, help="The same for one event, as in expired=pager.")
@data_option
@click.option(
    "--parent", metavar="ID", help="A watch whose deadline bounds this one, and whose end cancels it."
)
@click.option("--silent-after", metavar="D", help="Report `silent` when no progress has come for this long.")
@click.option("--wait", "block", is_flag=True, help="Block until it ends, as `stipt wait` does.")
@click.option("--every", metavar="D", help="The time between looks. Default: 10s.")
@click.option("--look-timeout", metavar="D", help="How long a look or a check may take. Default: 15m.")
@click.option("--check", metavar="COMMAND", help="An expensive command that decides, after each change.")
@click.option("--budget", type=int, help="How often the check may run. Default: 8.")
@click.option("--until", metavar="EXPR", help="JMESPath over the observation, which must hold too.")
@click.option("--until-output", metavar="REGEX", help="What the observation must contain too.")
@click.option("--fail-if", metavar="EXPR", help="JMESPath that fails the watch when it holds.")
@click.option("--progress", metavar="EXPR", help="JMESPath that gives the share done, from 0 to 1.")
@click.option(
    "--linger", metavar="D", help="How long to look after expiry. Default: the time allowed, to 24h."
)
@click.option("--unread-after", metavar="D", help="When an unread ending is alerted. Default: 15m.")
@click.option("--name", metavar="TEXT", help="What is waited for, in words.")
@click.option("--key", metavar="KEY", help="A repeat with the same key gives the same watch.")
@reason_option
@json_option
@pass_app_context
def watch(context: Context, block: bool, as_json: bool, **flags: Any) -> None:
    """Wait for something until a deadline, and tell whoever asked.

    \b
    Example:
      stipt watch --file export.csv --expires-in 2h --requester importer
    """
    if block and flags["requester"] is None:
        flags["requester"] = re.sub(r"[^\w.-]", "_", this_user()).lstrip("_.-")
    with in_terms_of_flags():
        made = operator.watch(context, given(flags))
    for warning in made.warnings:
        if not warning.startswith(UNSERVED):
            note(f"warning: {warning}")
        elif not block:
            note(f"warning: {warning}\nhint: start `stipt run`, or wait from here: stipt wait {made.id}")
    if block:
        if made.callback_url:
            note(f"callback: {made.callback_url}")
        # The members of a group may be from elsewhere, so their commands are not trusted.
        _wait(context, made.id, None, as_json, trusted=not (flags["all_of"] or flags["any_of"]))
    elif as_json:
        print_view(made)
    else:
        print_watch(made, ledger=context.ledger_name)


@click.command()
@click.argument("watch_id", metavar="ID")
@click.option("--for", "patience", metavar="D", help="Give up after this long, and exit 75.")
@_or_warning
@json_option
@pass_app_context
def wait(context: Context, watch_id: str, patience: str | None, or_warning: bool, as_json: bool) -> None:
    """Block until a watch ends, and print its answer.

    It looks by itself while no runner does. It exits 0 if the watch completed, 3 if it failed, 4 if it was
    cancelled and 124 if it expired.

    \b
    Example:
      stipt wait w_1f0c3a9d5e7b2468 --for 50s
    """
    timeout = None if patience is None else parse_duration(patience)
    _wait(context, watch_id, timeout, as_json, or_warning=or_warning)


@click.command()
@click.argument("watch_id", metavar="ID")
@_deadline_options
@reason_option
@json_option
@pass_app_context
def extend(context: Context, watch_id: str, as_json: bool, **flags: Any) -> None:
    """Move a watch's deadline later, on the record.

    \b
    Example:
      stipt extend w_1f0c3a9d5e7b2468 --expires-in 3h
    """
    with in_terms_of_flags():
        extended = operator.extend(context, watch_id, given(flags))
    for warning in extended.warnings:
        note(f"warning: {warning}")
    (print_view if as_json else print_watch)(extended)


def _wait(
    context: Context,
    watch_id: str,
    timeout: int | None,
    as_json: bool,
    *,
    trusted: bool = False,
    or_warning: bool = False,
) -> None:
    with importing():
        from stipt.app.loops import on_own_loop
        from stipt.app.waiting import Waits

    async def main() -> tuple[Watch, list[str]]:
        if task := asyncio.current_task():
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, task.cancel)
        with _live_line() as show:
            return await Waits(context, trusted=trusted).ending(
                watch_id, timeout, show, or_warning=or_warning
            )

    try:
        found, warned = on_own_loop("wait", main)
    except (KeyboardInterrupt, asyncio.CancelledError):
        note(f"Interrupted. The watch {watch_id} stays in the ledger.")
        note(f"Go on with `stipt wait {watch_id}`, or end it with `stipt cancel {watch_id}`.")
        sys.exit(INTERRUPTED)
    if as_json:
        print_view(found)
    elif found.state == "completed" and found.answer:
        answer = "\n".join(map(one_line, found.answer.splitlines())) if sys.stdout.isatty() else found.answer
        click.echo(answer, nl=not answer.endswith("\n"), color=True)
    if found.state != "completed" or found.late:
        reason = found.reason or f"{time_left(found)} left"
        note(f"{styled(found.state, 'yellow')} {found.id}: {one_line(reason)}")
        if found.observation and not as_json:
            note(f"last observation: {one_line(found.observation[:500])}")
    for warning in found.warnings if warned else ():
        note(one_line(warning))
    if found.ended_at or warned:
        Inboxes(context).read_ending(watch_id, warned)
    sys.exit(EXIT_CODES[found.state])


@contextmanager
def _live_line() -> Iterator[Callable[[Watch], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live
    from rich.text import Text

    def show(watch: Watch) -> None:
        last = f"could not look: {watch.error}" if watch.error else watch.observation or "nothing yet"
        looks = counted(watch.looks, "look")
        line = f"{watch.id}  {time_left(watch)} left  {looks}  {one_line(last[:300])}"
        live.update(Text(line, no_wrap=True, overflow="ellipsis"), refresh=True)

    with Live(console=Console(stderr=True), auto_refresh=False, transient=True) as live:
        yield show
