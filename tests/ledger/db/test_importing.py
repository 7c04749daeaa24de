"""Upgrading ledgers that the first release wrote, up to the moment at which its runner was killed."""

import sqlite3
from contextlib import closing

import psycopg
import pytest
from alembic import command

from stipt import App
from stipt.app.base import context_of
from stipt.ledger.deliveries import outcomes
from tests.support.cli import stipt
from tests.support.history import KEY, against
from tests.support.servers import ROOT, sql

SEAL = {"signing_key": KEY.text}


@pytest.fixture
def killed(database):
    """It has a paused job, a resent and a failed delivery, a call under way, and watches open and ended."""
    kind = database.partition(":")[0]
    dump = (ROOT / f"tests/formats/killed-0001.{kind}.sql").read_text(encoding="utf-8")
    dump += "UPDATE stipt_runners SET alive_until = seen_at"
    if kind == "sqlite":
        with closing(sqlite3.connect(database.removeprefix("sqlite:///"))) as connection:
            connection.executescript(dump)
    else:
        with psycopg.connect(database) as connection:
            connection.execute(dump)
    return database


def test_every_row_is_imported_and_its_story_goes_on_under_seal(killed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with App("shop", database=killed, seal=SEAL) as app:
        *imported, upgraded = app.history()
        assert ({each.event for each in imported}, upgraded.event) == ({"imported"}, "upgraded")
        assert {each.about for each in imported} >= {"revision", "delivery", "watch"}
        first = app.seal().text
        assert against(app, first) == []

        failed, resent = app.logs("bad")
        assert [(call.outcome, "no funds" in (call.output or "")) for call in failed.calls] == [
            ("failed", True)
        ]
        assert [call.outcome for call in resent.calls] == ["delivered"] and resent.attempts == 2
        assert [call.outcome for call in app.logs("slow")[0].calls] == [None]
        with context_of(app).ledger.write() as tx:
            outcomes.take_over_lapsed(tx)
        assert [call.outcome for call in app.logs("slow")[0].calls] == ["unknown"]
        app.resume("rested")
        app.resend(failed.key)
        (waiting,) = app.watches(state="waiting")
        app.cancel(waiting.id)
        assert against(app, first, app.seal().text) == []


def test_an_import_that_fails_at_its_end_leaves_the_ledger_as_it_was(killed, monkeypatch):
    upgrade = command.upgrade
    with (
        monkeypatch.context() as patched,
        pytest.raises(ZeroDivisionError),
        App("shop", database=killed) as app,
    ):
        patched.setattr(command, "upgrade", lambda *given: upgrade(*given) or 1 / 0)
        app.jobs()
    with App("shop", database=killed) as app:
        assert [each.event for each in app.history()].count("upgraded") == 1


def test_it_shows_its_progress_on_a_terminal(killed, monkeypatch):
    monkeypatch.setattr("stipt.progress._SHOWN_AFTER_SECONDS", 0)
    monkeypatch.setenv("TERM", "xterm")
    assert "Upgrading the ledger" in stipt("history", "--database", killed, terminal=True).err


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)
def test_a_role_that_could_use_the_old_tables_can_use_the_new(killed, postgres):
    sql(killed, "GRANT ALL ON ALL TABLES IN SCHEMA public TO public")
    sql(killed, "GRANT ALL ON ALL SEQUENCES IN SCHEMA public TO public")
    assert stipt("jobs", "--database", killed).code == 0
    with App("shop", database=postgres.new_role(killed), seal=SEAL) as app:
        app.resume("rested")
        assert app.seal().size
