"""`stipt prove` and `verify`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stipt.cli.audit import summary_text
from stipt.cli.listing import one_line
from stipt.cli.options import json_option, pass_app, print_view, styled, window_options

if TYPE_CHECKING:
    from stipt.app import App


@click.command()
@click.argument("job", required=False)
@window_options()
@click.option("-o", "--output", metavar="FILE", required=True, help="The file to write.")
@json_option
@pass_app
def prove(app: "App", job: str | None, start: str, end: str, output: str, as_json: bool) -> None:
    """Write snapshots, points and ledger rows to one JSON file.

    \b
    Example:
      stipt prove payday --from 2026-01-01 --to 2027-01-01 -o payday-2026.json
    """
    proved = app.prove(output, job, start=start, end=end)
    if as_json:
        print_view(proved)
    else:
        click.echo(f"Wrote {output}: {proved.points:,} points of {len(proved.jobs)} job(s).")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@json_option
def verify(file: Path, as_json: bool) -> None:
    """Recompute a proof from that file alone.

    It exits 1 on a mismatch. It shows that the file is consistent, and not who wrote it.

    \b
    Example:
      stipt verify payday-2026.json
    """
    from stipt.proof import proving

    found = proving.verify(file)
    if as_json:
        print_view(found)
    else:
        for text in (*found.mismatches, *found.notes):
            click.echo(one_line(text))
        if found.ok:
            what = f"{found.points:,} points of {len(found.jobs)} job(s)"
            click.echo(f"{styled('Consistent', 'green')}: {what} follow from their snapshots.")
            click.echo(f"It records {summary_text(found.summary)}.")
        else:
            click.echo(styled("Not consistent.", "red"))
    sys.exit(0 if found.ok else 1)
