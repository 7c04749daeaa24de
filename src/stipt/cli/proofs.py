"""`stipt prove` and `verify`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from stipt.cli.audit import summary_text
from stipt.cli.options import (
    json_option,
    note,
    one_line,
    pass_app,
    print_view,
    seal_options,
    styled,
    window_options,
)
from stipt.wording import counted

if TYPE_CHECKING:
    from stipt.app import App


@click.command()
@click.argument("job", required=False)
@window_options()
@click.option("-o", "--output", metavar="FILE", required=True, help="The file to write.")
@json_option
@pass_app
def prove(app: "App", job: str | None, start: str, end: str, output: str, as_json: bool) -> None:
    """Write a file from which an auditor can check what ran.

    It holds the snapshots, the points, the deliveries and their events, as JSON.

    \b
    Example:
      stipt prove payday --from 2026-01-01 --to 2027-01-01 -o payday-2026.json
    """
    proved = app.prove(output, job, start=start, end=end)
    for warning in proved.warnings:
        note(f"warning: {one_line(warning)}")
    if as_json:
        print_view(proved)
    else:
        click.echo(f"Wrote {output}: {_extent(proved.points, proved.jobs)}.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@seal_options
@json_option
def verify(file: Path, seals: tuple[str, ...], keys: tuple[str, ...], as_json: bool) -> None:
    """Recompute a proof, with no ledger.

    It exits 1 on a mismatch. Alone it shows that the file is consistent. With a seal and its key, it shows
    that the file's events are those of the sealed history.

    \b
    Example:
      stipt verify payday-2026.json
    """
    from stipt.services import audits

    found = audits.verify(file, seals or None, keys)
    if as_json:
        print_view(found)
    else:
        for text in () if found.ok else (*found.mismatches, *found.notes):
            click.echo(one_line(text))
        if found.ok:
            what = _extent(found.points, found.jobs)
            click.echo(f"{styled('Consistent', 'green')}: {what}, as the snapshots give them.")
            click.echo(f"It records {summary_text(found.summary)}.")
            for text in (*found.notes, *found.checked[1:]):
                click.echo(one_line(text))
        elif found.consistent:
            click.echo(f"{styled('Not checked against a seal', 'yellow')}. By itself it is consistent.")
        else:
            click.echo(styled("Not consistent.", "red"))
    sys.exit(0 if found.ok else 1)


def _extent(points: int, jobs: list[str]) -> str:
    return f"{counted(points, 'planned point')} of {counted(len(jobs), 'job')}"
