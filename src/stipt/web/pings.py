"""`/ping`, which follows the pinging API of Healthchecks. Its keys stand in for a token."""

import asyncio
from contextlib import suppress
from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from stipt.app.pings import BODY_LIMIT, MOST_READ, Pings
from stipt.errors import NotFound, StiptError
from stipt.web.problems import Refused, problem_of

PREFIX = "/ping/"
_METHODS = ("HEAD", "GET", "POST")
_HEADERS = {"Ping-Body-Limit": str(BODY_LIMIT)}
_BODY_PATIENCE_SECONDS = 30


async def answer(pings: Pings, request: Request) -> Response:
    """The answer to a ping. `200` means that it has been committed."""
    path, asked = (
        request.scope["path"].removeprefix(PREFIX).removesuffix("/").split("/"),
        request.query_params,
    )
    try:
        if request.method not in _METHODS:
            raise Refused(405, "a ping is a HEAD, a GET or a POST", None, {"Allow": ", ".join(_METHODS)})
        job, action = await pings.find(path)
        body = await _start_of_body(request) if request.method == "POST" else ""
        heard = await pings.take(job, action, path[0], asked.get("rid"), body, "if_due" in asked)
    except NotFound:
        return PlainTextResponse("not found", HTTPStatus.NOT_FOUND)
    except StiptError as error:
        problem = problem_of(error)
        status = (
            HTTPStatus.BAD_REQUEST if problem.status == HTTPStatus.UNPROCESSABLE_ENTITY else problem.status
        )
        return PlainTextResponse(problem.detail, status, problem.headers)
    if heard.not_due:
        return PlainTextResponse(f"not due: {heard.not_due}", HTTPStatus.PRECONDITION_FAILED, _HEADERS)
    return PlainTextResponse("OK", headers=_HEADERS)


async def _start_of_body(request: Request) -> str:
    """A job may send all of its log, and its ping counts all the same. So the rest is read, and dropped."""
    body = bytearray()
    with suppress(TimeoutError):
        async with asyncio.timeout(_BODY_PATIENCE_SECONDS):
            async for chunk in request.stream():
                body += chunk[: MOST_READ - len(body)]
    return body.decode(errors="replace")
