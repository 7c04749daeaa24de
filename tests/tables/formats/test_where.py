import json
import re
from datetime import date

import pytest

from stipt.tables import BadSource, TableUnreadable
from tests.support.tables import days, notes, read
from tests.tables.formats.test_ics import calendar
from tests.tables.formats.test_workbook import saved

pytestmark = pytest.mark.slow

CSV = "date,closed,site\n2027-01-01,yes,Delft\n2027-01-04,no,Delft\n2027-05-14,yes,Gouda\n"
FEED = calendar(
    "UID:a DTSTART;VALUE=DATE:20270101 SUMMARY:NewYear CATEGORIES:Holiday,Public",
    "UID:b DTSTART;VALUE=DATE:20270214 SUMMARY:Valentine CATEGORIES:Observance RRULE:FREQ=YEARLY",
    "UID:c DTSTART;VALUE=DATE:20270501 SUMMARY:Labour CATEGORIES:Holiday RRULE:FREQ=MONTHLY;COUNT=2",
    "UID:c DTSTART;VALUE=DATE:20270601 RECURRENCE-ID;VALUE=DATE:20270601 SUMMARY:Worked",
)


def items(key, *values):
    return json.dumps(
        [{"date": day, key: it} for day, it in zip(("20270101", "20270104"), values, strict=True)]
    )


WITH_WORKING_DAYS = {
    "JSON booleans": items("isHoliday", True, False),
    "JSON numbers": items("off", 1, 0),
    "JSON, nested": items("kind", {"off": True}, {"off": False}),
    "JSON lists": '[["2027-01-01", true], ["2027-01-04", false]]',
    "JSON by date": '{"2027-01-01": true, "2027-01-04": false}',
    "JSON objects by date": '{"2027-01-01": {"off": true}, "2027-01-04": {"off": false}}',
    "CSV": "date,is holiday\n2027-01-01,Yes\n2027-01-04,No",
    "CSV from a German spreadsheet": "Datum;frei\n2027-01-01;WAHR\n2027-01-04;FALSCH",
    "CSV that lists open days": "date,open\n2027-01-01,no\n2027-01-04,yes",
    "CSV in Chinese": "西元日期,是否放假\n20270101,2\n20270104,0",
    "CSV with ticks": "Datum;frei\n2027-01-01;x\n2027-01-04",
    "CSV with kinds": "date,kind\n2027-01-01,New Year's Day\n2027-01-04,Workday",
    "CSV without headings": "2027-01-01,1\n2027-01-04,0",
    "workbook": saved({"Days": [["date", "closed"], [date(2027, 1, 1), True], [date(2027, 1, 4), False]]}),
    "ICS with observances": calendar(
        "DTSTART;VALUE=DATE:20270101 CATEGORIES:Holiday", "DTSTART;VALUE=DATE:20270104 CATEGORIES:Observance"
    ),
    "ICS": calendar("DTSTART;VALUE=DATE:20270101 X-OFF:TRUE", "DTSTART;VALUE=DATE:20270104 X-OFF:FALSE"),
}


@pytest.mark.parametrize("content", WITH_WORKING_DAYS.values(), ids=WITH_WORKING_DAYS)
def test_a_yes_or_no_column_is_said_aloud_with_a_where_that_works(tmp_path, content):
    whole = read(tmp_path, content)
    assert days(whole) == ["2027-01-01", "2027-01-04"]
    (warning,) = whole.warnings
    chosen = [read(tmp_path, content, option) for option in offered(warning)]
    assert [days(table) for table in chosen] == [["2027-01-01"], ["2027-01-04"], days(whole)]
    assert not any(table.warnings for table in chosen)


