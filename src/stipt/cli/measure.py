"""`stipt measure`."""

import subprocess
import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING

import click

from stipt.cli.options import json_option, note, pass_app, print_view, reason_option
from stipt.cli.watches import local
from stipt.errors import StiptError
from stipt.timeline.durations import roughly

if TYPE_CHECKING:
    from stipt.app import App


@click.command()
@click.option("--kind", metavar="NAME", required=True, help="The kind of work.")
@click.option("--size", type=float, help="How much work it was, in any unit that the kind always uses.")
@click.option("--took", metavar="D", help="How long it took.")
@click.argument("command", nargs=-1, metavar="[-- COMMAND…]")
@reason_option
@json_option
@pass_app
def measure(
    app: "App",
    kind: str,
    size: float | None,
    took: str | None,
    command: tuple[str, ...],
    reason: str | None,
    as_json: bool,
) -> None:
    """Record how long work takes, or show the record.

    A command is run and timed. If it fails, nothing is recorded and its exit code is passed on.

    \b
    Example:
      stipt measure --kind import --size 12000 -- ./import.sh
    """
    from stipt.cli.table import print_table

    if took and command:
        raise click.UsageError("give either --took or a command")
    record = app.measure(kind, size=size, took=took, reason=reason)
    if command:
        record = app.measure(kind, size=size, took=_time(command, quietly=as_json), reason=reason)
    if as_json:
        print_view(record)
    elif record.allow_ms is None:
        note(f"There are no measurements of {kind}.")
    else:
        if not (took or command):
            rows = [
                (
                    local(m.at),
                    "at least " * (not m.finished) + roughly(m.took_ms),
                    f"{m.size:g}" if m.size else "",
                )
                for m in record.measurements
            ]
            print_table(("WHEN", "TOOK", "SIZE"), rows)
        click.echo(
            f"A watch of this kind gets {roughly(record.allow_ms)}: {record.reason}", err=bool(command)
        )


def _time(command: tuple[str, ...], quietly: bool) -> timedelta:
    began = time.monotonic()
    try:
        code = subprocess.call(command, stdout=sys.stderr if quietly else None)
    except OSError as error:
        raise StiptError(f"cannot run {command[0]}: {error.strerror}") from None
    if code:
        note("The command failed, so nothing was recorded.")
        sys.exit(code if code > 0 else 128 - code)
    return timedelta(milliseconds=max(round((time.monotonic() - began) * 1000), 1))
