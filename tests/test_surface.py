"""The public surface, held against `surface.txt`. A line may be added to that file, but never taken out.

To record additions: python -m tests.test_surface
"""

import dataclasses
import inspect
import json
import os
import subprocess
import sys
from enum import Enum
from pathlib import Path
from types import SimpleNamespace

import click
import pytest
from pydantic import BaseModel

import stipt
import stipt.testing
from stipt.cli import stipt as group
from stipt.config.schema import schema_text
from stipt.config.watches import WatchRequest
from stipt.mcp.tools import TOOLS
from stipt.models.admin import Moved, Pruned
from stipt.models.audits import Proved, Verified
from stipt.models.deliveries import Tested as Trial
from stipt.models.watches import Record
from stipt.proof.diff import Diff
from stipt.web.routes import make_application
from tests.support.cli import stipt as run
from tests.support.runners import STIPT

RECORD = Path(__file__).with_name("surface.txt")
COMMANDS = {name: group.get_command(None, name) for name in group.list_commands(None)}


def fields(schemas):
    return {
        f"{name}: {' '.join(schema['properties'])}"
        for name, schema in schemas.items()
        if "properties" in schema
    }


def is_public(owner, member):
    """Only an app is made by calling it, an error offers only its text, and a list has a list's methods."""
    if member == "__init__":
        return owner in (stipt.App, stipt.AsyncApp)
    inherited = issubclass(owner, list) and hasattr(list, member)
    return not (member.startswith("_") or inherited or issubclass(owner, Exception))


def signatures(name, thing):
    if dataclasses.is_dataclass(thing):
        yield f"{name}: {' '.join(field.name for field in dataclasses.fields(thing))}"
    elif inspect.isclass(thing) and issubclass(thing, BaseModel | Enum | tuple):
        members = getattr(thing, "model_fields", None) or getattr(thing, "_fields", None) or thing.__members__
        yield f"{name}: {' '.join(members)}"
    elif inspect.isclass(thing):
        for member in dir(thing):
            if is_public(thing, member):
                yield from signatures(f"{name}.{member}", getattr(thing, member))
    elif callable(thing):
        parameters = [each for each in inspect.signature(thing).parameters.values() if each.name != "self"]
        places = (
            each.name if each.kind is each.KEYWORD_ONLY else f"{n}={each.name}"
            for n, each in enumerate(parameters)
        )
        yield f"{name}: {' '.join(places)}"
    else:
        yield f"{name}:"


def surface():
    """Each entry with its words."""
    api, config = make_application(SimpleNamespace(limits=None)).openapi(), json.loads(schema_text())
    models = [
        each.model_json_schema()
        for each in (Trial, Moved, Proved, Pruned, Record, Diff, Verified, WatchRequest)
    ]
    public = [(name, getattr(module, name)) for module in (stipt, stipt.testing) for name in module.__all__]
    flags = {
        name: [each for option in command.params if isinstance(option, click.Option) for each in option.opts]
        for name, command in COMMANDS.items()
    }
    lines = {
        *(f"command {name}: {' '.join(words)}" for name, words in flags.items()),
        f"python names: {' '.join(sorted(name for name, _ in public))}",
        *(f"python {line}" for name, thing in public for line in signatures(name, thing)),
        *(f"config {line}" for line in fields({"top": config, **config["$defs"]})),
        *(f"json {line}" for line in fields(api["components"]["schemas"])),
        *(
            f"json {line}"
            for each in models
            for line in fields({each["title"]: each, **each.get("$defs", {})})
        ),
        *(f"tool {line}" for line in fields({tool.name: tool.takes.model_json_schema() for tool in TOOLS})),
        *(
            f"route {method} {path}: {' '.join(each['name'] for each in operation.get('parameters', ()))}"
            for path, methods in api["paths"].items()
            for method, operation in methods.items()
        ),
    }
    return sorted(line.rstrip() for line in lines)


def words(lines):
    return {
        (entry, word)
        for entry, _, rest in (line.partition(":") for line in lines)
        for word in ["", *rest.split()]
    }


def test_nothing_that_was_public_is_gone_and_nothing_is_public_unrecorded():
    recorded, present = words(RECORD.read_text().splitlines()), words(surface())
    assert not recorded - present, "programs that were written against a release would break"
    assert not present - recorded, "if these are meant to be public, run: python -m tests.test_surface"


@pytest.mark.parametrize("name", COMMANDS)
def test_every_help_has_an_example(name):
    assert "Example" in run(name, "--help").out


def test_completion_offers_commands_and_flags():
    def offered(line):
        asking = {"_STIPT_COMPLETE": "bash_complete", "COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return subprocess.check_output(STIPT, env=os.environ | asking, text=True).split()

    assert offered("stipt wat") == ["plain,watch", "plain,watches"]
    assert offered("stipt watch --expires-i") == ["plain,--expires-in"]


def test_a_closed_pipe_is_no_error_worth_a_word():
    listing = f"{sys.executable} -m stipt list --cron '* * * * *' --tz UTC | head -1"
    assert subprocess.run(listing, shell=True, capture_output=True).stderr == b"# every minute\n"


def test_no_color_is_respected(tmp_path, monkeypatch):
    arguments = ("status", "--database", tmp_path / "s.db")
    assert "\x1b[32m" in run(*arguments, terminal=True).out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b[32m" not in run(*arguments, terminal=True).out


def test_listing_imports_no_database_http_or_web_library():
    command = [sys.executable, "-X", "importtime", "-m", "stipt", "next", "-e", "monthEnd", "--tz", "UTC"]
    imported = subprocess.run(command, capture_output=True, text=True, cwd="/").stderr
    assert [
        name for name in ("numpy", "sqlalchemy", "aiohttp", "fastapi", "pydantic") if name in imported
    ] == ["numpy"]


if __name__ == "__main__":
    RECORD.write_text("\n".join(surface()) + "\n")