@pytest.mark.parametrize(
    ("column", "answers", "condition"),
    [
        ("is_holiday", "0,1", "is_holiday == '1'"),
        ("closed", "No,Yes,", "closed == 'Yes'"),
        ("closed", "no,", "closed != 'no'"),
        ("kind", "Workday,Easter,Christmas", "kind != 'Workday'"),
        ("isOpen", "yes,no", "isOpen == 'no'"),
        ("working_day", "x,", "working_day != 'x'"),
        ("non_working_day", "0,1", "non_working_day == '1'"),
    ],
)
def test_the_where_that_keeps_the_holidays_is_offered_first(tmp_path, column, answers, condition):
    rows = (f"2027-01-0{day},{answer}" for day, answer in enumerate(answers.split(","), 1))
    (note,) = notes(read(tmp_path, "\n".join([f"date,{column}", *rows])))
    assert offered(note)[0] == f"where={condition}"


def offered(warning):
    return re.search("with (where=.*) or (where=.*), or take all with (where=@)", warning).groups()


@pytest.mark.parametrize("answers", ["kyllä ei ei ei", "休 班 班 休", "Yes No yes NO"])
def test_two_short_words_that_recur_are_a_yes_and_a_no_in_any_language(tmp_path, answers):
    rows = (f"2027-01-0{day},{answer}" for day, answer in enumerate(answers.split(), 1))
    (note,) = notes(read(tmp_path, "\n".join(["date,off", *rows])))
    assert note.startswith("off seems to say yes or no")


def test_a_select_of_one_key_hides_neither_a_yes_or_no_nor_an_item_without_the_key(tmp_path):
    content = json.dumps({"days": [*json.loads(items("off", True, False)), {"day": "20270105"}]})
    lacking, doubt = notes(read(tmp_path, content, "select=days[].date"))
    assert lacking == "left out item 3, which has no date"
    assert days(read(tmp_path, content, f"select=days[].date&{offered(doubt)[0]}")) == ["2027-01-01"]


def test_what_calendar_programs_keep_for_themselves_is_no_yes_or_no(tmp_path):
    feed = calendar(
        "UID:0 DTSTART;VALUE=DATE:20270101 SEQUENCE:0 X-MICROSOFT-CDO-ALLDAYEVENT:TRUE",
        "UID:1 DTSTART;VALUE=DATE:20270104 SEQUENCE:1",
    )
    assert read(tmp_path, feed).warnings == ()


@pytest.mark.parametrize(
    "kinds", ["Confirmed Cancelled Tentative", "休 班", "Statutory Discretionary Regional " * 3]
)
def test_a_column_that_sorts_the_rows_into_kinds_is_said_aloud(tmp_path, kinds):
    rows = (f"2027-01-0{day},Day {day},{kind}" for day, kind in enumerate(kinds.split(), 1))
    content = "\n".join(["date,name,kind", *rows])
    (note,) = notes(read(tmp_path, content))
    assert days(read(tmp_path, content, offered(note)[0]))[0] == "2027-01-01"
    assert "2027-01-02" not in days(read(tmp_path, content, offered(note)[0]))


def test_a_column_that_always_says_no_is_said_aloud(tmp_path):
    content = "date,closed\n2027-05-14,No\n2027-05-17,No"
    (note,) = notes(read(tmp_path, content))
    assert note.startswith("closed is 'No' throughout")
    assert read(tmp_path, content, note.split()[-1]).warnings == ()


def test_observances_that_a_feed_marks_in_its_descriptions_are_said_aloud(tmp_path):
    feed = calendar(
        r"UID:0 DTSTART;VALUE=DATE:20270214 DESCRIPTION:Observance\nTo-hide-observances-go-to-the-settings",
        "UID:1 DTSTART;VALUE=DATE:20271225 DESCRIPTION:Holiday",
    )
    (note,) = notes(read(tmp_path, feed))
    assert days(read(tmp_path, feed, offered(note)[0])) == ["2027-12-25"]


def test_other_columns_need_no_word(tmp_path):
    content = "date,day,paid,floor,site\n" + "2027-01-01,Fri,yes,1,Delft\n2027-01-04,Mon,yes,2,\n" * 2
    assert read(tmp_path, content).warnings == ()


