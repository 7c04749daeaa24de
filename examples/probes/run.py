"""Waits for each of the three probes, against stand-ins that are ready after a second or two."""

import json
import os
import sqlite3
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from stipt import App

TOKEN = "example-token"
READY_AT = time.monotonic() + 2


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        ready = time.monotonic() > READY_AT
        if self.path.startswith("/runs/"):
            status, body = 200, {"status": "completed" if ready else "running", "done": 1 if ready else 0.5}
        elif self.headers["Authorization"] == f"Bearer {TOKEN}":
            status, body = (200, {"rows": 4812}) if ready else (202, {})
        else:
            status, body = 401, {}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


def sql(script):
    sqlite3.connect("shop.db").executescript(script)


os.chdir(Path(__file__).parent)
service = HTTPServer(("127.0.0.1", 0), Service)
threading.Thread(target=service.serve_forever, daemon=True).start()
os.environ |= {"SERVICE_URL": f"http://127.0.0.1:{service.server_port}", "SERVICE_TOKEN": TOKEN}
sql("DROP TABLE IF EXISTS orders; CREATE TABLE orders (id TEXT, tracking TEXT)")
sql("INSERT INTO orders VALUES (7, NULL)")
threading.Timer(3, sql, ["UPDATE orders SET tracking = '3SABC123'"]).start()

with App.from_file() as app:
    for probe, params in (
        ("ci-run", {"number": 81}),
        ("export", {"id": "q3"}),
        ("order-shipped", {"order": 7}),
    ):
        ended = app.wait(app.watch(probe=probe, params=params, expires_in="1m", requester="example").id)
        print(probe, ended.state, ended.answer)
