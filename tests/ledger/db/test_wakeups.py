"""LISTEN and the session's settings: direct, through PgBouncer, and through a proxy that goes silent."""

import asyncio
from contextlib import ExitStack, closing

import pytest
from sqlalchemy import text

from stipt import App, Schedule, StiptError
from stipt.clock import FollowingClock, Pace
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.transaction import Topic
from tests.support.proxy import Proxy
from tests.support.servers import pgbouncer, sql

POLLING = "in place of LISTEN"


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.02)


def hears_another_process(url, direct_url, meanwhile=None, clock=None):
    """Ring after the listener's own first ring, which stands for all that it may have missed."""
    rings = []

    async def main():
        listener.now()
        with listener.wakeups.listening(Topic.JOBS, lambda: rings.append(1)):
            async with listener.wakeups.hearing_others():
                await until(lambda: rings)
                if meanwhile:
                    rings.clear()
                    meanwhile()
                    await until(lambda: rings)
                rings.clear()
                await other.write_async(lambda tx: tx.wake(Topic.JOBS))
                await until(lambda: rings)

    with closing(Ledger(url, "a", clock)) as listener, closing(Ledger(direct_url, "a")) as other:
        asyncio.run(main())
    return bool(rings)


def setting(url, name):
    with closing(Ledger(url, "a")) as ledger, ledger.write() as tx:
        return tx.execute(text(f"SHOW {name}")).scalar()


def test_options_in_the_url_hold_for_listening_too_and_win_over_our_own(postgres_url, caplog):
    sql(postgres_url, "CREATE SCHEMA mine")
    url = f"{postgres_url}?options=-c%20search_path%3Dmine%20-c%20lock_timeout%3D7s"
    assert hears_another_process(url, url)
    assert POLLING not in caplog.text
    assert (setting(url, "lock_timeout"), setting(url, "jit")) == ("7s", "off")
    assert sql(postgres_url, "SELECT count(*) FROM mine.stipt_ledger") == [(1,)]


def test_pgoptions_does_not_lead_to_another_ledger(postgres_url, monkeypatch):
    monkeypatch.setenv("PGOPTIONS", "-c search_path=elsewhere")
    assert "public" in setting(postgres_url, "search_path")


def test_pooling_by_session_keeps_wake_ups(postgres_url, caplog):
    with pgbouncer(postgres_url, "session") as url:
        assert hears_another_process(url, postgres_url)
    assert POLLING not in caplog.text


def test_wake_ups_come_back_after_their_connection_has_gone_silent(postgres_url, caplog):
    clock = FollowingClock()
    clock.pace = Pace(step=50, beat=200)
    with Proxy(postgres_url) as proxy:
        assert hears_another_process(proxy.url, postgres_url, proxy.silence_open_connections, clock)
    assert f"{POLLING}: its connection has gone silent" in caplog.text


@pytest.mark.parametrize("pool_mode", ["session", "transaction"])
def test_a_runner_behind_pgbouncer_fires_and_finds_the_work_of_others(postgres_url, pool_mode, caplog):
    got = []

    async def main():
        async with app.running():
            await until(lambda: pool_mode == "session" or POLLING in caplog.text)
            for number in range(20):
                other.put_job(f"j{number}", Schedule.cron("* * * * * *", tz="UTC"), to=["out"])
            watch = other.watch(file="/", expires_in="1h", requester="me")
            await until(lambda: len(got) > 150 and other.show(watch.id).state == "completed")

    with ExitStack() as stack:
        url = stack.enter_context(pgbouncer(postgres_url, pool_mode))
        app, other = (stack.enter_context(App("a", database=url)) for _ in range(2))
        app.destination("out")(lambda firing: got.append(firing.key))
        asyncio.run(main())
    assert len(got) == len(set(got))
    assert caplog.text.count(POLLING) == (pool_mode == "transaction")
    assert "failing" not in caplog.text


def test_pooling_by_transaction_gets_our_settings_and_is_left_with_nothing_of_ours(postgres_url):
    with pgbouncer(postgres_url, "transaction") as url, closing(Ledger(url, "a")) as ledger:
        for _ in range(10):
            with ledger.write() as tx:
                assert tx.execute(text("SHOW idle_in_transaction_session_timeout")).scalar() == "5s"
        assert sql(url, "SHOW idle_in_transaction_session_timeout") == [("0",)]
        assert sql(url, "SELECT name FROM pg_prepared_statements") == []


def test_options_that_pgbouncer_refuses_get_a_hint(postgres_url):
    with pgbouncer(postgres_url, "session") as url, pytest.raises(StiptError, match="take `options` out"):
        Ledger(f"{url}?options=-c%20search_path%3Dmine", "a").now()


def test_a_ledger_moves_in_and_out_through_pooling_by_transaction(postgres_url, tmp_path):
    with App("a", database=tmp_path / "first.db") as first, pgbouncer(postgres_url, "transaction") as url:
        first.put_job("j", Schedule.cron("0 9 * * *", tz="UTC"), to=["d"])
        first.trigger("j")
        first.move(url)
        with App("a", database=url) as pooled:
            pooled.move(tmp_path / "last.db")
        with App("a", database=tmp_path / "last.db") as last:
            assert last.logs("j") == first.logs("j") != []
