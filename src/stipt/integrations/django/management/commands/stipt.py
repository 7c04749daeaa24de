"""`manage.py stipt`."""

import argparse
import logging
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import click
from django.core.management.base import BaseCommand, CommandError

from stipt import StiptError
from stipt.cli import stipt
from stipt.integrations.django.project import project_app, project_place


@click.command()
@click.option("--once", is_flag=True, help="One attempt or look for all that is due; then exit.")
def run(once: bool) -> None:
    """Fire the project's jobs, look for watches and deliver, until stopped.

    SIGTERM or Ctrl-C waits for the calls under way, and a second one does not.
    """
    log = logging.getLogger("stipt")
    if not log.hasHandlers():
        handler = logging.StreamHandler()
        handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
        log.addHandler(handler)
        log.setLevel(log.level or logging.INFO)
    project_app().run(once=once)


class Command(BaseCommand):
    help = "Run a command of Stipt for this project. `manage.py stipt` alone lists them."
    requires_system_checks = ()

    def add_arguments(self, parser: argparse.ArgumentParser) -> None:
        parser.add_argument("args", nargs=argparse.REMAINDER, metavar="COMMAND ...")

    def handle(self, *words: str, **options: Any) -> None:
        with (
            redirect_stdout(options.get("stdout") or sys.stdout),
            redirect_stderr(options.get("stderr") or sys.stderr),
        ):
            try:
                _dispatch(list(words) or ["--help"])
            except StiptError as error:
                raise CommandError(str(error)) from error
            except SystemExit as ending:
                if ending.code:  # Click exits after a success too, which would end a `call_command`'s caller.
                    raise


def _dispatch(words: list[str]) -> None:
    """Only `run` needs the project's functions. The other commands need only its config and ledger."""
    if words[0] == "run":
        run.main(words[1:], "manage.py stipt run")
    place = project_place()
    if place.config is None and Path("stipt.toml").exists():
        raise StiptError(
            "the stipt.toml in this folder is not the project's",
            "name it in the setting STIPT_CONFIG, or run this from another folder",
        )
    defaults = {option: value for option, value in place._asdict().items() if value}
    stipt.main(words, "manage.py stipt", default_map={words[0]: defaults})
