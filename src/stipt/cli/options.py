"""What all commands share: their common options, and how they print."""

import json
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any

import click

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
config_option = click.option(
    "--config",
    envvar="STIPT_CONFIG",
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="The config file (or STIPT_CONFIG). Default: ./stipt.toml.",
)
database_option = click.option(
    "--database",
    envvar="STIPT_DATABASE",
    metavar="URL",
    help="The ledger (or STIPT_DATABASE). Default: stipt.db beside the config.",
)


def pass_app(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--config` and `--database`, and pass the app that they name as the first argument."""

    @config_option
    @database_option
    @wraps(command)
    def with_app(config: Path | None, database: str | None, **arguments: Any) -> None:
        from stipt.app import open_app

        with open_app(config, database) as app:
            command(app, **arguments)

    return with_app


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def note(text: str) -> None:
    """Say something that is not the result, on standard error."""
    click.echo(text, err=True)
