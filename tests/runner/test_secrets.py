"""No secret that the config knows reaches the ledger, an alert or the log, by whichever way it comes."""

import json
import os
import sqlite3
import sys
from contextlib import closing

import pytest

from stipt.calls.call import KEPT_END, KEPT_START
from stipt.rules.watches.conditions import MOST_KEPT
from tests.support.runners import command

pytestmark = pytest.mark.slow

SECRETS = {
    "ADMIN": "ADMINQ7-token-ADMINZ9",
    "HOOK": 'HOOKQ7/"é\\\tHOOKZ9',
    "CHAT": "CHATQ7x123456789012CHATZ9",
}
CONFIG = """
alerts = ["ops"]
[tokens.boss]
token = "${ADMIN}"
admin = true
[destinations.ops]
file = "ops.jsonl"
[destinations.hook]
webhook = "URL"
[destinations.unused]
webhook = "http://127.0.0.1:9/${CHAT}"
[destinations.idle]
run = "true"
env = { KEY = "${HOOK}" }
[destinations.function]
python = "leaky:fail"
[destinations.environment]
run = "env; exit 1"
[destinations.escaped]
run = ["PYTHON", "leaky.py", "escaped"]
[destinations.cut]
run = ["PYTHON", "leaky.py", "cut"]
[probes.leaky]
python = "leaky:fail"
[jobs.all]
cron = "0 0 1 1 *"
tz = "UTC"
to = ["hook", "function", "environment", "escaped", "cut"]
"""
LEAKY = f"""
import json, logging, os, sys, urllib.parse

def fail(_):
    logging.getLogger("client").warning("calling with %s", os.environ["CHAT"])
    raise RuntimeError(f"refused {{os.environ['HOOK']!r}} and {{os.environ['ADMIN']}}")

if sys.argv[1:] == ["escaped"]:
    secret = os.environ["HOOK"]
    sys.exit(" ".join([json.dumps(secret), json.dumps(json.dumps(secret)), urllib.parse.quote(secret)]))
if sys.argv[1:] == ["cut"]:
    print(os.environ["ADMIN"] + "." * ({KEPT_END} - 10), end="")
if sys.argv[1:] == ["long"]:
    print("." * ({MOST_KEPT} - 10) + os.environ["ADMIN"])
"""


@pytest.fixture
def run(tmp_path, receiver):
    receiver.answer = (400, "." * (KEPT_START - 10) + SECRETS["CHAT"])
    config = CONFIG.replace("URL", receiver.url).replace("PYTHON", sys.executable)
    (tmp_path / "stipt.toml").write_text(config)
    (tmp_path / "leaky.py").write_text(LEAKY)
    return lambda *arguments: command(tmp_path, *arguments, env=os.environ | SECRETS)


def leaks(folder, *texts):
    with closing(sqlite3.connect(folder / "stipt.db")) as connection:
        record = "".join([*connection.iterdump(), *texts, *(f.read_text() for f in folder.glob("*.jsonl"))])
    return [name + end for name in SECRETS for end in ("Q7", "Z9") if name + end in record]


def test_none_comes_in_through_what_a_call_says(tmp_path, run):
    run("run", "--once")
    run("trigger", "all")
    ran = run("run", "--once")
    tested = run("test", "function")
    deliveries = json.loads(run("logs", "all", "--json").stdout)["deliveries"]
    assert len(deliveries) == 5 and all("***" in each["output"] for each in deliveries)
    assert (
        "calling with ***" in ran.stderr and "refused '***' and ***" in (tmp_path / "ops.jsonl").read_text()
    )
    assert leaks(tmp_path, ran.stderr, tested.stdout) == []


def test_none_comes_in_through_a_probe_a_check_or_an_answer(tmp_path, run, receiver):
    (tmp_path / "file").write_text(json.dumps(SECRETS))
    watch = ("watch", "--requester", "agent", "--expires-in", "1h", "--reply-to", "ops", "--json")
    for probe in (
        ("--run", "env"),
        ("--run", f"{sys.executable} leaky.py long"),
        ("--run", f"{sys.executable} leaky.py escaped || exit 9"),
        ("--run", "true", "--check", "env"),
        ("--probe", "leaky"),
        ("--file", "file", "--stable-for", "0s"),
        ("--run", "echo $ADMIN", "--until-output", "^ADMIN.7-token"),
    ):
        assert run(*watch, *probe).returncode == 0
    signal = json.loads(run(*watch, "--signal").stdout)["id"]
    run("resolve", signal, "--answer", f"use {SECRETS['CHAT']}")
    ran = run("run", "--once")
    watches = json.loads(run("watches", "--json").stdout)["watches"]
    assert all("***" in (each["answer"] or each["error"]) for each in watches)
    assert leaks(tmp_path, ran.stderr) == []


def test_none_comes_in_through_a_module_that_fails_to_load_on_a_reload(world, monkeypatch):
    monkeypatch.setenv("ADMIN", SECRETS["ADMIN"])
    monkeypatch.setattr(sys, "path", sys.path[:])
    (world.folder / "unloadable.py").write_text("import os\nraise ValueError(os.environ['ADMIN'])")

    @world.story("2026-03-02T09:00")
    async def _():
        async with world.running():
            world.configure(
                '[tokens.boss]\ntoken = "${ADMIN}"\n[destinations.new]\npython = "unloadable:f"\n'
            )
            await world.sleep("1m")
        assert world.ops.field("text")[0].endswith("ValueError: ***")
