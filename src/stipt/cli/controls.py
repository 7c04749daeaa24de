"""The commands that steer jobs and deliveries."""

import sys

import click

from stipt.app import App
from stipt.app.base import context_of
from stipt.cli.options import (
    json_option,
    note,
    one_line,
    pass_app,
    print_json,
    print_view,
    print_views,
    reason_option,
    runnable,
)
from stipt.models.deliveries import DeliveryView
from stipt.services.deliveries import jobs_that_a_test_runs
from stipt.services.dismissing import still_held_up
from stipt.services.jobs.listing import find_job
from stipt.wording import counted

_tag_option = click.option("--tag", metavar="TAG", help="All the jobs that have this tag, in place of JOB.")


@click.command()
@click.argument("job", required=False)
@_tag_option
@click.option("--until", metavar="WHEN", help="An instant, a time of day in the job's zone, or a duration.")
@reason_option
@json_option
@pass_app
def pause(
    app: App, job: str | None, tag: str | None, until: str | None, reason: str | None, as_json: bool
) -> None:
    """Skip a job's firings until it is resumed.

    \b
    Example:
      stipt pause payroll --reason "the bank is moving our account"
      stipt pause --tag payments --until 06:00
    """
    _require_one(job, tag)
    names = app.pause(job, tag=tag, until=until, reason=reason)
    ends = {name: until and find_job(context_of(app), name).paused_until for name in names}
    lines = [
        f"{name} is paused until {end.isoformat(timespec='seconds')}." if end else f"{name} is paused."
        for name, end in ends.items()
    ]
    _say(as_json, "\n".join(lines), job=job, paused=True, **({"jobs": names} if tag else {}))


@click.command()
@click.argument("job", required=False)
@_tag_option
@reason_option
@json_option
@pass_app
def resume(app: App, job: str | None, tag: str | None, reason: str | None, as_json: bool) -> None:
    """Let a paused job fire again, from now on.

    \b
    Example:
      stipt resume payroll
    """
    _require_one(job, tag)
    names = app.resume(job, tag=tag, reason=reason)
    lines = [f"{name} fires again from now on." for name in names]
    _say(as_json, "\n".join(lines), job=job, paused=False, **({"jobs": names} if tag else {}))


@click.command()
@click.argument("job_or_key")
@reason_option
@json_option
@pass_app
def kill(app: App, job_or_key: str, reason: str | None, as_json: bool) -> None:
    """Stop a running call, on whichever runner has it.

    A command gets SIGTERM, and SIGKILL after `kill_after`. The call fails, and is never repeated.

    \b
    Example:
      stipt kill load --reason "it is reading the wrong file"
    """
    killed = app.kill(job_or_key, reason=reason)
    if as_json:
        print_views(deliveries=killed)
    for each in () if as_json else killed:
        done = f"{each.runner} is told to stop it" if each.state == "sending" else "Its retry is called off"
        click.echo(runnable(f"{done}. To see it end: `stipt logs {each.key} --follow`"))


@click.command()
@click.argument("job")
@click.option("--at", metavar="WHEN", help="A past point, or its date, to run again. Default: now.")
@click.option("--downstream", is_flag=True, help="Then fire again what comes after it.")
@reason_option
@json_option
@pass_app
def trigger(app: App, job: str, at: str | None, downstream: bool, reason: str | None, as_json: bool) -> None:
    """Fire a job now, or a past point again, under a fresh key.

    A job that has a gate goes through it.

    \b
    Example:
      stipt trigger payroll
      stipt trigger load --at 2027-05-04 --downstream
    """
    from stipt.services.jobs.triggering import under_way_behind

    made = app.trigger(job, at=at, downstream=downstream, reason=reason)
    _print_deliveries(app, made, as_json)
    if at and downstream and made:
        fired = {each.job for each in made}
        for other in dict.fromkeys(under_way_behind(context_of(app), job, made[0].scheduled_at)):
            if other not in fired:
                note(f"{other} is under way, so it was left out. Trigger it again once it has ended.")


@click.command()
@click.argument("job_or_key")
@reason_option
@json_option
@pass_app
def release(app: App, job_or_key: str, reason: str | None, as_json: bool) -> None:
    """Open a gate by hand, so that a firing runs without what it waits for.

    A job's name stands for all its firings that are waiting, or else for its last if that expired there.

    \b
    Example:
      stipt release report --reason "the load was done by hand"
    """
    freed = app.release(job_or_key, reason=reason)
    if any(
        isinstance(found := each.message.get("waited_for"), dict) and not found["paths"] for each in freed
    ):
        note("Its probe has found no file, so STIPT_FILE is empty.")
    _print_deliveries(app, freed, as_json)


