"""A TCP proxy on loopback that can go silent: it acknowledges what it is sent, and passes nothing on."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

from tests.support.servers import at_port


class _Link:
    def __init__(self, silent):
        self.silent = silent
        self.sockets = []


class Proxy:
    """`url` is the given one by way of the proxy. A silent link does not even pass on a close."""

    def __init__(self, url):
        self._target = ("127.0.0.1", urlsplit(url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = at_port(url, self._listener.getsockname()[1])
        self._links, self._new_ones_silent, self._last_words = [], False, None

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *_):
        for each in [self._listener, *(end for link in self._links for end in link.sockets)]:
            with suppress(OSError):
                each.shutdown(socket.SHUT_RDWR)
            each.close()

    def silence_open_connections(self):
        for link in self._links:
            link.silent = True

    def silence_everything(self):
        self._new_ones_silent = True
        self.silence_open_connections()

    def silence_after(self, words):
        """The next connection to send these bytes gets them through, and never hears the answer."""
        self._last_words = words

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                self._links.append(link := _Link(self._new_ones_silent))
                link.sockets += [client, server := socket.create_connection(self._target)]
                for source, sink in ((client, server), (server, client)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=self._pass_on, args=(link, source, sink), daemon=True).start()

    def _pass_on(self, link, source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                if not link.silent:
                    if self._last_words and source is link.sockets[0] and self._last_words in data:
                        link.silent, self._last_words = True, None
                    sink.sendall(data)
        if not link.silent:
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)
