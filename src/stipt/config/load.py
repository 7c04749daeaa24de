"""From `stipt.toml` to validated settings."""

import os
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from itertools import takewhile
from operator import eq
from pathlib import Path
from urllib.parse import quote

from stipt.config.environment import expand
from stipt.config.fields import Place, SettingsError, validate
from stipt.config.files import at_home, find_config, read_text
from stipt.config.settings import Config, DestinationSettings
from stipt.config.toml_limits import check_depth, find_excess
from stipt.errors import StiptError

__all__ = ["database_url", "find_config", "load_config", "unused_ledger_here"]

_LEDGER_NAME = "stipt.db"
_KEY = r"""\s*(?:[\w-]+|"[^"]*"|'[^']*')\s*"""
_HEADER_OR_KEY = re.compile(rf"\s*\[\[?(?P<header>{_KEY}(?:\.{_KEY})*)\]|(?P<key>{_KEY}(?:\.{_KEY})*)=")


def load_config(path: Path) -> Config:
    """Read and check a config.

    A job's `run` becomes a destination that is named after the job, and a job with no schedule gets one.
    """
    text = read_text(path)
    if excess := find_excess(text):
        raise StiptError(f"{path}:{excess.line}: {excess.message}")
    try:
        check_depth(settings := tomllib.loads(text))
        return _with_schedules(_with_commands_as_destinations(validate(Config, settings, "")))
    except tomllib.TOMLDecodeError as error:
        raise _syntax_error(path, text, error) from None
    except SettingsError as error:
        raise StiptError(f"{path}:{_line_of(error.place, text)}: {error.message}", error.hint) from None


def database_url(given: str | None, config: Config, folder: Path | None) -> str:
    """The ledger: the one given, else the config's, else SQLite in the config's or the user's data folder.

    `folder` is the config's, or None without one. A path stands for a SQLite file.
    """
    if given:
        return _absolute_url(expand(given), Path.cwd())
    return _absolute_url(expand(config.database or _LEDGER_NAME), folder or _data_folder())


def unused_ledger_here(config: Path | None) -> Path | None:
    """The ledger in the current folder, if for want of a config the one in the user's data folder is used."""
    here = Path(_LEDGER_NAME)
    is_unused = here.is_file() and not find_config(config) and Path.cwd() != _data_folder().resolve()
    return here if is_unused else None


def _absolute_url(text: str, folder: Path) -> str:
    if not text.strip():
        raise StiptError("the database is an empty string", "give a URL, or the path of a SQLite file")
    if "://" not in text:
        return "sqlite:///" + _in_url(folder.absolute() / at_home(text))
    if relative := re.fullmatch(r"(sqlite[+\w]*:///)(?!/|:memory:|file:)(.+)", text):
        return f"{relative[1]}{_in_url(folder.absolute())}/{relative[2]}"
    return text


def _in_url(path: Path) -> str:
    return re.sub(r"[%?]", lambda sign: quote(sign[0]), str(path))


def _data_folder() -> Path:
    usual = "Library/Application Support" if sys.platform == "darwin" else ".local/share"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / usual) / "stipt"


def _with_commands_as_destinations(config: Config) -> Config:
    jobs, destinations = dict(config.jobs), dict(config.destinations)
    for name, job in config.jobs.items():
        if job.run is not None:
            destinations[name] = DestinationSettings(run=job.run, cwd=job.cwd, env=job.env)
            jobs[name] = job.model_copy(update={"to": tuple(dict.fromkeys((*job.to, name)))})
    return config.model_copy(update={"jobs": jobs, "destinations": destinations})


def _with_schedules(config: Config) -> Config:
    jobs = dict(config.jobs)
    leaders = {name: job.after[:1] for name, job in jobs.items() if not job.has_schedule}
    for name in TopologicalSorter(leaders).static_order():
        if name in leaders:
            jobs[name] = jobs[name].with_schedule_of(jobs[leaders[name][0]])
    return config.model_copy(update={"jobs": jobs})


def _syntax_error(path: Path, text: str, error: tomllib.TOMLDecodeError) -> StiptError:
    cause, _, position = str(error).rpartition(" (at ")
    lines = text.split("\n")
    number = int(found[0]) if (found := re.search(r"\d+", position)) else len(text.rstrip().split("\n"))
    hint = None
    if re.search("[“”‘’]", lines[number - 1]):
        hint = "replace the typographic quotes with straight ones"
    elif re.search("[\xa0\u200b\u3000\ufeff]", lines[number - 1]):
        hint = "the line has an invisible or non-breaking space: type it again"
    elif "\\" in cause or "hex value" in cause:
        hint = "put text that has backslashes in 'single quotes'"
    elif cause.startswith(("Invalid value", "Expected newline")):
        hint = 'text and durations go in quotes, as in lookback = "2h"'
    return StiptError(f"{path}:{number}: this is not valid TOML: {cause[0].lower()}{cause[1:]}", hint)


def _line_of(place: Place, text: str) -> int:
    """The first line whose key shares the longest start with `place`."""
    section: list[str] = []
    best, best_depth = 1, 0
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := _HEADER_OR_KEY.match(line)):
            continue
        keys = [key.strip().strip("\"'") for key in re.findall(_KEY, found["header"] or found["key"])]
        if found["header"]:
            section, keys = keys, []
        depth = len(list(takewhile(bool, map(eq, section + keys, place))))
        if depth > best_depth:
            best, best_depth = number, depth
    return best
