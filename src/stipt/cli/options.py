"""What all commands share: their common options, and how they print."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, nullcontext
from functools import reduce, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from stipt.cli.starting import importing
from stipt.errors import StiptError

if TYPE_CHECKING:
    from stipt.models.base import View

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")
_ANY_COMMAND = re.compile(r"`stipt (?=[a-z])")
_SUGGESTED = re.compile(r"(`stipt (?!keygen|verify|diff)[a-z][^`]*)`")
"""A command in a hint, if it is one that takes `--config` and `--database`."""

on_closed_option = click.option(
    "--on-closed",
    type=click.Choice(["skip", "preceding", "following"]),
    help="What becomes of a point on a day that --calendar closes.",
)
exclude_option = click.option(
    "--exclude", metavar="DAYS", multiple=True, help="Drop the points on a date, in a range, or in a table."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
reason_option = click.option("--reason", metavar="TEXT", help="Why you do this. The history keeps it.")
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
    help="The ledger (or STIPT_DATABASE). Default: the config's `database`, or stipt.db beside the config. "
    "With no config it is in your data folder, such as ~/.local/share/stipt.",
)


def pass_app(command: Callable[..., None]) -> Callable[..., None]:
    """Add `--config` and `--database`, and pass the app that they name as the first argument.

    A program that runs the commands for an app of its own gives that as the context's `obj`.
    """

    @config_option
    @database_option
    @wraps(command)
    def with_app(config: Path | None, database: str | None, **arguments: Any) -> None:
        with importing():
            from stipt.app import App, open_app

        if not (own := click.get_current_context().obj):
            _mention_the_ledger_here(config, database)
        opened = nullcontext(App._of(own._context)) if own else open_app(config, database)
        with opened as app, _runnable_hints():
            command(app, **arguments)

    return with_app


def pass_app_context(command: Callable[..., None]) -> Callable[..., None]:
    """As `pass_app`, but pass what is behind the app, for the command to hand to a service.

    It is for the commands that agents and cron call all day. `App` would import every other service too.
    """

    @config_option
    @database_option
    @wraps(command)
    def with_context(config: Path | None, database: str | None, **arguments: Any) -> None:
        from stipt.services.context import open_context

        if own := click.get_current_context().obj:
            from stipt.app.base import context_of

            command(context_of(own), **arguments)
        else:
            _mention_the_ledger_here(config, database)
            with closing(open_context(config, database)) as context, _runnable_hints():
                command(context, **arguments)

    return with_context


def _mention_the_ledger_here(config: Path | None, database: str | None) -> None:
    """A program's `App(database="stipt.db")` leaves a ledger that commands with no config do not use."""
    from stipt.config.load import unused_ledger_here

    if not database and (here := unused_ledger_here(config)):
        note(f"note: with no config, the {here} in this folder is not used. To use it, add --database {here}")


def runnable(text: str) -> str:
    """The text, with this command's own `--config` and `--database` in each command that it suggests.

    Where a program runs the commands for an app of its own, they are named as that program is called.
    """
    context = click.get_current_context(silent=True)
    given = [
        f" --{name} {shlex.quote(str(context.params[name]))}"
        for name in ("config", "database")
        if context and context.get_parameter_source(name) is ParameterSource.COMMANDLINE
        if not re.match(r"\w[\w+]*://.*(:.*@|password=)", str(context.params[name]))
    ]
    text = _SUGGESTED.sub(lambda command: f"{command[1]}{''.join(given)}`", text)
    if context and context.obj:
        program = context.find_root().info_name
        return _ANY_COMMAND.sub(lambda _: f"`{program} ", text)
    return text


@contextmanager
def _runnable_hints() -> Iterator[None]:
    try:
        yield
    except StiptError as error:
        error.hint = error.hint and runnable(error.hint)
        raise


def stacked(*options: Callable[[Any], Any]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Several options as one decorator. `--help` lists them in this order."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def print_view(view: "View") -> None:
    print_json(view.model_dump(mode="json"))


def print_views(**lists: Iterable["View"]) -> None:
    print_json({name: [view.model_dump(mode="json") for view in views] for name, views in lists.items()})


def styled(text: str, colour: str | None = None, *, bold: bool | None = None, dim: bool | None = None) -> str:
    """Text in a colour, unless colour is turned off. For `click.echo`, which drops the colour in a pipe."""
    return text if os.environ.get("NO_COLOR") else click.style(text, colour, bold=bold, dim=dim)


def one_line(text: str) -> str:
    """Text that can neither break a row nor command a terminal."""
    return _CONTROLS.sub(" ", text)


def no_formula(text: str) -> str:
    """Text for a spreadsheet's cell. A leading apostrophe keeps it from being run as a formula."""
    return f"'{text}" if text.lstrip(' "').startswith(tuple("=+-@\t\r\n")) else text


def note(text: str) -> None:
    """Say something that is not the result, on standard error."""
    click.echo(runnable(text), err=True)


def window_options(
    start: str | None = None, end: str | None = None
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """`--from` and `--to`, with their defaults in words. One without a default is required."""

    def option(flag: str, name: str, what: str, default: str | None) -> Any:
        text = f"{what}: a date or an instant." + (f" Default: {default}." if default else "")
        return click.option(flag, name, metavar="WHEN", required=not default, help=text)

    return stacked(
        option("--from", "start", "The first moment", start),
        option("--to", "end", "The first moment left out", end),
    )


seal_options = stacked(
    click.option(
        "--seal", "seals", metavar="FILE", multiple=True, help="A file with seals, as they were sent out."
    ),
    click.option(
        "--verifier-key", "keys", metavar="KEY", multiple=True, help="The public key that signed them."
    ),
)
