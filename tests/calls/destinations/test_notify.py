"""Apprise's services, against servers on loopback."""

import asyncio
import json
import re
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from apprise.plugins.discord import NotifyDiscord
from apprise.plugins.email import NotifyEmail

from stipt.calls.call import Call, make_call
from stipt.calls.destinations.notify import NotifyDestination
from stipt.calls.destinations.notify_outcomes import together
from stipt.calls.threads import MOST_HUNG_EACH
from stipt.clock import Clock
from stipt.rules.deliveries.delivery import Outcome, Result
from stipt.rules.redaction import Redactor
from stipt.timeline.durations import SECOND
from tests.calls.test_http import post
from tests.support.receiver import HANG_UP
from tests.support.servers import eventually, free_port


async def send(destination, within=20 * SECOND, text="hello", name="chat"):
    clock = Clock()
    call = Call("key", json.dumps({"type": "firing", "text": text}), clock.now() + within, 1, clock, name)
    return await make_call(destination, call, Redactor())


def notify(urls, **options):
    return asyncio.run(send(NotifyDestination(urls), **options))


def url(receiver, rest=""):
    return f"json://127.0.0.1:{receiver.server_port}{rest}"


def mail(port):
    return f"mailto://127.0.0.1:{port}?from=stipt@example.com&to=ann@example.com"


def status_in_path(request):
    return HANG_UP if request.path == "/hang-up" else int(request.path[1:])


def test_a_chat_message_pings_nobody(fire, receiver):
    assert fire(f'notify = "{url(receiver)}"').state == "delivered"
    (message,) = receiver.messages
    assert "$(touch x)" in message["message"] and not re.search(r"@everyone|<!here|\]\(", message["message"])


@pytest.mark.parametrize(
    "answer",
    [400, 500, 429, 502, 504, (302, "", {"Location": "/"}), (503, "", {"Retry-After": "90"}), HANG_UP],
    ids=lambda answer: "hang-up" if answer is HANG_UP else str(answer),
)
def test_an_answer_means_what_it_means_from_a_webhook(receiver, answer):
    receiver.answer = answer
    chat, hook = notify(url(receiver, "?retry=2")), asyncio.run(post(receiver.url))
    assert (chat.result, chat.retry_after, chat.answered) == (hook.result, hook.retry_after, hook.answered)
    assert len(receiver.requests) == 2


@pytest.mark.parametrize("service", ["json://127.0.0.1:{}".format, mail])
def test_a_refused_connection_is_repeated(fire, service):
    delivery = fire(f'notify = "{service(free_port())}"')
    assert (delivery.state, delivery.attempts) == ("pending", 0)
    assert delivery.detail == "cannot connect: connection refused"


def test_a_failed_handshake_has_taken_nothing(receiver):
    outcome = notify(f"jsons://127.0.0.1:{receiver.server_port}")
    assert (outcome.result, outcome.detail[:10]) == (Result.NOT_TAKEN, "TLS failed")


@pytest.mark.parametrize(
    ("scheme", "answer", "result"),
    [
        ("jsons", 503, Result.NOT_TAKEN),
        ("jsons", HANG_UP, Result.NOT_TAKEN),
        ("json", HANG_UP, Result.UNKNOWN),
    ],
)
def test_a_proxy_has_taken_nothing_until_it_has_the_message(receiver, monkeypatch, scheme, answer, result):
    monkeypatch.setenv("HTTP_PROXY", receiver.url)
    monkeypatch.setenv("HTTPS_PROXY", receiver.url)
    receiver.answer = answer
    assert (notify(f"{scheme}://127.0.0.1:{free_port()}").result, len(receiver.requests)) == (result, 1)


def test_a_redirect_that_was_asked_for_and_leads_nowhere_is_not_repeated(receiver):
    receiver.answer = (303, "", {"Location": f"http://127.0.0.1:{free_port()}"})
    assert notify(url(receiver, "?redirect=yes")).result is Result.ERROR


@pytest.mark.slow
def test_a_slow_answer_is_awaited_past_apprise_s_own_four_seconds(receiver):
    receiver.answer = lambda _: time.sleep(4.5) or 200
    assert notify(url(receiver)).result is Result.ACCEPTED


def test_a_slow_mail_server_is_awaited_past_apprise_s_own_time_out(monkeypatch):
    def serve(server):
        with server.accept()[0] as connection, connection.makefile("rwb", 0) as stream:
            stream.write(b"220 hello\r\n")
            for line in stream:
                if line.lower().startswith(b"data"):
                    stream.write(b"354 go on\r\n")
                    texts.append(b"".join(iter(stream.readline, b".\r\n")))
                    time.sleep(0.6)
                stream.write(b"250 ok\r\n")

    monkeypatch.setattr(NotifyEmail, "socket_connect_timeout", 0.2)
    texts = []
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=(server,), daemon=True).start()
        assert (notify(mail(server.getsockname()[1])).result, len(texts)) == (Result.ACCEPTED, 1)


