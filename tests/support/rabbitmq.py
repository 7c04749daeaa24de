"""A real RabbitMQ on loopback, with all its files in a temporary folder."""

import os
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.servers import eventually, free_port, listens, process, program

_DEBIAN = Path("/usr/lib/rabbitmq/bin/rabbitmq-server")
"""The one on Debian's PATH is a wrapper that changes user and uses the system's folders."""


@contextmanager
def rabbitmq(folder):
    """Its URL."""
    server, epmd = _DEBIAN if _DEBIAN.exists() else program("rabbitmq-server"), program("epmd")
    port, epmd_port = free_port(), free_port()
    (folder / "rabbitmq.conf").write_text(
        f"listeners.tcp.1 = 127.0.0.1:{port}\ndisk_free_limit.absolute = 1MB\n"
    )
    (folder / "plugins").write_text("[].")
    (folder / "env.conf").touch()
    environment = os.environ | {
        "HOME": str(folder),
        "ERL_EPMD_PORT": str(epmd_port),
        "RABBITMQ_NODENAME": "stipt@localhost",
        "RABBITMQ_DIST_PORT": str(free_port()),
        "RABBITMQ_CONF_ENV_FILE": str(folder / "env.conf"),
        "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
        "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
        "RABBITMQ_MNESIA_BASE": str(folder / "data"),
        "RABBITMQ_LOG_BASE": str(folder / "log"),
        "RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS": (
            "+S 1 +sbwt none -start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"
        ),
    }
    with process(epmd, "-address", "127.0.0.1", "-port", epmd_port):
        eventually(lambda: listens(epmd_port))
        with process(server, env=environment, cwd=folder, start_new_session=True) as script:
            try:
                eventually(lambda: script.poll() is not None or listens(port), 120)
                assert script.poll() is None, f"RabbitMQ did not start: see {folder}/log"
                yield f"amqp://guest:guest@127.0.0.1:{port}//"
            finally:
                if script.poll() is None:
                    os.killpg(script.pid, signal.SIGKILL)


@pytest.fixture(scope="session")
def rabbitmq_url(tmp_path_factory):
    with rabbitmq(tmp_path_factory.mktemp("rabbitmq")) as url:
        yield url
