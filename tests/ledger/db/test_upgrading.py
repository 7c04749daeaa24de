"""Opening a ledger of the first format."""

import shlex
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import text

from stipt import StiptError
from stipt.errors import Conflict, LedgerRetired
from stipt.ledger.db import engines, migrations
from stipt.ledger.db.database import Ledger
from tests.support.cli import stipt
from tests.support.runners import STIPT
from tests.support.servers import process, sql

pytestmark = pytest.mark.slow


class FirstFormat:
    """A ledger as the first release left it, with one app in it."""

    def __init__(self, url):
        self.url, self.engine = url, engines.make_engine(engines.parse_url(url))
        config = Config()
        config.set_main_option("script_location", str(Path(migrations.__file__).parent))
        with self.engine.begin() as config.attributes["connection"]:
            command.upgrade(config, "0001")
        self.run("INSERT INTO stipt_apps VALUES ('a', '[]', 7, NULL)")

    def run(self, statement, **values):
        with self.engine.begin() as connection:
            result = connection.execute(text(statement), values)
            return result.scalar() if result.returns_rows else None

    @property
    def format(self):
        return self.run("SELECT version_num FROM stipt_format")

    def renew_lease(self, seconds):
        now = int(time.time() * 1000)
        self.run(
            "INSERT INTO stipt_runners "
            "VALUES ('r', 'a', 'runner', 'old-host', 'u', 42, '', true, '', 0, :now, :until, NULL) "
            "ON CONFLICT (id) DO UPDATE SET seen_at = :now, alive_until = :until",
            now=now,
            until=now + seconds * 1000,
        )
        return now + seconds * 1000


@pytest.fixture
def old(database):
    yield (ledger := FirstFormat(database))
    ledger.engine.dispose()


def opened_at(url):
    with closing(Ledger(url, "a")) as ledger:
        return ledger.now()


def test_of_processes_that_open_it_together_one_upgrades_it_and_says_so(old):
    line = [*STIPT, "jobs", "--database", old.url]
    with ExitStack() as stack:
        commands = [stack.enter_context(process(*line, stderr=subprocess.PIPE, text=True)) for _ in range(3)]
        said = "".join(each.stderr.read() for each in commands)
        assert [each.wait() for each in commands] == [0, 0, 0], said
    assert said.count(f"from format 0001 to {migrations.FORMAT}") == 1
    assert (old.format, old.run("SELECT jobs_version FROM stipt_apps")) == (migrations.FORMAT, 7)


def test_a_slow_upgrade_is_waited_for_beyond_the_usual_patience(old, monkeypatch, caplog):
    monkeypatch.setattr(engines, "LOCK_PATIENCE_SECONDS", 0.1)
    upgrade = command.upgrade
    monkeypatch.setattr(command, "upgrade", lambda *given: time.sleep(2) or upgrade(*given))
    with ThreadPoolExecutor() as threads:
        assert all(threads.map(opened_at, [old.url] * 2))
    assert caplog.text.count("upgrading") == 1


def test_an_upgrade_that_fails_halfway_changes_nothing(old, monkeypatch):
    upgrade = command.upgrade
    with monkeypatch.context() as patched, pytest.raises(ZeroDivisionError):
        patched.setattr(command, "upgrade", lambda *given: upgrade(*given) or 1 / 0)
        opened_at(old.url)
    assert old.format == "0001"
    opened_at(old.url)
    assert old.format == migrations.FORMAT


def test_it_is_not_upgraded_under_a_runner_of_the_older_release(old):
    stopped = threading.Event()

    def beat():
        while not stopped.wait(0.2):
            old.renew_lease(10)

    old.renew_lease(10)
    with ThreadPoolExecutor() as threads:
        beating = threads.submit(beat)
        try:
            with pytest.raises(Conflict, match="process 42 on old-host"):
                opened_at(old.url)
        finally:
            stopped.set()
        beating.result()
    assert old.format == "0001"
    old.run("UPDATE stipt_runners SET alive_until = seen_at")
    opened_at(old.url)
    assert old.format == migrations.FORMAT


def test_the_lease_of_an_older_runner_that_was_killed_is_waited_out(old):
    lapses_at = old.renew_lease(2)
    assert opened_at(old.url) >= lapses_at
    assert old.format == migrations.FORMAT


def test_a_process_of_the_first_release_that_still_has_it_open_may_write_no_more(old):
    with closing(Ledger(old.url, "a")) as ledger, ledger.write():
        pass
    # That release reads this in each transaction, and refuses to write unless it is null.
    assert "a newer Stipt has upgraded it" in old.run("SELECT retired FROM stipt_ledger")


def test_a_ledger_that_the_first_release_moved_stays_retired(old):
    old.run("UPDATE stipt_ledger SET retired = 'it was moved to there', successor = 'x'")
    with closing(Ledger(old.url, "a")) as ledger, pytest.raises(LedgerRetired, match="moved"), ledger.write():
        pass


def test_a_newer_format_is_refused_and_left_alone(old):
    old.run("UPDATE stipt_format SET version_num = '9999'")
    with pytest.raises(StiptError, match="format 9999, from a newer Stipt"):
        opened_at(old.url)
    assert old.format == "9999"


def test_a_role_that_does_not_own_the_tables_is_told_who_can_upgrade_them(postgres, postgres_url):
    FirstFormat(postgres_url).engine.dispose()
    sql(postgres_url, "GRANT ALL ON ALL TABLES IN SCHEMA public TO public")
    url = postgres.new_role(postgres_url)
    with pytest.raises(StiptError, match="must be owner") as refusal:
        opened_at(url)
    stipt(*shlex.split(refusal.value.hint.partition(": stipt ")[2]))
    assert opened_at(url)


def test_a_role_has_the_rights_on_the_new_tables_that_it_had_on_all_of_the_old(postgres, postgres_url):
    FirstFormat(postgres_url).engine.dispose()
    worker, reader = postgres.new_role(postgres_url), postgres.new_role(postgres_url)
    for things in ("TABLES", "SEQUENCES"):
        sql(postgres_url, f"GRANT ALL ON ALL {things} IN SCHEMA public TO {urlsplit(worker).username}")
    sql(postgres_url, f"GRANT SELECT ON stipt_deliveries TO {urlsplit(reader).username}")
    opened_at(postgres_url)
    assert stipt("remind", "hi", "--delay", "1h", "--requester", "r", "--database", worker).code == 0
    assert sql(reader, "SELECT has_table_privilege('stipt_reminders', 'SELECT')") == [(False,)]
