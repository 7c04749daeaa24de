import gc
import logging
import os
import sys
from pathlib import Path

import pytest

pytest_plugins = [
    "tests.support.receiver",
    "tests.support.servers",
    "tests.support.served",
    "tests.support.browser",
    "tests.support.rabbitmq",
    "tests.support.world",
    "tests.support.chains",
    "tests.support.slow",
]


def pytest_collection_finish():
    """Keep the garbage collector away from the thousands of modules and tests, which stay to the end."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    """The URL of an empty ledger, on each database in turn."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/stipt.db"
    return request.getfixturevalue("postgres_url")


@pytest.fixture(autouse=True)
def own_surroundings(monkeypatch, tmp_path_factory):
    """No test finds the developer's own config, ledger, deadline, proxy or `stipt` command."""
    for name in ("STIPT_CONFIG", "STIPT_DATABASE", "STIPT_DEADLINE"):
        monkeypatch.delenv(name, raising=False)
    for name in [name for name in os.environ if name.lower() in ("http_proxy", "https_proxy", "no_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.fixture(autouse=True)
def no_loop_hides_a_bug():
    """A runner's loops log an unexpected exception and carry on, which must not let a test pass."""
    logger, root = logging.getLogger("stipt"), logging.getLogger()
    hidden = []

    def note(record):
        if record.exc_info and record.module == "loop":
            hidden.append(record.exc_info[1])
        return True

    level, handlers = logger.level, root.handlers[:]
    logger.addFilter(note)
    yield
    logger.removeFilter(note)
    logger.setLevel(level)
    root.handlers[:] = handlers
    if hidden:
        raise hidden[0]
