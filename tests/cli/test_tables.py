from datetime import date

import pytest

from stipt.clock import Clock
from stipt.timeline.instants import parse_instant
from tests.support.cli import stipt

CONFIG = """
[tables.closures]
source = "file:closures.csv"

[calendars.office]
closed = ["holidays:NL", "closures", "2026-05-15"]
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Clock, "now", lambda self: parse_instant("2026-12-01T12:00Z"))
    (tmp_path / "stipt.toml").write_text(CONFIG)
    (tmp_path / "closures.csv").write_text("date,name\n2026-01-02,\x1b[31mBridge\n")
    return tmp_path


def test_it_lists_the_named_tables_and_those_that_calendars_use():
    closures, public = stipt("tables", "--json").json["tables"]
    assert closures.items() >= {"source": "file:closures.csv", "rows": 1, "covering": "2026..2026"}.items()
    assert closures["runway_days"] == 31
    assert (public["name"], public["runway_days"]) == (
        "holidays:NL",
        (date(2030, 1, 1) - date(2026, 12, 1)).days,
    )
    assert closures["asof"] in stipt("tables").out


def test_rows_shows_how_a_file_is_read_and_its_labels_stay_text():
    shown = stipt("tables", "--rows", "file:closures.csv").out
    assert "2026-01-02" in shown
    assert "Bridge" in shown
    assert "\x1b" not in shown


def test_a_table_that_cannot_be_read_fails_the_command_but_hides_no_other(folder):
    (folder / "closures.csv").unlink()
    done = stipt("tables")
    assert (done.code, "holidays:NL" in done.out, "closures.csv" in done.err) == (1, True, True)