@pytest.mark.parametrize(("rest", "within"), [("", SECOND), ("?rto=0.2", 600 * SECOND)])
def test_no_answer_by_the_deadline_or_by_the_url_s_own_time_out_is_unknown(receiver, rest, within):
    release = threading.Event()
    receiver.answer = lambda _: release.wait() and 200
    outcome = notify(url(receiver, rest), within=within)
    release.set()
    assert (outcome.result, outcome.detail) == (Result.UNKNOWN, "timed out with no answer")


@pytest.mark.parametrize(
    ("paths", "state"),
    [
        (("200", "204"), "delivered"),
        (("200", "503"), "failed"),
        (("400", "503"), "failed"),
        (("200", "hang-up"), "unknown"),
        (("503", "hang-up"), "unknown"),
        (("503", "429"), "pending"),
        (("200", "503?optional=yes"), "delivered"),
        (("200?optional=yes", "503"), "failed"),
        (("500?optional=yes", "400?optional=yes"), "failed"),
    ],
)
def test_several_services_are_repeated_only_if_none_took_anything(fire, receiver, paths, state):
    receiver.answer = status_in_path
    urls = " ".join(url(receiver, f"/{path}") for path in paths)
    delivery = fire(f'notify = "{urls}"')
    assert (delivery.state, len(receiver.requests)) == (state, 2)


def test_the_service_that_failed_is_named_and_the_destination_has_answered(receiver):
    receiver.answer = status_in_path
    outcome = notify(f"{url(receiver, '/200')}, {url(receiver, '/504')}")
    assert (outcome.detail, outcome.answered) == ("1 of 2 services took it; service 2 (JSON): HTTP 504", True)


def test_the_longest_retry_after_of_several_services_holds(receiver):
    receiver.answer = lambda request: (503, "", {"Retry-After": request.path[1:]})
    urls = " ".join(url(receiver, f"/{seconds}") for seconds in (5, 90, 20))
    assert notify(urls).retry_after == 90 * SECOND


def test_a_text_of_which_one_piece_arrived_is_not_repeated(receiver):
    answers = iter([200, 503])
    receiver.answer = lambda _: next(answers)
    outcome = notify(url(receiver, "?overflow=split"), text="word " * 8000)
    assert (outcome.result, len(receiver.requests)) == (Result.ERROR, 2)


def test_discord_s_own_retry_is_left_to_stipt(receiver, monkeypatch):
    monkeypatch.setattr(NotifyDiscord, "notify_url", receiver.url)
    receiver.answer = (429, "", {"Retry-After": "2"})
    outcome = notify(f"discord://{'1' * 24}/{'t' * 64}")
    assert (outcome.result, outcome.retry_after, len(receiver.requests)) == (Result.NOT_TAKEN, 2 * SECOND, 1)


def test_a_service_gets_nothing_from_netrc_and_other_code_s_requests_are_left_alone(receiver, netrc):
    notify(url(receiver))
    notify(url(receiver).replace("//", "//bob:own@"))
    requests.get(receiver.url)
    assert [request.headers["Authorization"] for request in receiver.requests] == [
        None,
        "Basic Ym9iOm93bg==",
        "Basic YW5uOmh1bnRlcjI=",
    ]


def test_a_call_that_was_given_up_on_sends_nothing_later(receiver, monkeypatch):
    resume, ended = threading.Event(), threading.Event()
    monkeypatch.setattr(NotifyDiscord, "notify_url", receiver.url)
    monkeypatch.setattr(NotifyDiscord, "throttle", lambda *_, **__: resume.wait())
    original = NotifyDiscord.send

    def send_and_tell(*arguments, **options):
        try:
            return original(*arguments, **options)
        finally:
            ended.set()

    monkeypatch.setattr(NotifyDiscord, "send", send_and_tell)
    with pytest.raises(TimeoutError):
        asyncio.run(asyncio.wait_for(send(NotifyDestination(f"discord://{'1' * 24}/{'t' * 64}")), 0.2))
    resume.set()
    eventually(ended.is_set)
    assert receiver.requests == []


def test_a_service_that_hangs_takes_few_threads_and_does_not_get_the_other_repeated(receiver, monkeypatch):
    release, hung = threading.Event(), []
    monkeypatch.setattr(NotifyDiscord, "send", lambda *_, **__: hung.append(1) or release.wait())
    discord = f"discord://{'1' * 24}/{'t' * 64}"

    async def story():
        loop = asyncio.get_running_loop()
        loop.set_default_executor(ThreadPoolExecutor(1))
        loop.run_in_executor(None, release.wait)
        try:
            for _ in range(MOST_HUNG_EACH):
                await send(NotifyDestination(discord), within=100, name="stuck")
            return await send(NotifyDestination(f"{discord} {url(receiver)}"), name="stuck")
        finally:
            release.set()

    outcome = asyncio.run(story())
    assert (outcome.result, len(hung), len(receiver.requests)) == (Result.ERROR, MOST_HUNG_EACH, 1)


def test_a_message_that_one_recipient_took_is_marked_so_that_it_is_not_repeated():
    outcome = together([Outcome(Result.ACCEPTED), Outcome(Result.UNKNOWN, "timed out")])
    assert (outcome.result, outcome.partly_accepted) == (Result.UNKNOWN, True)
    assert not together([Outcome(Result.ERROR, "400"), Outcome(Result.UNKNOWN, "timed out")]).partly_accepted
