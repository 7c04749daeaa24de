"""What a user's type checker and editor see of the built wheel."""

import os
import re
import subprocess
import sys
import typing
import zipfile
from pathlib import Path

import pytest
from pydantic import BaseModel

import stipt
import stipt.testing
from stipt.config.jobs import FiringSettings, JobKeywords
from stipt.config.reminders import ReminderKeywords, ReminderRequest
from stipt.config.watches import Deadline, DeadlineKeywords, WatchKeywords, WatchRequest

ROOT = Path(__file__).parents[2]
PROGRAM = """
from datetime import date, timedelta
from pathlib import Path
from typing import assert_type

from stipt import App, AsyncApp, Audit, DeliveryView, Firing, Message, Report, Schedule, Watch
from stipt import Nothing  # refused
from stipt.testing import simulate

app, schedule = App("typed", database=Path("stipt.db")), Schedule.cron("0 9 * * *", tz="UTC")


def ready(watch: Watch) -> str | None:
    return watch.observation


@app.job(schedule, overlap="skip", lookback=timedelta(hours=1), starts_at=date(2027, 1, 1), data={"a": [1]})
def pay(firing: Firing) -> int:
    return firing.attempt


@app.destination("pager", timeout="5s")
async def page(message: Message) -> None:
    print(message.event if message.type == "alert" else message.text)


assert_type(pay(simulate(app, "2027-01-01", "2027-02-01")[0]), int)
assert_type(simulate(app, "2027-01-01", "2027-02-01").failures[0].error, str)
assert_type(app.watch(python=ready, expires_in="1h", requester="me", reply_to=["pager"]), Watch)
assert app.watch(file=Path("done"), kind="import", size=3).state == "waiting"
assert_type(app.audit(), Audit)
app.watch(expires_inn="1h")  # refused
app.watch(signal="yes")  # refused
app.job(schedule, overlap="skipp")  # refused
app.put_job("a", schedule, too="pager")  # refused
app.extend("w_1", requester="me")  # refused
app.show("w_1").answr  # refused


async def main() -> None:
    async with AsyncApp.from_file("stipt.toml") as agents:
        watch = await agents.watch(signal=True, expires_in="1h", requester="alice")
        assert_type(await agents.wait(watch.id, timeout="5s"), Watch)
        assert_type(await agents.inbox(requester="alice"), list[Report])
        assert_type(await agents.logs("pay", limit=3), list[DeliveryView])
        await agents.ack("r_1", "r_2")
        await agents.watch(expires_inn="1h")  # refused
        await agents.put_job("a", schedule, overlap="skipp")  # refused
        await agents.resolve(watch.id, "positional")  # refused
        agents.cancel(watch.id)  # refused
"""


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_strict_mypy_refuses_the_slips_in_a_user_s_file_and_nothing_else(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(installed := tmp_path / "site-packages")
    (folder := tmp_path / "user").mkdir()
    (folder / "program.py").write_text(PROGRAM)
    checked = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--verbose", "program.py"],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(installed)},
        capture_output=True,
        text=True,
    )
    assert (
        f"{installed}/stipt/__init__.py" in checked.stderr
        and f"{ROOT}/src" not in checked.stderr.partition("Parsing")[2]
    )
    slips = {number for number, line in enumerate(PROGRAM.splitlines(), 1) if line.endswith("# refused")}
    assert set(map(int, re.findall(r"program.py:(\d+): error", checked.stdout))) == slips, checked.stdout


@pytest.mark.parametrize(
    ("keywords", "model", "aliases"),
    [
        (JobKeywords, FiringSettings, ()),
        (DeadlineKeywords, Deadline, ()),
        (WatchKeywords, WatchRequest, ("param", "header", "choice")),
        (ReminderKeywords, ReminderRequest, ()),
    ],
)
def test_the_typed_keywords_are_those_that_are_accepted(keywords, model, aliases):
    hints = typing.get_type_hints(keywords)
    assert hints.keys() == {*model.model_fields, *aliases} - {"text"}
    for name, field in model.model_fields.items():
        if typing.get_origin(field.annotation) is typing.Literal:
            assert hints[name] == field.annotation


def types_in(hint):
    for part in typing.get_args(hint):
        yield from types_in(part)
    if isinstance(hint, type) and hint.__module__.startswith("stipt."):
        yield hint
        if issubclass(hint, BaseModel):
            for field in hint.model_fields.values():
                yield from types_in(field.annotation)


def test_every_type_that_a_method_gives_can_be_imported():
    exported = [getattr(module, name) for module in (stipt, stipt.testing) for name in module.__all__]
    methods = [each for name, each in vars(stipt.App).items() if callable(each) and not name.startswith("_")]
    given = {kind for each in methods for kind in types_in(typing.get_type_hints(each)["return"])}
    assert (
        len(given) > 20
        and [kind for kind in (*given, *typing.get_args(stipt.Message)) if kind not in exported] == []
    )
    assert set(stipt.__all__) < set(dir(stipt))
