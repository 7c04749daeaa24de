"""`stipt inbox` and `ack`."""

from typing import TYPE_CHECKING

import click

from stipt.cli.listing import one_line
from stipt.cli.options import json_option, note, pass_app, print_json, print_views, reason_option
from stipt.cli.watches import local

if TYPE_CHECKING:
    from stipt.app import App


@click.command()
@click.argument("requester")
@json_option
@pass_app
def inbox(app: "App", requester: str, as_json: bool) -> None:
    """List a requester's unread reports, oldest first.

    \b
    Example:
      stipt inbox importer
    """
    from stipt.app.base import context_of
    from stipt.services.watches.operator import as_operator

    reports = app.inbox(requester)
    if overdue := as_operator(context_of(app)).overdue(requester):
        first, more = overdue[0].id, f", as are {len(overdue) - 1} more" * (len(overdue) > 1)
        note(f"warning: {first} is overdue with nothing looking{more}. To end it, run `stipt wait {first}`.")
    if as_json:
        print_views(reports=reports)
        return
    for report in reports:
        click.echo(f"{report.id}  {report.event}  {local(report.made_at)}\n  {one_line(report.text)}")
    note("They stay until you run `stipt ack ID…`." if reports else f"{requester} has no unread reports.")


@click.command()
@click.argument("report_ids", metavar="REPORT_ID…", nargs=-1, required=True)
@reason_option
@json_option
@pass_app
def ack(app: "App", report_ids: tuple[str, ...], reason: str | None, as_json: bool) -> None:
    """Mark reports as read.

    \b
    Example:
      stipt ack r_5d41402abc4b2a76b9719d911017c592
    """
    app.ack(*report_ids, reason=reason)
    if as_json:
        print_json({"acknowledged": report_ids})
    else:
        click.echo(f"Read: {', '.join(report_ids)}")
