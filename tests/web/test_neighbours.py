"""What one remote requester sends costs no other anything."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from stipt import App
from stipt.app.base import context_of
from stipt.errors import Unstorable
from stipt.ledger import apps
from stipt.ledger.db.batcher import WriteBatcher
from tests.mcp.test_tools import connect, use
from tests.support.servers import eventually


def test_half_a_character_in_one_request_fails_no_other(served):
    def post(number):
        odd = {1: {"name": "cut \ud83d"}, 2: {"key": "cut \ud83d"}, 3: {"cut \ud83d": 1}}.get(number % 10)
        body = json.dumps({"signal": True, "expires_in": "1h", **(odd or {})})
        headers = {"Content-Type": "application/json"}
        return served.call("bob" if odd else "ann", "POST", "watches", content=body, headers=headers)

    with ThreadPoolExecutor(10) as pool:
        answers = list(pool.map(post, range(40)))
    assert [each.status_code for each in answers] == [201, 201, 422, 422, *[201] * 6] * 4
    assert answers[1].json()["name"] == "cut \ufffd"


def test_a_write_that_the_database_refuses_fails_alone_in_its_batch(database):
    def good(tx):
        apps.register(tx)
        return "written"

    def bad(tx):
        tx.execute(apps.apps.insert(), name="cut \ud83d")

    async def main(writes):
        return await asyncio.gather(*map(writes.run, (good, bad, good)), return_exceptions=True)

    with App("batch", database=database) as app:
        first, refusal, last = asyncio.run(main(WriteBatcher(context_of(app).ledger)))
    assert (first, type(refusal), last) == ("written", Unstorable, "written")


def test_a_requester_s_measurements_move_its_own_deadlines_and_count_for_others_only_as_a_last_resort(served):
    def rush(kind):
        for _ in range(12):
            watch = served.watch("bob", signal=True, kind=kind).json()["id"]
            served.call("bob", "POST", f"watches/{watch}/resolve")

    def reason(who, kind):
        return served.watch(who, signal=True, kind=kind, expires_in=None).json()["deadline_reason"]

    for _ in range(3):
        before = served.app.measure("import", took="2h")
    rush("import")
    assert served.app.measure("import") == before
    assert reason("ann", "import") == before.reason != reason("bob", "import")

    rush("export")
    assert len(served.app.measure("export").measurements) == 12
    assert reason("ann", "export") == served.app.measure("export").reason


@pytest.fixture
def unserved(tmp_path, database):
    (tmp_path / "stipt.toml").write_text(f'database = "{database}"\n[probes.done]\nrun = "cat done"\n')
    with App.from_file(tmp_path / "stipt.toml") as app:
        yield SimpleNamespace(folder=tmp_path, app=app)


@pytest.mark.slow
def test_over_stdio_with_no_runner_show_and_inbox_end_what_is_past_its_deadline(unserved):
    async def story():
        async with connect(unserved, "stdio") as client:
            shown, signal, probed = [
                (await use(client, "watch", expires_in="200ms", **what))["id"]
                for what in ({"signal": True}, {"signal": True}, {"probe": "done"})
            ]
            elsewhere = unserved.app.watch(signal=True, expires_in="1ms", requester="bob").id
            (unserved.folder / "done").write_text("42")
            await asyncio.to_thread(eventually, lambda: unserved.app.show(probed).warnings)
            assert (await use(client, "show", id=shown))["state"] == "expired"
            reports = (await use(client, "inbox"))["reports"]
            events = {each["watch"]["id"]: each["event"] for each in reports}
            assert events == {shown: "expired", signal: "expired", probed: "completed"}
            assert unserved.app.show(probed).late and unserved.app.show(elsewhere).state == "waiting"

    asyncio.run(story())


def test_a_nul_in_any_argument_gets_a_clear_answer(unserved):
    async def story():
        async with connect(unserved, "stdio") as client:
            watch = (await use(client, "watch", signal=True, expires_in="1h"))["id"]
            for tool, arguments in (
                *(("show", {"id": "a\0"}), ("ack", {"ids": ["a\0"]}), ("audit", {"job": "a\0"})),
                *(("why", {"job": "a\0", "when": "2026-01-01"}), ("next", {"job": "a\0"})),
                ("watch", {"signal": True, "expires_in": "1h", "key": "a\0"}),
            ):
                said = await use(client, tool, **arguments)
                assert "\0" not in said and (
                    "NUL" in said or "there is no" in said or "not a name" in said
                ), said
            assert (await use(client, "resolve", id=watch, answer="a\0"))["answer"] == "a\ufffd"

    asyncio.run(story())
