"""`stipt remind` and `reminders`."""

from pathlib import Path
from typing import Any

import click

from stipt.cli.choice import Choice
from stipt.cli.flags import data_option, given, in_terms_of_flags
from stipt.cli.options import (
    exclude_option,
    json_option,
    note,
    on_closed_option,
    one_line,
    pass_app_context,
    print_view,
    print_views,
    reason_option,
)
from stipt.cli.watches import local
from stipt.schedule import Schedule
from stipt.services.context import Context
from stipt.services.reminders.setting import Reminders

_SHOWN = 100


@click.command()
@click.argument("text")
@click.argument("file", type=click.Path(path_type=Path), required=False)
@click.option("--delay", metavar="D", help="When: once, after this long, such as 20m.")
@click.option(
    "--at", metavar="WHEN", help="When: once, at an instant. With --tz, 17:00 is the next such time."
)
@click.option("--cron", metavar="EXPR", help="When: a cron expression.")
@click.option("-e", "--expression", "--kairos", "kairos", metavar="EXPR", help="When: a Kairos expression.")
@click.option("--rrule", metavar="TEXT", help="When: DTSTART and RRULE lines, as in RFC 5545.")
@click.option("--every", metavar="D", help="When: every so long, such as 90m, counted from 1970.")
@click.option("--job", metavar="NAME", help="When: the schedule that a job of the config has now.")
@click.option("--tz", metavar="ZONE", help="The zone of a schedule that does not name its own.")
@click.option("--calendar", metavar="NAME", multiple=True, help="The business days, such as holidays:NL.")
@on_closed_option
@exclude_option
@click.option("--requester", metavar="NAME", help="Whose inbox it goes to.")
@click.option("--reply-to", metavar="TO", multiple=True, help="A destination or inbox:NAME that gets it too.")
@data_option
@click.option("--unread-after", metavar="D", help="When it is alerted if nobody has read it. Default: 15m.")
@click.option("--key", metavar="KEY", help="A repeat with the same key gives the same reminder.")
@reason_option
@json_option
@pass_app_context
def remind(
    context: Context, text: str, file: Path | None, job: str | None, as_json: bool, **flags: Any
) -> None:
    """Have a text put in an inbox later, once or on a schedule.

    The schedule may also be a .kairos FILE.

    \b
    Example:
      stipt remind 'look at the deploy' --delay 20m --requester planner
      stipt remind 'stand-up' --cron '0 9 * * *' --calendar holidays:JP --tz Asia/Tokyo --requester ann
    """
    schedule = None
    if file or job:
        its = {key: flags.pop(key) for key in ("tz", "calendar", "on_closed", "exclude")}
        chosen = Choice(file=file, job=job, config=context.config_path, **its).load()
        schedule = Schedule(chosen.plan)
        for remark in chosen.remarks if file else ():
            note(f"warning: {remark}")
    with in_terms_of_flags():
        made = Reminders(context).remind(text, schedule, given(flags))
    for warning in made.warnings:
        note(f"warning: {warning}")
    if as_json:
        print_view(made)
        return
    when = (
        f"{'once' if made.language == 'at' else 'next'} at {local(made.next_at)}"
        if made.next_at
        else made.state
    )
    click.echo(f"{made.id}  for {made.requester}, {when}")


@click.command()
@click.option("--requester", metavar="NAME", help="Only this requester's.")
@click.option("-n", "--limit", type=click.IntRange(1), help=f"How many. Default: {_SHOWN}, or all as JSON.")
@json_option
@pass_app_context
def reminders(context: Context, requester: str | None, limit: int | None, as_json: bool) -> None:
    """List the reminders that are still to come, newest first.

    \b
    Example:
      stipt reminders --requester planner
    """
    found = Reminders(context).list(requester, None, limit or (None if as_json else _SHOWN))
    if as_json:
        print_views(reminders=found)
    elif not found:
        note("There are no reminders to come.")
    else:
        from stipt.cli.table import print_table

        rows = [
            (
                it.id,
                it.requester,
                local(it.next_at),
                "once" if it.language == "at" else one_line(it.schedule[:40]),
                it.text[:200],
            )
            for it in found
            if it.next_at
        ]
        print_table(("ID", "REQUESTER", "NEXT", "SCHEDULE", "TEXT"), rows)
        if len(found) == _SHOWN and not limit:
            note(f"These are the newest {_SHOWN}. Ask for more with -n.")