def test_an_at_sign_takes_every_row_on_purpose(tmp_path):
    table = read(tmp_path, CSV, "where=@")
    assert (len(table.rows), table.warnings) == (3, ())


def test_conditions_may_be_joined_also_among_other_options(tmp_path):
    table = read(tmp_path, CSV, "where=closed=='yes'&&site=='Delft'&covering=2027..2028")
    assert (days(table), table.covering) == (["2027-01-01"], "2027..2028")


def test_a_row_that_is_not_kept_needs_no_date_but_its_date_still_tells_days_from_months(tmp_path):
    content = "date,closed\n03/04/2027,yes\nTBD,no\n25/12/2027,no\n"
    assert days(read(tmp_path, content, "where=closed == 'yes'")) == ["2027-04-03"]


def test_events_are_chosen_by_their_properties_and_so_is_one_that_replaces_an_occurrence(tmp_path):
    table = read(tmp_path, FEED, "where=contains(categories, 'Holiday')")
    assert (days(table), table.covering, table.warnings) == (["2027-01-01", "2027-05-01"], "2027..2027", ())
    assert days(read(tmp_path, FEED, "where=summary == 'Worked'")) == ["2027-06-01"]
    assert days(read(tmp_path, FEED, "where=dtstart == '2027-01-01'")) == ["2027-01-01"]


def test_a_where_that_keeps_everything_is_said_to_have_no_effect(tmp_path):
    (note,) = notes(read(tmp_path, CSV, "where=closed"))
    assert "has no effect" in note
    assert 'row 2 is {"date": "2027-01-01", "closed": "yes", "site": "Delft"}' in note


def test_a_where_that_keeps_nothing_stops_the_read_unless_the_covering_is_stated(tmp_path):
    with pytest.raises(TableUnreadable, match=r'keeps none: row 2 is .*"closed": "yes"'):
        read(tmp_path, CSV, "where=closed == `true`")
    table = read(tmp_path, CSV, "where=site == 'Breda'&covering=2027")
    assert (table.rows, "keeps none" in table.warnings[0]) == ((), True)


def test_a_misspelt_name_is_said_aloud(tmp_path):
    (note,) = notes(read(tmp_path, CSV, "where=closed == 'yes' %26%26 stie != 'Gouda'"))
    assert note == "the option where reads `stie`, which is nowhere in the file: did you mean `site`?"


@pytest.mark.parametrize(
    ("where", "error", "cause"),
    [
        ("closed = 'yes'", BadSource, "not a JMESPath expression"),
        ('closed == "yes"', BadSource, "single quotes: closed == 'yes'"),
        ("abs(closed)", TableUnreadable, "fails on row 2"),
        ("[@, @] | " * 40 + "@", TableUnreadable, "too much work"),
    ],
)
def test_a_faulty_where_is_refused_with_its_cause(tmp_path, where, error, cause):
    with pytest.raises(error, match=cause):
        read(tmp_path, CSV, f"where={where}")


@pytest.mark.parametrize(
    ("content", "option"),
    [
        *((FEED, option) for option in ("select=events", "column=2", "date_format=%d/%m/%Y", "sheet=a")),
        *(("2027-01-01", option) for option in ("select=events", "sheet=a", "through=2030")),
        ('["2027-01-01"]', "through=2030"),
        ('{"dates": ["2027-01-01"], "covering": "2027", "asof": "1"}', "where=closed"),
        (saved({"Days": [[date(2027, 1, 1)]]}), "encoding=cp1252"),
    ],
    ids=lambda value: str(value)[:20] if isinstance(value, str) else "workbook",
)
def test_an_option_that_means_nothing_for_the_format_is_said_to_have_no_effect(tmp_path, content, option):
    table, plain = read(tmp_path, content, option), read(tmp_path, content)
    assert table.rows == plain.rows
    assert [note.partition(" on ")[0] for note in notes(table) if note not in notes(plain)] == [
        f"the option {option.partition('=')[0]} has no effect"
    ]
