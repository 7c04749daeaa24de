"""Real runners on a database that stops answering."""

import signal
import sqlite3
from contextlib import closing

import pytest

from stipt import App
from tests.support.proxy import Proxy
from tests.support.runners import IMPATIENT_STIPT, logged, runner
from tests.support.servers import eventually, free_port
from tests.support.ticking import EVERY_SECOND, accounted_for, more_arrive


@pytest.fixture
def proxy(tmp_path, receiver, postgres_url):
    with Proxy(postgres_url) as proxy:
        config = f'database = "{proxy.url}"\n' + EVERY_SECOND.format(url=receiver.url)
        (tmp_path / "stipt.toml").write_text(config)
        yield proxy


def test_it_fires_again_after_its_connections_go_silent_with_nothing_lost_or_doubled(
    tmp_path, receiver, proxy, postgres_url
):
    with (
        runner(tmp_path, stipt=IMPATIENT_STIPT),
        App.from_file(tmp_path / "stipt.toml", database=postgres_url) as app,
    ):
        more_arrive(receiver, 2)
        proxy.silence_open_connections()
        more_arrive(receiver, 8)
        proxy.silence_after(b"UPDATE stipt_deliveries")
        more_arrive(receiver, 8)
        eventually(lambda: "LISTEN works again" in logged(tmp_path))
        assert accounted_for(app, receiver).summary.keys() == {"delivered"}
    assert "loop has recovered" in logged(tmp_path)


@pytest.mark.parametrize("serves", [False, True])
def test_it_says_that_all_is_silent_and_stops_when_told(tmp_path, receiver, proxy, serves):
    flags = ("--listen", f"127.0.0.1:{free_port()}") if serves else ()
    with runner(tmp_path, *flags, stipt=IMPATIENT_STIPT) as running:
        more_arrive(receiver)
        proxy.silence_everything()
        eventually(lambda: "the lease loop is failing" in logged(tmp_path))
        running.terminate()
        assert running.wait() == 0
    assert "Traceback" not in logged(tmp_path)


@pytest.mark.slow
def test_it_says_that_sqlite_is_locked_and_stops_when_told(tmp_path, receiver):
    (tmp_path / "stipt.toml").write_text(EVERY_SECOND.format(url=receiver.url))
    with runner(tmp_path, stipt=IMPATIENT_STIPT) as running:
        more_arrive(receiver)
        with closing(sqlite3.connect(tmp_path / "stipt.db", timeout=60)) as frozen:
            frozen.execute("BEGIN IMMEDIATE")
            eventually(lambda: "database is locked" in logged(tmp_path))
            running.send_signal(signal.SIGTERM)
            assert running.wait() == 0
    assert "Traceback" not in logged(tmp_path)
