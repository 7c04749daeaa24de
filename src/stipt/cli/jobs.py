"""`stipt jobs` and `stipt logs`."""

import json
import sys
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from itertools import chain

import click

from stipt.app import App
from stipt.app.base import context_of
from stipt.cli.options import json_option, note, one_line, pass_app, print_views
from stipt.cli.story import is_eventful, story
from stipt.cli.table import print_table
from stipt.models.deliveries import DeliveryView
from stipt.models.jobs import JobView, gate_in_words
from stipt.services import log_files
from stipt.services.following import Follower
from stipt.timeline.durations import roughly

_PAGE = 1000


@click.command()
@click.option("--tag", metavar="TAG", help="Only those that have this tag.")
@click.option("--failing", is_flag=True, help="Only those that have failed, and not succeeded since.")
@click.option("-n", "--limit", type=click.IntRange(1), help="How many. Default: all.")
@click.option("--after", metavar="JOB", default="", help="Only those whose names sort after this.")
@json_option
@pass_app
def jobs(app: App, tag: str | None, failing: bool, limit: int | None, after: str, as_json: bool) -> None:
    """List the jobs by name, each with its next firing and its last.

    \b
    Example:
      stipt jobs
    """
    pages = _pages(partial(app.jobs, tag=tag, failing=failing), after, limit)
    if as_json:
        _print_as_json(pages)
    elif first := next(pages, None):
        for page in chain([first], pages):
            _print_jobs(page)
        if limit and app.jobs(after=page[-1].name, limit=1, tag=tag, failing=failing):
            note(f"More follow. To go on, add --after {page[-1].name}")
    elif tag or failing or after:
        note("There are no such jobs.")
    else:
        note("There are no jobs. `stipt init` writes a config with one.")


def _pages(fetch: Callable[..., list[JobView]], after: str, limit: int | None) -> Iterator[list[JobView]]:
    """A page at a time, so that the first is printed at once and memory does not grow."""
    left = limit or sys.maxsize
    while left and (page := fetch(after=after, limit=min(left, _PAGE))):
        yield page
        after, left = page[-1].name, left - len(page) if len(page) == _PAGE else 0


def _print_as_json(pages: Iterator[list[JobView]]) -> None:
    opening, closing = '{\n  "jobs": [', "]\n}"
    for page in pages:
        texts = (json.dumps(job.model_dump(mode="json"), ensure_ascii=False, indent=2) for job in page)
        click.echo(opening + "\n    " + ",\n".join(texts).replace("\n", "\n    "), nl=False)
        opening, closing = ",", "\n  ]\n}"
    click.echo(opening.strip(",") + closing)


def _print_jobs(page: list[JobView]) -> None:
    more: dict[str, Callable[[JobView], str]] = {
        "tags": lambda job: ", ".join(job.tags),
        "description": _own_description,
    }
    more = {heading: cell for heading, cell in more.items() if any(map(cell, page))}
    rows = ((*_job_row(job), *(cell(job) for cell in more.values())) for job in page)
    print_table(("job", "state", "next", "last", "to", "schedule", *more), rows)


@click.command()
@click.argument("job_or_key")
@click.option("-n", "--limit", type=click.IntRange(1, 100_000), default=20, help="How many. Default: 20.")
@click.option(
    "-f", "--follow", is_flag=True, help="Print the output of its running call until that has ended."
)
@json_option
@pass_app
def logs(app: App, job_or_key: str, limit: int, follow: bool, as_json: bool) -> None:
    """Show a job's latest deliveries, or one delivery, with their output.

    \b
    Example:
      stipt logs backup
    """
    if follow:
        _follow(app, job_or_key, as_json)
        return
    found = app.logs(job_or_key, limit=limit)
    if as_json:
        print_views(deliveries=found)
        return
    if not found:
        note(f"{job_or_key} has not fired yet.")
    for delivery in reversed(found):
        click.echo(_delivery_line(delivery))
        if delivery.gate not in (None, delivery.detail) and not is_eventful(delivery):
            click.echo(one_line(f"    it {delivery.gate}"))
        plain = map(one_line, (delivery.output or "").splitlines())
        for line in story(delivery, with_output=True) if is_eventful(delivery) else plain:
            click.echo(f"    {line}")
        for line in plain if is_eventful(delivery) and delivery.state == "sending" else ():
            click.echo(f"    {line}")
        for path in log_files.of_delivery(
            context_of(app), delivery.job or delivery.destination, delivery.key
        ):
            click.echo(one_line(f"    its whole output is in {path}"))


def _follow(app: App, job_or_key: str, as_json: bool) -> None:
    for news in Follower(context_of(app), job_or_key).until_the_end():
        if as_json:
            fields = (
                {"key": news.key, "output": news.text}
                if news.text
                else {"delivery": news.delivery and news.delivery.model_dump(mode="json")}
            )
            click.echo(json.dumps(fields, ensure_ascii=False))
        elif news.delivery:
            note(_delivery_line(news.delivery))
        else:
            lines = news.text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
            click.echo("\n".join(map(one_line, lines)), nl=False)


def _own_description(job: JobView) -> str:
    return (job.description or "")[:100] if job.description != job.meaning else ""


def _job_row(job: JobView) -> tuple[str, ...]:
    coming = f"{job.next_at:%a %Y-%m-%d %H:%M:%S %Z} {job.next_label or ''}" if job.next_at else ""
    last = f"{job.last.state} {job.last.scheduled_at:%Y-%m-%d %H:%M}" if job.last else ""
    lines = [line for line in (job.schedule or "").splitlines() if not line.lstrip().startswith("#")] or [""]
    schedule = "; ".join(filter(None, (job.meaning or lines[-1], gate_in_words(job))))
    return (
        job.name,
        f"paused until {job.paused_until:%Y-%m-%d %H:%M}" if job.paused_until else job.state,
        coming,
        last,
        "(checks in)" if job.checkin else ", ".join(job.to),
        job.error or schedule,
    )


def _delivery_line(delivery: DeliveryView) -> str:
    late = None if delivery.lateness_ms is None else f"{roughly(delivery.lateness_ms)} late"
    if (delivery.lateness_ms or 0) < 0:
        late = f"{roughly(-(delivery.lateness_ms or 0))} early"
    elif late and (delivery.opened_at or delivery.finish_by):
        late = f"started after {roughly(delivery.lateness_ms or 0)}"
    if delivery.origin == "unplanned":
        late = "unplanned"
    elif late and (by := delivery.finish_by) and delivery.finished_at and delivery.finished_at > by:
        late += f", ended {roughly((delivery.finished_at - by) // timedelta(milliseconds=1))} past finish_by"
    attempts = f"{delivery.attempts} attempts" if delivery.attempts > 1 else None
    facts = ", ".join(filter(None, (late, attempts, delivery.detail)))
    when = delivery.scheduled_at.isoformat(" ", "seconds")
    return one_line(f"{when}  {delivery.key}  → {delivery.destination}  {delivery.state}  {facts}".rstrip())
