import csv
import json
import subprocess
import sys
from datetime import date
from pathlib import Path

import icalendar
import pytest
import recurring_ical_events

from stipt.clock import Clock
from stipt.timeline.instants import parse_instant
from tests.support.cli import stipt

PREMISE = 'premise NL { calendar-system: Gregorian; tz: "Europe/Amsterdam"; wkst: Mon }\n@NL\n'
FAIRS = "fairs = [2027-02-01, 2027-03-01] labels: [books, 花] covering: 2027-01-01..2027-03-31\n"
MONDAYS = ("--cron", "0 9 * * mon", "--tz", "Europe/Amsterdam")
SPRING = ("--from", "2027-03-20", "--to", "2027-04-01")
HALF_YEAR = ("--from", "2027-01-01", "--to", "2027-07-01")


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Clock, "now", lambda _: parse_instant("2027-03-22T10:00+01:00"))
    monkeypatch.setenv("NO_COLOR", "1")


def saved(body, name="fairs.kairos"):
    Path(name).write_text(body, encoding="utf-8")
    return name


def test_a_pipe_gets_one_point_a_line_and_the_meaning_goes_elsewhere():
    assert stipt("list", *MONDAYS, *SPRING) == (
        0,
        "2027-03-22T09:00\n2027-03-29T09:00\n",
        "# at 09:00 on Monday\n",
    )


def test_a_terminal_gets_weekdays_and_offsets():
    assert stipt("list", *MONDAYS, *SPRING, terminal=True).out.splitlines() == [
        "at 09:00 on Monday · Europe/Amsterdam",
        "Mon  2027-03-22  09:00  +01:00",
        "Mon  2027-03-29  09:00  +02:00",
    ]


def test_a_terminal_gets_labels_and_is_told_where_data_ends():
    outcome = stipt("list", saved(PREMISE + FAIRS + "fairs"), *HALF_YEAR, terminal=True)
    assert outcome.out.splitlines()[1:] == ["Mon  2027-02-01  +01:00  books", "Mon  2027-03-01  +01:00  花"]
    assert "from 2027-04-01 up to 2027-07-01 is out of coverage" in outcome.err


def test_colour_is_for_a_terminal_that_wants_it(monkeypatch):
    monkeypatch.delenv("NO_COLOR")
    assert "\x1b[" in stipt("next", *MONDAYS, terminal=True).out
    assert "\x1b[" not in stipt("next", *MONDAYS, "--grid").out


def test_list_starts_with_today_and_next_with_this_moment():
    report = stipt("list", *MONDAYS, "--json").json
    assert (report["from"], report["to"]) == ("2027-03-22", "2028-03-22")
    assert report["results"][0]["dates"][0] == "2027-03-22T09:00"
    assert stipt("next", *MONDAYS).out == "2027-03-29T09:00\n"


def test_a_window_may_be_given_by_instants():
    window = ("--from", "2027-03-22T08:00:00Z", "--to", "2027-03-29T09:00:00+02:00")
    assert stipt("list", *MONDAYS, *window).out == "2027-03-22T09:00\n"


def test_tz_changes_how_a_schedule_with_its_own_zone_is_written_but_not_its_points():
    rule = ("--rrule", "DTSTART;TZID=Asia/Tokyo:20270401T090000 RRULE:FREQ=DAILY")
    assert stipt("next", *rule).out == "2027-04-01T09:00\n"
    assert stipt("next", *rule, "--tz", "Europe/Amsterdam").out == "2027-04-01T02:00\n"


def test_without_any_zone_it_is_utc_and_says_so():
    assert "times are in UTC" in stipt("next", "--cron", "@daily").err
    assert "times are in UTC" not in stipt("next", "--cron", "@daily", "--tz", "UTC").err


def test_an_empty_window_is_no_error():
    outcome = stipt("list", *MONDAYS, "--from", "2027-03-23", "--to", "2027-03-23")
    assert (outcome.code, outcome.out) == (0, "")
    assert "# no points" in outcome.err


