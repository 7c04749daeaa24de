"""Which faults are the protocol's, and which are a tool's."""

import asyncio
import re

import pytest
from mcp import Client
from mcp.shared.exceptions import MCPError

from stipt import App
from stipt.app.limits import Limits
from stipt.app.remote import Remote, Remotes
from stipt.mcp.server import make_server
from tests.mcp.test_tools import connect, use


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_unknown_tool_is_a_protocol_error_and_a_bad_argument_is_the_tool_s(served, transport):
    async def story():
        async with connect(served, transport) as client:
            with pytest.raises(MCPError, match="did you mean `inbox`") as raised:
                await client.call_tool("inboks", {})
            assert raised.value.code == -32602
            assert (await client.call_tool("inbox", {"limit": "many"})).is_error

    asyncio.run(story())


def test_no_hint_names_a_command_or_a_flag(served):
    async def story():
        async with connect(served, "http") as ann, connect(served, "http", "bob") as bob:
            asked = (await use(ann, "ask", ask="inbox:bob", question="?", expires_in="1h"))["id"]
            return [
                await use(ann, "resolve", id=asked, answer="yes"),
                await use(bob, "cancel", id=asked),
                await use(ann, "show", id="w_0"),
                await use(ann, "cancel", id="m_0"),
                await use(ann, "ack", ids=["r_0"]),
                await use(ann, "watch", signal=True, kind="unmeasured"),
                await use(ann, "watch", signal=True, expires_on="now"),
                await use(ann, "watch", signal=True, expires_on="bizDay"),
                await use(ann, "remind", text="x", kairos="bizDay", tz="UTC"),
                await use(ann, "remind", text="x", cron="0 9 * * *", tz="UTC", calendar="holidays:XX"),
                await use(ann, "next", cron="0 9 * * *"),
                await use(ann, "next", kairos="everyDay"),
                await use(ann, "watch", signal=True, expires_at="17:00"),
            ]

    errors = [each for each in asyncio.run(story()) if isinstance(each, str)]
    assert len(errors) >= 11 and not [each for each in errors if re.search(r"stipt \w|\s--\w", each)]
    assert "use the tool `cancel`" in errors[0] and "add `tz`" in errors[-1]


def test_a_ledger_that_has_been_moved_does_not_say_where_it_is(tmp_path):
    async def story(app):
        remote = Remote(Remotes(app, Limits()), "ann")
        async with Client(make_server(lambda _: remote)) as client:
            return await use(client, "watch", signal=True, expires_in="1h")

    with App("shop", database=tmp_path / "old.db") as app:
        app.watch(signal=True, expires_in="1h", requester="ann")
        app.move(tmp_path / "new.db")
        refusal = asyncio.run(story(app))
    assert "has been moved" in refusal and ".db" not in refusal


def test_a_wrong_kind_of_id_or_a_forgotten_answer_is_named_as_such(tmp_path):
    async def story(app, question, report, reminder):
        remote = Remote(Remotes(app, Limits()), "bob")
        async with Client(make_server(lambda _: remote)) as bob:
            assert "that is a report's id" in await use(bob, "resolve", id=report)
            assert "a question needs an `answer`" in await use(bob, "resolve", id=question, answer=" ")
            assert "that is a reminder's id" in await use(bob, "wait", id=reminder)
            assert await use(bob, "ack", ids=[report, question]) == (
                f"there is no report '{question}', so none was marked as read\n"
                "  hint: give the report's own id, which starts with r_; the tool `inbox` lists them"
            )

    with App("shop", database=tmp_path / "stipt.db") as app:
        question = app.watch(ask="inbox:bob", question="?", expires_in="1h", requester="ann")
        reminder = app.remind("later", delay="1h", requester="bob")
        asyncio.run(story(app, question.id, app.inbox("bob")[0].id, reminder.id))
