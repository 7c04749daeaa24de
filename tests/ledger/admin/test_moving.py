import itertools
from contextlib import contextmanager

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from stipt import App, Schedule, StiptError
from stipt.ledger.db.database import Ledger
from stipt.ledger.db.migrations import VERSION_TABLE
from stipt.ledger.db.schema import metadata


class Interrupted(BaseException):
    pass


def filled(database):
    with App("a", database=database) as app:
        app.put_job("j", Schedule.cron("0 9 * * *", tz="UTC"), to=["d"])
        app.trigger("j")
        app.cancel(app.watch(signal=True, expires_in="1h", requester="me").id)
    return database


def is_live(database):
    try:
        with App("a", database=database) as app:
            app.measure("k", took="1s")
    except StiptError:
        return False
    return True


def test_the_migrations_make_the_tables_that_the_code_uses(database):
    ledger = Ledger(database, "a")
    with ledger.read() as tx:
        options = {
            "version_table": VERSION_TABLE,
            "include_name": lambda name, *_: name != "stipt_jobs_in_order",
        }
        assert compare_metadata(MigrationContext.configure(tx.connection, opts=options), metadata) == []
    ledger.close()


def test_a_moved_ledger_is_whole_and_its_source_refuses_to_fire(tmp_path, database):
    for source, target in itertools.pairwise([filled(tmp_path / "first.db"), database, tmp_path / "last.db"]):
        with App("a", database=source) as app:
            before = app.logs("j"), app.inbox("me")
            app.move(target)
            with pytest.raises(StiptError, match="was moved to"):
                app.run(once=True)
            with pytest.raises(StiptError, match="cannot be moved again"):
                app.move(tmp_path / "elsewhere.db")
        with App("a", database=target) as app:
            assert (app.logs("j"), app.inbox("me")) == before
            app.trigger("j")


def test_a_target_that_is_in_use_or_out_of_reach_changes_nothing(tmp_path):
    source = filled(tmp_path / "source.db")
    for target, said in (
        (filled(tmp_path / "used.db"), "not empty"),
        (source, "same ledger"),
        (source / "x", "cannot make"),
    ):
        with App("a", database=source) as app, pytest.raises(StiptError, match=said):
            app.move(target)
    assert is_live(source)


@pytest.mark.slow
def test_interrupted_at_any_commit_it_leaves_at_most_one_live_and_can_be_run_again(tmp_path, monkeypatch):
    write = Ledger.write
    for commits in itertools.count(1):
        source, target = filled(tmp_path / f"source{commits}.db"), tmp_path / f"target{commits}.db"
        count = itertools.count(1)

        @contextmanager
        def fragile(self, count=count, commits=commits, **options):
            with write(self, **options) as tx:
                yield tx
            if next(count) == commits:
                raise Interrupted

        with App("a", database=source) as app:
            try:
                with monkeypatch.context() as patched:
                    patched.setattr(Ledger, "write", fragile)
                    app.move(target)
                break
            except Interrupted:
                assert not is_live(source)
            app.move(target)
        with App("a", database=target) as app:
            assert (len(app.logs("j")), len(app.inbox("me")), is_live(target)) == (1, 1, True)
    assert commits > 10