@click.command()
@click.argument("job")
@click.option("--from", "start", required=True, metavar="WHEN", help="A date or an instant.")
@click.option("--to", "end", required=True, metavar="WHEN", help="A date or an instant; not included.")
@click.option("--dry-run", is_flag=True, help="Only list what would be sent.")
@reason_option
@json_option
@pass_app
def backfill(
    app: App, job: str, start: str, end: str, dry_run: bool, reason: str | None, as_json: bool
) -> None:
    """Fire the points of the past that a job has not run.

    A point whose call may have taken effect is left out.

    \b
    Example:
      stipt backfill report --from 2026-07-01 --to 2026-07-08 --dry-run
    """
    made = app.backfill(job, start, end, dry_run=dry_run, reason=reason)
    if as_json:
        print_views(deliveries=made)
    else:
        for each in made:
            click.echo(f"{each.scheduled_at.isoformat(' ', 'seconds')}  {each.key}  → {each.destination}")
    note(f"{counted(len(made), 'delivery')} {'would be ' * dry_run}queued.")
    if made and not dry_run:
        _warn_without_runner(app)


@click.command()
@click.argument("key")
@reason_option
@json_option
@pass_app
def resend(app: App, key: str, reason: str | None, as_json: bool) -> None:
    """Send a delivery again, with the same key and message.

    \b
    Example:
      stipt resend f_3f9a1c0e5b7d2a4c6e8f0a1b
    """
    delivery = app.resend(key, reason=reason)
    if as_json:
        print_view(delivery)
    else:
        click.echo(f"{key} is {delivery.state} again.")
    _warn_without_runner(app)


@click.command()
@click.argument("key")
@reason_option
@json_option
@pass_app
def dismiss(app: App, key: str, reason: str | None, as_json: bool) -> None:
    """Stop a failure or a gap from turning the status red.

    KEY is one that `stipt status` shows. The name of a job or a destination stands for all of its own.

    \b
    Example:
      stipt dismiss f_3f9a1c0e5b7d2a4c6e8f0a1b
    """
    count = app.dismiss(key, reason=reason)
    _say(as_json, f"Dismissed {count}." if count else "There was nothing to dismiss.", dismissed=count)
    for job, waiting in still_held_up(context_of(app), key).items():
        note(f"{job} still waits for it. To let it start all the same, run `stipt release {waiting}`.")


@click.command()
@click.argument("destination")
@click.option("--yes", is_flag=True, help="Do not ask before a call that does a job's real work.")
@reason_option
@json_option
@pass_app
def test(app: App, destination: str, yes: bool, reason: str | None, as_json: bool) -> None:
    """Send a sample firing to a destination, for real.

    Exits 1 unless it is accepted. If a job's work is done there, a terminal is asked first.

    \b
    Example:
      stipt test team
    """
    if not yes and (jobs := jobs_that_a_test_runs(context_of(app), destination)):
        note(f"warning: this is a real call to {destination}, which does the work of {', '.join(jobs[:5])}")
        if sys.stdin.isatty() and sys.stdout.isatty() and not as_json:
            click.confirm("Run it now?", abort=True, err=True)
    tested = app.test(destination, reason=reason)
    if as_json:
        print_view(tested)
    else:
        verdict = "accepted it" if tested.ok else "did not accept it"
        click.echo(f"{destination} {verdict}" + (f": {one_line(tested.detail)}" if tested.detail else "."))
        for line in (tested.output or "").splitlines():
            click.echo(f"    {one_line(line)}")
    sys.exit(0 if tested.ok else 1)


def _require_one(job: str | None, tag: str | None) -> None:
    if (job is None) == (tag is None):
        raise click.UsageError("Give either a JOB or --tag.")


def _print_deliveries(app: App, made: list[DeliveryView], as_json: bool) -> None:
    if as_json:
        print_views(deliveries=made)
    for each in () if as_json else made:
        waits = f"  ({each.job} {each.gate})" if each.state == "waiting" else ""
        click.echo(one_line(f"{each.key}  → {each.destination}{waits}"))
    _warn_without_runner(app)


def _say(as_json: bool, text: str, **facts: object) -> None:
    if as_json:
        print_json(facts)
    else:
        click.echo(text)


def _warn_without_runner(app: App) -> None:
    if all(runner.draining for runner in app.status().runners):
        note("No runner is running: `stipt run`, or `stipt run --once`, will send it.")
