"""Stipt's own HTTP requests: proxies, credentials and host names."""

import asyncio
import socket
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing

import pytest

from stipt.calls.heartbeat import ping
from stipt.calls.http import Client, NoResponse
from stipt.calls.threads import MOST_HUNG_EACH
from stipt.clock import Clock
from stipt.rules.deliveries.delivery import Result
from stipt.timeline.durations import SECOND
from tests.support.receiver import HANG_UP
from tests.support.servers import free_port


async def post(url, within=10 * SECOND):
    clock = Clock()
    async with aclosing(Client(reuse=False)) as client:
        try:
            return (await client.request("POST", url, deadline=clock.now() + within, clock=clock)).outcome
        except NoResponse as failure:
            return failure.outcome


def basic(credentials):
    return f"Basic {b64encode(credentials.encode()).decode()}"


def test_a_webhook_and_the_heartbeat_get_nothing_from_netrc(fire, receiver, netrc):
    assert fire(f'webhook = "{receiver.url}"').state == "delivered"
    assert asyncio.run(ping(receiver.url, Clock())).result is Result.ACCEPTED
    assert [request.headers["Authorization"] for request in receiver.requests] == [None, None]


def test_credentials_in_the_url_are_sent(receiver, netrc):
    asyncio.run(post(receiver.url.replace("//", "//bob:own@")))
    assert receiver.requests[0].headers["Authorization"] == basic("bob:own")


@pytest.mark.parametrize("scheme", ["http", "https"])
@pytest.mark.parametrize(
    ("start", "credentials"), [("http://", None), ("", None), ("http://bob:p%40ss@", basic("bob:p@ss"))]
)
def test_the_proxy_gets_only_the_credentials_in_its_url(
    receiver, netrc, monkeypatch, scheme, start, credentials
):
    monkeypatch.setenv(f"{scheme.upper()}_PROXY", f"{start}127.0.0.1:{receiver.server_port}")
    receiver.answer, host = 403, f"127.0.0.1:{free_port()}"
    asyncio.run(post(f"{scheme}://{host}/hook"))
    (request,) = receiver.requests
    assert request.path == (host if scheme == "https" else f"http://{host}/hook")
    assert (request.headers["Proxy-Authorization"], request.headers["Authorization"]) == (credentials, None)


def test_no_proxy_exempts_a_host(receiver, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{free_port()}")
    assert asyncio.run(post(receiver.url)).detail == "cannot connect to the proxy: connection refused"
    monkeypatch.setenv("NO_PROXY", "localhost, 127.0.0.1")
    assert asyncio.run(post(receiver.url)).result is Result.ACCEPTED


@pytest.mark.parametrize("answer", [503, 502, 407, HANG_UP, 200], ids=["503", "502", "407", "hang-up", "cut"])
def test_a_tunnel_that_never_opens_has_taken_nothing(fire, receiver, monkeypatch, answer):
    monkeypatch.setenv("HTTPS_PROXY", receiver.url)
    receiver.answer = answer
    delivery = fire(f'webhook = "https://127.0.0.1:{free_port()}"')
    assert (delivery.state, delivery.attempts, len(receiver.requests)) == ("pending", 0, 1)


def test_a_proxy_s_refusal_is_named_and_its_retry_after_is_kept(receiver, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", receiver.url)
    receiver.answer = (503, "", {"Retry-After": "120"})
    outcome = asyncio.run(post(f"https://127.0.0.1:{free_port()}"))
    assert (outcome.detail, outcome.retry_after) == ("the proxy refused to connect: HTTP 503", 120 * SECOND)


def test_an_endless_retry_after_leaves_the_delivery_pending_with_its_reason(fire, receiver):
    receiver.answer = (503, "", {"Retry-After": "9" * 20})
    delivery = fire(f'webhook = "{receiver.url}"')
    assert (delivery.state, delivery.detail) == ("pending", "HTTP 503")


def test_a_request_goes_out_while_users_code_fills_the_default_executor(receiver):
    async def story():
        loop, release = asyncio.get_running_loop(), threading.Event()
        loop.set_default_executor(ThreadPoolExecutor(1))
        loop.run_in_executor(None, release.wait)
        try:
            return await post(f"http://localhost:{receiver.server_port}")
        finally:
            release.set()

    assert asyncio.run(story()).result is Result.ACCEPTED


@pytest.mark.slow
def test_look_ups_that_hang_take_few_threads_and_hold_up_no_other_host(receiver, monkeypatch):
    look_up, release, hung = socket.getaddrinfo, threading.Event(), []

    def getaddrinfo(host, *arguments, **options):
        if host != "hangs.test":
            return look_up(host, *arguments, **options)
        hung.append(host)
        release.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    try:
        outcomes = [asyncio.run(post("http://hangs.test", within=400)) for _ in range(MOST_HUNG_EACH + 2)]
        assert (outcomes[-1].result, len(hung)) == (Result.NOT_TAKEN, MOST_HUNG_EACH)
        assert asyncio.run(post(f"http://localhost:{receiver.server_port}")).result is Result.ACCEPTED
    finally:
        release.set()
