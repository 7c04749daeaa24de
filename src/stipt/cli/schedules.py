"""`list`, `next` and `previous`, with the arguments, report and exit codes of the Kairos command line."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import click

from stipt.cli.choice import Choice, Chosen, usage
from stipt.cli.listing import FORMS, show
from stipt.cli.options import (
    config_option,
    database_option,
    exclude_option,
    json_option,
    on_closed_option,
    print_json,
    stacked,
)
from stipt.clock import Clock
from stipt.errors import StiptError
from stipt.plans.report import (
    DEFAULT_HORIZON_YEARS,
    Report,
    error_json,
    list_report,
    next_report,
    previous_report,
)
from stipt.timeline.instants import Instant, parse_instant
from stipt.timeline.zones import Zone

_PATH = click.Path(path_type=Path)


class _KairosCommand(click.Command):
    """A command that keeps to the exit codes of the Kairos command line.

    Every error is exit 1, since 2 means "too few points". Under `--json` it is a report of its own.
    """

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        as_json = "--json" in args
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            self._fail(usage(error.format_message(), f"see `stipt {self.name} --help`"), as_json)

    def invoke(self, ctx: click.Context) -> None:
        try:
            super().invoke(ctx)
        except StiptError as error:
            self._fail(error, ctx.params["as_json"])

    def _fail(self, error: StiptError, as_json: bool) -> NoReturn:
        if not as_json:
            raise error
        print_json(error_json(str(self.name), error))
        sys.exit(1)


naming_options = stacked(
    click.argument("file", type=_PATH, required=False),
    click.option("-e", "--expression", "--kairos", metavar="EXPR", help="A bare Kairos expression."),
    click.option(
        "--calendar",
        multiple=True,
        metavar="NAME",
        help="The business days: a config's calendar, or a source such as holidays:NL. Repeatable.",
    ),
    click.option("--cron", metavar="EXPR", help="A cron expression."),
    click.option("--rrule", metavar="TEXT", help="DTSTART and RRULE lines, as in RFC 5545."),
    click.option("--at", metavar="WHEN", help="One instant."),
    click.option("--every", metavar="D", help="A point every so long, such as 90m, counted from 1970."),
    on_closed_option,
    exclude_option,
    click.option("--job", metavar="NAME", help="A job of the config."),
    click.option("--supply", type=_PATH, metavar="FILE", help="A JSON bundle of the externals' data."),
    click.option(
        "--tz",
        metavar="ZONE",
        help="The zone of the window and the output. Default: the schedule's own, or UTC if it has none.",
    ),
)
"""The options that name a schedule."""

_shared_options = stacked(
    naming_options,
    json_option,
    click.option("--tsv", is_flag=True, help="Print a row for each point, for a spreadsheet."),
    click.option("--ics", is_flag=True, help="Print an iCalendar file with an event for each point."),
    click.option("--ics-series", is_flag=True, help="Like --ics, with one event for each expression."),
    click.option("--grid", is_flag=True, help="Draw the days that have points, month by month."),
    click.option("--explain", is_flag=True, help="Also count the points after each stage."),
    config_option,
    database_option,
)
_search_options = stacked(
    click.option("-n", "count", type=int, default=1, metavar="N", help="How many points. Default: 1."),
    click.option(
        "--horizon",
        type=int,
        default=DEFAULT_HORIZON_YEARS,
        metavar="YEARS",
        help=f"How far to look. Default: {DEFAULT_HORIZON_YEARS}.",
    ),
)


@click.command("list", cls=_KairosCommand)
@click.option("--from", "start", metavar="WHEN", help="A date or an instant. Default: the start of today.")
@click.option("--to", "end", metavar="WHEN", help="The first date or instant left out. Default: a year on.")
@_shared_options
def list_points(start: str | None, end: str | None, **options: Any) -> None:
    """List a schedule's points in a window.

    The schedule is a .kairos FILE, or one of -e, --cron, --rrule, --at, --every and --job.

    \b
    Example:
      stipt list --cron '0 9 * * 1-5' --tz Europe/Amsterdam --from 2027-01-01 --to 2027-02-01
      stipt list payday.kairos --grid
    """

    def report(chosen: Chosen, explain: bool) -> Report:
        zone = chosen.zone
        lo = zone.day_start(zone.day_of(Clock().now())) if start is None else _instant("--from", start, zone)
        hi = None if end is None else _instant("--to", end, zone)
        return list_report(chosen.plan, zone, lo, hi, explain=explain)

    _answer(report, **options)


@click.command("next", cls=_KairosCommand)
@click.option("--from", "start", metavar="WHEN", help="A date or an instant. Default: now.")
@_search_options
@_shared_options
def next_points(start: str | None, count: int, horizon: int, **options: Any) -> None:
    """Show a schedule's next points.

    The schedule is a .kairos FILE, or one of -e, --cron, --rrule, --at, --every and --job. Exits 2
    if there are fewer than N points before the horizon.

    \b
    Example:
      stipt next --cron '0 9 * * 1-5' --tz Europe/Amsterdam
      stipt next -n 3 --tz Asia/Tokyo --calendar holidays:JP -e 'bizDay |> within(month) |> last'
    """

    def report(chosen: Chosen, explain: bool) -> Report:
        lo = Clock().now() if start is None else _instant("--from", start, chosen.zone)
        return next_report(chosen.plan, chosen.zone, lo, count, horizon, explain=explain)

    _answer(report, **options)


@click.command("previous", cls=_KairosCommand)
@click.option(
    "--from", "start", metavar="WHEN", help="A date or an instant, which is left out. Default: now."
)
@_search_options
@_shared_options
def previous_points(start: str | None, count: int, horizon: int, **options: Any) -> None:
    """Show a schedule's latest points, newest first.

    The schedule is a .kairos FILE, or one of -e, --cron, --rrule, --at, --every and --job. Exits 2
    if there are fewer than N points within the horizon.

    \b
    Example:
      stipt previous --tz Europe/London --calendar holidays:GB-ENG -e bizDay
    """

    def report(chosen: Chosen, explain: bool) -> Report:
        hi = Clock().now() if start is None else _instant("--from", start, chosen.zone)
        return previous_report(chosen.plan, chosen.zone, hi, count, horizon, explain=explain)

    _answer(report, **options)


def _answer(
    make_report: Callable[[Chosen, bool], Report], explain: bool, database: str | None, **options: Any
) -> None:
    """Evaluate the chosen schedule, print its points, and exit.

    `database` is accepted as by every command, but a schedule is never read from the ledger.
    """
    options["json"] = options.pop("as_json")
    forms = [form for form in FORMS if options.pop(form.replace("-", "_"))]
    if len(forms) > 1:
        raise usage(f"--{forms[0]} and --{forms[1]} exclude each other")
    form = forms[0] if forms else None
    if explain and form in ("ics", "ics-series"):
        raise usage(f"--explain and --{form} exclude each other")
    chosen = Choice(**options).load()
    report = make_report(chosen, explain)
    if chosen.label_of and form != "json":  # There, labels are those that Kairos defines.
        report = report.labelled(chosen.label_of)
    if not show(report, form, chosen.title, chosen.remarks) or report.falls_short:
        sys.exit(2)


def _instant(flag: str, text: str, zone: Zone) -> Instant:
    try:
        return parse_instant(text, zone.tzinfo)
    except StiptError as error:
        raise usage(f"{flag}: {error.message}", error.hint) from None
