"""Which faults are the protocol's, and which are a tool's."""

import asyncio

import pytest
from mcp.shared.exceptions import MCPError

from tests.mcp.test_tools import connect


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_unknown_tool_is_a_protocol_error_and_a_bad_argument_is_the_tool_s(served, transport):
    async def story():
        async with connect(served, transport) as client:
            with pytest.raises(MCPError, match="did you mean `inbox`") as raised:
                await client.call_tool("inboks", {})
            assert raised.value.code == -32602
            assert (await client.call_tool("inbox", {"limit": "many"})).is_error

    asyncio.run(story())
