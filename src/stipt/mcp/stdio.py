"""Serving one requester over standard input and output."""

import asyncio
from contextlib import aclosing
from dataclasses import replace

from mcp.server.stdio import stdio_server

from stipt.app import App
from stipt.app.base import context_of
from stipt.app.limits import LONGEST_POLL, Limits, Shares
from stipt.app.overdue import LastLooks
from stipt.app.previews import Previews
from stipt.app.remote import Remote
from stipt.app.waiting import bounds_of, wait_for
from stipt.calls.threads import in_thread
from stipt.config.fields import check_name
from stipt.config.watches import WatchRequest
from stipt.ledger.db.batcher import WriteBatcher
from stipt.mcp.server import Request, make_server
from stipt.mcp.tools import TOOLS, Inbox, OneWatch, Page, Wait
from stipt.models.watches import Watch
from stipt.runner.watches.waiter import Endings

_LOCAL = (
    " In place of a `probe` you may give a `file` that will appear, a command to `run` that exits 0 when "
    "it is done and 1 until then, or an `http` URL."
)


async def serve(app: App, requester: str, *, local: bool) -> None:
    """With `local` the client has the rights of the command line."""
    limits, ledger = Limits(), context_of(app).ledger
    shares, made_here = Shares(limits), set[str]()
    last_looks = LastLooks(context_of(app), made_here)

    async def watch(remote: Remote, given: WatchRequest) -> Watch:
        request = given.model_copy(update={"requester": given.requester or requester})
        made = await in_thread(lambda: remote.desk.create(request, *bounds_of(app, request)))
        made_here.add(made.id)
        return made

    async def wait(remote: Remote, given: Wait) -> Watch:
        """It looks by itself while no runner does, as the command does."""
        await in_thread(remote.desk.show, given.id)
        patience = LONGEST_POLL if given.patience is None else min(given.patience, LONGEST_POLL)
        return await wait_for(app, given.id, patience, trusted=given.id in made_here)

    async def show(remote: Remote, given: OneWatch) -> Watch:
        await last_looks.make([await in_thread(remote.desk.show, given.id)])
        return await in_thread(remote.desk.show, given.id)

    async def inbox(remote: Remote, given: Page) -> Inbox:
        await last_looks.make(await in_thread(remote.desk.overdue, requester))
        return Inbox(reports=await in_thread(remote.desk.inbox, requester, given.limit))

    tools = {tool.name: tool for tool in TOOLS}
    tools["wait"] = replace(tools["wait"], run=wait)
    tools["show"] = replace(tools["show"], run=show)
    tools["inbox"] = replace(tools["inbox"], run=inbox)
    if local:
        tools["watch"] = replace(
            tools["watch"], description=tools["watch"].description + _LOCAL, takes=WatchRequest, run=watch
        )

    async with aclosing(Previews(app)) as previews, aclosing(last_looks):
        remote = Remote(
            app,
            check_name(requester),
            previews,
            Endings(ledger),
            WriteBatcher(ledger),
            limits,
            admin=local,
            sees_jobs=True,
        )

        def caller(request: Request) -> Remote:
            with shares.request(requester, asyncio.get_running_loop().time()):
                return remote

        server = make_server(caller, list(tools.values()))
        async with stdio_server() as (reader, writer):
            await server.run(reader, writer, server.create_initialization_options())
