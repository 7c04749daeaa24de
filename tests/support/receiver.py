"""A loopback HTTP server that keeps what it is sent."""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

HANG_UP = object()
"""An answer: take the request, then close the connection without a word."""


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Receiver(ThreadingHTTPServer):
    """`answer` is a status, `(status, body)`, `(status, body, headers)`, or a function of the request."""

    request_queue_size = 1024

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answer = 200
        self.requests = []

    @property
    def messages(self):
        return [request.json for request in self.requests]

    @property
    def keys(self):
        return [request.headers["webhook-id"] for request in self.requests]

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Runners are killed in the middle of calls."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        length = int(self.headers.get("Content-Length", 0))
        request = Request(self.path, self.headers, self.rfile.read(length))
        if len(request.body) < length:
            return
        self.server.requests.append(request)
        answer = self.server.answer(request) if callable(self.server.answer) else self.server.answer
        if answer is not HANG_UP:
            self._send(*(answer if isinstance(answer, tuple) else (answer,)))

    do_GET = do_CONNECT = do_POST

    def _send(self, status, body="", headers=None):
        content = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in {"Content-Length": str(len(content)), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@pytest.fixture
def receiver():
    with Receiver() as server:
        yield server


@pytest.fixture
def netrc(tmp_path, monkeypatch):
    """A netrc file with a password for every host."""
    path = tmp_path / "netrc"
    path.write_text("machine 127.0.0.1 login ann password hunter2\ndefault login ann password hunter2\n")
    monkeypatch.setenv("NETRC", str(path))
