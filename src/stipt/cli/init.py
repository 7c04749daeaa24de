"""`stipt init`."""

from pathlib import Path

import click

from stipt.cli.options import config_option, database_option, json_option, print_json
from stipt.errors import StiptError
from stipt.timeline.zones import load_zone

_CONFIG = """\
# `stipt check` checks this file, `stipt jobs` shows what is coming, and `stipt run` runs it.
app = "my-app"
alerts = ["feed"]  # who hears of failures, gaps, unread reports and short runway

[jobs.hello]
cron = "* * * * *"
tz = "{tz}"
to = ["feed"]
message = "Hello at {{time}}"

# [jobs.payday]
# kairos = "everyDay |> within(month) |> nth(25) |> roll(Preceding, on: bizDay) |> at(T09:00)"
# tz = "{tz}"
# calendar = "holidays:NL"
# once_per = "month"
# run = "./pay.sh"

[destinations.feed]
file = "feed.jsonl"  # one JSON message a line
"""


@click.command()
@click.option("--tz", default="UTC", metavar="ZONE", help="The zone of its jobs. Default: UTC.")
@config_option
@database_option
@json_option
def init(tz: str, config: Path | None, database: str | None, as_json: bool) -> None:
    """Write a working stipt.toml.

    \b
    Example:
      stipt init --tz Europe/Amsterdam
    """
    path = config or Path("stipt.toml")
    text = _CONFIG.format(tz=load_zone(tz).name)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise StiptError(f"{path} already exists", "edit it, or name another file with --config") from None
    except OSError as error:
        raise StiptError(f"cannot write {path}: {error.strerror}") from None
    if as_json:
        print_json({"config": str(path)})
    else:
        click.echo(f"Wrote {path}. Next: `stipt jobs`, then `stipt run`.")
