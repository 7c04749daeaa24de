"""`stipt audit`."""

import gc
import sys
from datetime import timedelta
from typing import TYPE_CHECKING

import click

from stipt.cli.options import json_option, note, one_line, pass_app, seal_options, styled, window_options
from stipt.cli.streams import csv_rows, json_rows
from stipt.progress import progress_bar
from stipt.timeline.durations import format_duration

if TYPE_CHECKING:
    from stipt.app import App
    from stipt.models.audits import Audit, JobFindings

_MARKS = {
    "delivered": ("■", "green"),
    "manual": ("■", "cyan"),
    **dict.fromkeys(("waiting", "pending", "sending"), ("◧", "yellow")),
    **dict.fromkeys(("skipped", "pruned"), ("–", "white")),
    "future": ("□", "blue"),
}
_WRONG_MARK = ("✗", "red")
_DAYS_SHOWN = 60
_FAULTS_SHOWN = 30


@click.command()
@click.argument("job", required=False)
@window_options("the job's start", "now")
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the rows as CSV.")
@seal_options
@pass_app
def audit(
    app: "App",
    job: str | None,
    start: str | None,
    end: str | None,
    as_json: bool,
    as_csv: bool,
    seals: tuple[str, ...],
    keys: tuple[str, ...],
) -> None:
    """Compare what should have run with what did.

    It exits 1 if a point was missed, a delivery went wrong or was late, a row is not in the plan, or the
    record has been tampered with. With --seal it checks the whole ledger against that, whatever the job and
    the window.

    \b
    Example:
      stipt audit payday --from 2026-01-01
    """
    from stipt.app.base import context_of
    from stipt.models.audits import AuditRow
    from stipt.services.audits import auditing

    if as_json and as_csv:
        raise click.UsageError("give either --json or --csv")
    gc.freeze()  # Or else the collector goes through all that was imported, again for every slice of rows.
    with (
        progress_bar("Auditing", shown=not ((as_json or as_csv) and sys.stdout.isatty())) as progress,
        auditing(context_of(app), job, start, end, seals or None, keys, progress) as run,
    ):
        write = json_rows("rows") if as_json else csv_rows(AuditRow.model_fields) if as_csv else None
        result = run(lambda rows, json_of: write(json_of(rows)) if write else None)
    if as_json:
        click.echo("\n], " + result.model_dump_json(exclude={"rows"}).removeprefix("{"))
    else:
        if not as_csv:
            _print(result)
        _print_integrity(result, aside=as_csv)
        for text in result.notes:
            note(one_line(text))
    sys.exit(0 if result.ok else 1)


def _print_integrity(result: "Audit", *, aside: bool) -> None:
    lines = [
        f"{styled('tampered', 'red')}: {one_line(each.text)}" for each in result.tampered[:_FAULTS_SHOWN]
    ]
    if len(result.tampered) > _FAULTS_SHOWN:
        lines.append("There is more that has been tampered with, which --json lists.")
    click.echo("\n" * (not aside) + "\n".join([*lines, *map(one_line, result.checked)]), err=aside)


def summary_text(summary: dict[str, int]) -> str:
    counts = (
        styled(f"{n:,} {verdict}", _MARKS.get(verdict, _WRONG_MARK)[1]) for verdict, n in summary.items()
    )
    return ", ".join(counts) or "no points"


def _print(result: "Audit") -> None:
    from stipt.cli.table import print_table

    for job in result.jobs:
        late = ""
        if job.lateness_p50_ms is not None and job.lateness_p99_ms is not None:
            p50, p99 = format_duration(job.lateness_p50_ms, 2), format_duration(job.lateness_p99_ms, 2)
            late = f"  (lateness p50 {p50}, p99 {p99})"
        overran = styled(f"; {job.late:,} late", "red") * bool(job.late)
        click.echo(f"{click.style(job.job, bold=True)}: {summary_text(job.summary)}{overran}{late}")
        if job.days:
            click.echo(f"  {_strip(job)}")
    faults = [(job.job, fault) for job in result.jobs for fault in job.faults[-_FAULTS_SHOWN:]]
    if faults:
        click.echo()
        rows = [
            (
                job,
                fault.destination,
                fault.verdict + f" ×{fault.points:,}" * (fault.points > 1) + ", late" * fault.late,
                " to ".join(
                    dict.fromkeys(moment.isoformat(" ", "seconds") for moment in (fault.first, fault.last))
                ),
                " ".join(filter(None, (fault.key, fault.reason))),
            )
            for job, fault in faults
        ]
        print_table(("JOB", "TO", "VERDICT", "SCHEDULED", "KEY OR CAUSE"), rows)
    if any(len(job.faults) > _FAULTS_SHOWN for job in result.jobs):
        note(f"These are each job's last {_FAULTS_SHOWN}. --csv and --json have all the rows.")
    if not result.jobs:
        note("There are no jobs to audit.")


def _strip(job: "JobFindings") -> str:
    last = max(job.days)
    length = min((last - min(job.days)).days + 1, _DAYS_SHOWN)
    days = [last - timedelta(back) for back in reversed(range(length))]
    marks = (styled(*_MARKS.get(job.days[day], _WRONG_MARK)) if day in job.days else "·" for day in days)
    return f"{days[0]} {''.join(marks)}" + f" {last}" * (length > 1)
