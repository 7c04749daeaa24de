import numpy as np
import pytest

from stipt.plans.build import build_plan
from stipt.plans.civil import civil_texts
from stipt.plans.report import list_report, next_report, report_json
from stipt.plans.snapshot import Definition
from stipt.timeline.instants import parse_instant
from stipt.timeline.zones import load_zone

UTC = load_zone("UTC")


def kairos(text):
    return build_plan(Definition("kairos", text, "UTC"))


def day(text):
    return parse_instant(text, UTC.tzinfo)


@pytest.mark.parametrize(
    ("tz", "instant", "text"),
    [
        ("Asia/Tokyo", "2027-01-01T00:00+09:00", "2027-01-01"),
        ("Asia/Tokyo", "2027-01-01T00:00:05+09:00", "2027-01-01T00:00:05"),
        ("UTC", "0072-01-01T10:00:00.250Z", "0072-01-01T10:00:00.250"),
        ("Europe/Paris", "2027-10-31T01:59+02:00", "2027-10-31T01:59"),
        ("Europe/Paris", "2027-10-31T02:00+02:00", "2027-10-31T02:00+02:00"),
        ("Europe/Paris", "2027-10-31T02:59+01:00", "2027-10-31T02:59+01:00"),
        ("Europe/Paris", "2027-10-31T03:00+01:00", "2027-10-31T03:00"),
        ("America/St_Johns", "2027-11-07T01:30-03:30", "2027-11-07T01:30-03:30"),
    ],
)
def test_a_point_is_written_as_briefly_as_it_can_be_told_from_any_other(tz, instant, text):
    assert civil_texts(np.array([parse_instant(instant)]), load_zone(tz)) == [text]


def test_the_uid_follows_the_text_and_the_zone_but_not_the_window():
    def uid(text, zone, start):
        return list_report(kairos(text), zone, day(start)).uid(0)

    assert uid("monthEnd", UTC, "2027-01-01") == uid("monthEnd", UTC, "2030-01-01")
    assert uid("monthEnd", UTC, "2027-01-01") != uid("monthStart", UTC, "2027-01-01")
    assert uid("monthEnd", UTC, "2027-01-01") != uid("monthEnd", load_zone("Asia/Tokyo"), "2027-01-01")


def test_next_ends_with_the_day_of_its_last_point_and_counts_the_runway_from_there():
    plan = kairos("[2027-02-01T09:00, 2027-02-01T10:00, 2027-03-01T09:00] covering: 2027..2027")
    report = report_json(next_report(plan, UTC, day("2027-01-01")))
    assert report["results"][0]["dates"] == ["2027-02-01T09:00"]
    assert (report["to"], report["found"], report["coverage"][0]["runwayDays"]) == ("2027-02-02", 1, 333)


def test_next_of_a_very_dense_schedule_reads_no_more_than_it_needs():
    plan = kairos("everyInstant |> strideBy(0.001s, from: 2027-01-01T00:00)")
    start = day("2027-06-01")
    assert next_report(plan, UTC, start, 3).evaluation.results[0].points.tolist() == [
        start,
        start + 1,
        start + 2,
    ]


def test_a_horizon_stops_at_the_end_of_the_year_9999():
    plan = build_plan(Definition("cron", "@yearly", "UTC"))
    report = next_report(plan, UTC, day("9998-01-01"), 5, 100)
    assert (report.search.found, report.falls_short) == (2, True)
