"""`stipt why`."""

from datetime import timedelta
from textwrap import indent
from typing import TYPE_CHECKING

import click

from stipt.cli.options import json_option, one_line, pass_app, print_view, styled
from stipt.cli.story import is_eventful, story
from stipt.timeline.durations import format_duration
from stipt.wording import counted

if TYPE_CHECKING:
    from stipt.app import App
    from stipt.models.audits import AuditRow
    from stipt.models.deliveries import DeliveryView

_ROWS_TOLD = 10


@click.command()
@click.argument("job")
@click.argument("when")
@json_option
@pass_app
def why(app: "App", job: str, when: str, as_json: bool) -> None:
    """Tell why a job fired at an instant or on a date, or why not.

    \b
    Example:
      stipt why payday 2026-10-23
    """
    from stipt.app.base import context_of
    from stipt.proof.why import UNPUBLISHED, outcome

    told = app.why(job, when)
    if as_json:
        print_view(told)
        return
    did = outcome(told, context_of(app).now())
    click.secho(f"{job} {did} {'at' if len(when) > 10 else 'on'} {one_line(when)}.", bold=True)
    for text in told.notes:
        click.echo(one_line(text))
    for revision in told.revisions:
        published = f", published {revision.published_at:%Y-%m-%d %H:%M %Z}" * (UNPUBLISHED not in told.notes)
        click.echo(f"\nRevision {revision.fingerprint[:12]}{published}:")
        click.echo(indent("\n".join(map(one_line, revision.schedule.splitlines())), "    "))
        for table in revision.tables:
            asof = f", as of {table.asof}" if table.asof else ""
            covering = "all dates" if table.covering == ".." else table.covering
            click.echo(one_line(f"  It reads {table.source}, which covers {covering}{asof}."))
        for line in revision.story:
            click.echo(f"  {one_line(line)}")
    deliveries = {delivery.key: delivery for delivery in told.deliveries}
    for row in told.rows[:_ROWS_TOLD]:
        _print_row(row, deliveries.get(row.key or ""))
    if len(told.rows) > _ROWS_TOLD:
        click.echo(f"\nThere are more. Name an instant, or see `stipt audit {job}`.")


def _print_row(row: "AuditRow", delivery: "DeliveryView | None") -> None:
    from stipt.models.deliveries import is_backfilled

    verdict = styled(row.verdict, "green" if row.verdict == "delivered" else "yellow")
    verdict += styled(", late", "red") * row.late
    detail = row.reason or (delivery and delivery.detail != delivery.gate and delivery.detail)
    click.echo(f"\n{row.scheduled_at.isoformat()} to {one_line(row.destination)}: {verdict}", nl=False)
    click.echo(
        (f" ({one_line(detail)})" if detail else "") + ", beyond what its tables cover" * row.uncovered
    )
    if delivery:
        click.echo(
            one_line(f"  key       {delivery.key}" + ", asked for by backfill" * is_backfilled(delivery))
        )
        if delivery.runner:
            click.echo(one_line(f"  runner    {delivery.runner}, {counted(delivery.attempts, 'attempt')}"))
        for name in ("woken", "claimed", "opened", "started", "finished"):
            if moment := getattr(delivery if name == "opened" else row, f"{name}_at"):
                after = format_duration((moment - row.scheduled_at) // timedelta(milliseconds=1))
                moment = (
                    moment.astimezone(row.claimed_at and row.claimed_at.tzinfo)
                    if name == "opened"
                    else moment
                )
                click.echo(f"  {name:<10}{moment.isoformat(timespec='milliseconds')}  +{after}")
        for line in story(delivery, with_output=False) if is_eventful(delivery) else ():
            click.echo(f"    {line}")