def test_next_exits_2_with_what_it_found_before_the_horizon():
    outcome = stipt("next", "--cron", "0 0 29 2 *", "-n", 3, "--horizon", 2, "--json")
    assert outcome.code == 2
    assert (outcome.json["found"], outcome.json["to"]) == (1, "2029-03-22")


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        (("list",), "usage", "no schedule"),
        (("list", *MONDAYS, "--frm", "x"), "usage", "--frm"),
        (("list", *MONDAYS, "-e", "everyDay"), "usage", "both give a schedule"),
        (("list", *MONDAYS, "--tsv", "--ics"), "usage", "exclude each other"),
        (("list", *MONDAYS, "--supply", "tables.json"), "usage", "does not go with --cron"),
        (("list", *MONDAYS, "--from", "2027-02-30"), "usage", "--from"),
        (("list", *MONDAYS, "--to", "2020-01-01"), "static", "before it starts"),
        (("list", "--cron", "@daily", "--tz", "Mars/Olympus"), "static", "Mars/Olympus"),
        (("list", "--cron", "* * * * * *", "--to", "2027-04-22"), "static", "shorter window"),
        (("list", "absent.kairos"), "usage", "absent.kairos"),
        (("list", "--job", "pay"), "usage", "needs a config"),
        (("next", *MONDAYS, "-n", "many"), "usage", "-n"),
        (("next", *MONDAYS, "-n", 0), "usage", "number of points"),
        (("next", *MONDAYS, "--horizon", 0), "usage", "horizon"),
        (("next", "--cron", "61 * * * *"), "static", "minute"),
    ],
)
def test_every_error_exits_1_and_under_json_is_a_report(arguments, kind, cause):
    plain, as_json = stipt(*arguments), stipt(*arguments, "--json")
    assert (plain.code, plain.out, as_json.code) == (1, "", 1)
    assert cause in plain.err
    assert as_json.json.keys() == {"command", "version", "error"}
    assert as_json.json["error"]["kind"] == kind
    assert cause in as_json.json["error"]["message"]


def test_several_expressions_are_listed_apart_and_refused_by_next():
    file = saved(PREMISE + FAIRS + "fairs\nfairs |> shift(+1, unit: day)")
    assert stipt("list", file, "--from", "2027-03-01", "--to", "2027-03-05").out.splitlines() == [
        "# fairs", "2027-03-01", "# fairs |> shift(+1, unit: day)", "2027-03-02",
    ]  # fmt: skip
    assert "needs one expression" in stipt("next", file).err


def test_a_supply_file_feeds_an_external():
    program = PREMISE.replace("Mon }", 'Mon; source: "x"\n days = external(kind: dates) }') + "days"
    Path("s.json").write_text(
        json.dumps({"days": {"dates": ["2027-05-05"], "covering": "2027..2027", "asof": "1"}})
    )
    assert stipt("next", saved(program), "--supply", "s.json").out == "2027-05-05\n"
    assert stipt("next", saved(program), "--json").json["error"]["kind"] == "supply"


def test_the_config_gives_jobs_tables_and_calendars():
    Path("closed.csv").write_text("date\n2027-03-23\n")
    Path("stipt.toml").write_text("""
        [tables.closed]
        source = "file:closed.csv"
        [calendars.office]
        closed = ["closed", "2027-03-24"]
        [jobs.open]
        kairos = "bizDay |> at(T08:00)"
        calendar = "office"
        tz = "Europe/Amsterdam"
        ends_at = 2027-12-01
        run = "true"
    """)
    outcome = stipt("next", "--job", "open")
    assert outcome.out == "2027-03-25T08:00\n"
    assert "does not fire from 2027-12-01" in outcome.err
    assert (
        stipt("next", "-e", "bizDay", "--calendar", "office", "--calendar", "2027-03-25").out
        == "2027-03-26\n"
    )
    assert stipt("next", "-e", "closed").out == "2027-03-23\n"
    assert "did you mean `open`" in stipt("next", "--job", "opne").err


