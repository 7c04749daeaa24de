"""`stipt audit`."""

import csv
import gc
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

import click

from stipt.cli.listing import one_line
from stipt.cli.options import json_option, note, pass_app, styled, window_options
from stipt.timeline.durations import format_duration

if TYPE_CHECKING:
    from stipt.app import App
    from stipt.models.audits import Audit, JobFindings
    from stipt.proof.audit import JobAudit, Row

_OnRows = Callable[["JobAudit", Sequence["Row"]], None]
_MARKS = {
    "delivered": ("■", "green"),
    "manual": ("■", "cyan"),
    **dict.fromkeys(("pending", "sending"), ("◧", "yellow")),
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
@pass_app
def audit(
    app: "App", job: str | None, start: str | None, end: str | None, as_json: bool, as_csv: bool
) -> None:
    """Set the recomputed plan against the ledger.

    It exits 1 if a point was missed, a delivery went wrong, or a row is not in the plan.

    \b
    Example:
      stipt audit payday --from 2026-01-01
    """
    from stipt.app.base import context_of
    from stipt.proof.audit import audits
    from stipt.proof.findings import conclude
    from stipt.services.audits import history_of

    if as_json and as_csv:
        raise click.UsageError("give either --json or --csv")
    gc.freeze()  # Or else the collector goes through all that was imported, again for every slice of rows.
    with history_of(context_of(app), job) as history:
        planned = audits(history, start, end)
        with _progress(planned, _json_rows() if as_json else _csv_rows() if as_csv else None) as on_rows:
            result = conclude(planned, on_rows)
    if as_json:
        click.echo("\n], " + result.model_dump_json(exclude={"rows"}).removeprefix("{"))
    elif not as_csv:
        _print(result)
    if not as_json:
        for text in result.notes:
            note(one_line(text))
    sys.exit(0 if result.ok else 1)


def _json_rows() -> _OnRows:
    from stipt.proof.findings import row_json

    sys.stdout.write('{"rows": [')
    separator, encode = "\n", json.JSONEncoder(ensure_ascii=False).encode

    def write(audit: "JobAudit", rows: Sequence["Row"]) -> None:
        nonlocal separator
        for row in rows:
            sys.stdout.write(separator + encode(row_json(audit, row)))
            separator = ",\n"

    return write


def _csv_rows() -> _OnRows:
    from stipt.models.audits import AuditRow
    from stipt.proof.findings import row_json

    def cell(value: object) -> object:
        """A value as text that a spreadsheet will not run.

        A spreadsheet runs a cell that starts like a formula.
        """
        return f"'{value}" if isinstance(value, str) and value.startswith(tuple("=+-@\t\r")) else value

    writer = csv.writer(sys.stdout)
    writer.writerow(AuditRow.model_fields)
    return lambda audit, rows: writer.writerows(map(cell, row_json(audit, row).values()) for row in rows)


@contextmanager
def _progress(audits: Sequence["JobAudit"], write: _OnRows | None) -> Iterator[_OnRows]:
    from rich.console import Console
    from rich.progress import Progress

    shown = sys.stderr.isatty() and not (write and sys.stdout.isatty())
    places = {audit.job: place for place, audit in enumerate(audits)}
    bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, disable=not shown)
    task = bar.add_task("Auditing", total=len(audits))

    def on_rows(audit: "JobAudit", rows: Sequence["Row"]) -> None:
        if write:
            write(audit, rows)
        first = max(audit.lo, audit.revisions[0].starts_at)
        bar.update(
            task, completed=places[audit.job] + max(audit.reached - first, 0) / max(audit.hi - first, 1)
        )
        if shown and (bar.tasks[0].elapsed or 0) > 0.5:
            bar.start()

    try:
        yield on_rows
    finally:
        if shown and bar.live.is_started:
            bar.stop()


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
        click.echo(f"{click.style(job.job, bold=True)}: {summary_text(job.summary)}{late}")
        if job.days:
            click.echo(f"  {_strip(job)}")
    faults = [(job.job, fault) for job in result.jobs for fault in job.faults[-_FAULTS_SHOWN:]]
    if faults:
        click.echo()
        rows = [
            (
                job,
                fault.destination,
                fault.verdict + f" ×{fault.points:,}" * (fault.points > 1),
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