def test_tsv_has_a_row_for_each_point_and_keeps_labels_as_text():
    Path("days.csv").write_text('date,name\n2027-02-01,=1+1\n2027-03-01,"a\tb"\n')
    Path("stipt.toml").write_text('[tables.days]\nsource = "file:days.csv"')
    text = stipt("list", "-e", "days", "--tz", "UTC", *HALF_YEAR, "--tsv").out
    first, second = csv.DictReader(text.splitlines(), delimiter="\t")
    assert list(first) == ["expr", "source", "uid", "date", "time", "epoch_ms", "note", "label"]
    assert (first["date"], first["time"], first["label"], second["label"]) == (
        "2027-02-01",
        "",
        "'=1+1",
        "a b",
    )
    assert int(first["epoch_ms"]) == parse_instant("2027-02-01T00:00Z")


@pytest.mark.parametrize("form", ["--ics", "--ics-series"])
def test_a_calendar_program_reads_the_same_points_from_ics(form):
    calendar = icalendar.Calendar.from_ical(stipt("list", *MONDAYS, *SPRING, form).out)
    events = recurring_ical_events.of(calendar).between(date(2027, 1, 1), date(2028, 1, 1))
    assert sorted(event.start.isoformat() for event in events) == [
        "2027-03-22T08:00:00+00:00",
        "2027-03-29T07:00:00+00:00",
    ]


def test_ics_names_events_after_the_first_comment_and_folds_long_lines():
    title = "見本市, 市場; " * 8 + "end"
    text = stipt("list", saved(f"# {title}\n{PREMISE}{FAIRS}fairs"), *HALF_YEAR, "--ics").out
    assert max(len(line.encode()) for line in text.split("\r\n")) <= 75
    books, _, uncovered = icalendar.Calendar.from_ical(text).events
    assert (books["SUMMARY"], books.start, books.end) == (
        f"{title} · books",
        date(2027, 2, 1),
        date(2027, 2, 2),
    )
    assert (uncovered.start, uncovered.end) == (date(2027, 4, 1), date(2027, 7, 1))


def test_ics_without_an_event_exits_2():
    assert stipt("list", *MONDAYS, "--from", "2027-03-23", "--to", "2027-03-24", "--ics")[:2] == (2, "")


def test_the_grid_marks_points_and_days_out_of_coverage():
    window = ("--from", "2027-03-01", "--to", "2027-04-03")
    march, april = stipt("list", saved(PREMISE + FAIRS + "fairs"), *window, "--grid").out.splitlines()[2:4]
    assert march.startswith("Mar 2027  ● · · · · - - ·")
    assert april.split() == ["Apr", "2027", "?", "?", "0"]


def test_explain_counts_the_points_after_each_stage():
    arguments = ("list", "-e", "everyDay |> within(month) |> nth(31)", *HALF_YEAR, "--explain")
    assert [stage["count"] for stage in stipt(*arguments, "--json").json["results"][0]["stages"]] == [
        181,
        181,
        3,
    ]
    assert stipt(*arguments).out.splitlines()[-1].startswith("# explain: everyDay 181 → ")


@pytest.mark.parametrize(
    "call",
    [
        "sys.argv = ['stipt', 'next', '--cron', '@daily']; stipt.cli.main()",
        "sys.argv = ['stipt', 'list', '-e', 'monthEnd', '--ics']; stipt.cli.main()",
        "stipt.Schedule.rrule('DTSTART:20270101T000000Z FREQ=DAILY')",
    ],
)
def test_a_schedule_alone_imports_no_heavy_library(call):
    Path("stipt.toml").write_text('[jobs.a]\ncron = "@daily"\ntz = "UTC"\nrun = "true"')
    script = f"import atexit, sys, stipt.cli; atexit.register(lambda: print(*sys.modules)); {call}"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    loaded = set(done.stdout.splitlines()[-1].split())
    assert "numpy" in loaded
    assert not loaded & {"sqlalchemy", "sqlite3", "aiohttp", "http", "fastapi", "pydantic", "rich", "asyncio"}


def test_a_job_s_points_have_the_labels_that_its_firings_will_carry():
    job = '[jobs.terms]\nkairos = "terms |> snapTo(day) |> at(T07:00)"\ntz = "Asia/Tokyo"\nrun = "true"'
    Path("stipt.toml").write_text(f'[tables.terms]\nsource = "astro:solar-terms"\n{job}')
    assert "大暑" in stipt("next", "--job", "terms", "--from", "2026-07-13", terminal=True).out
