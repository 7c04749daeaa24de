import pytest

from stipt.rules.deliveries.alerts import Alert
from stipt.rules.jobs import alerts
from stipt.timeline.durations import DAY
from tests.support.rules import at


def runway(ends_at, jobs=1, now="2026-07-01"):
    return alerts.runway("holidays.csv", ends_at, "report", jobs, at(now))


def test_a_runway_is_short_under_seventy_five_days():
    assert alerts.SHORT_RUNWAY == 75 * DAY


def test_a_short_runway_says_how_many_whole_days_are_left():
    alert = runway(at("2026-08-01"), now="2026-07-01T06:00")
    assert (alert.event, alert.job, alert.standing) == ("runway", "report", False)
    assert alert.text == (
        "The data in holidays.csv, read by job report, ends in 30 days (at 2026-08-01T00:00:00+00:00)."
    )


def test_data_has_ended_from_the_instant_of_its_end():
    assert ", has ended (at 2026-07-01T00:00:00+00:00)." in runway(at("2026-07-01")).text


def test_a_runway_that_several_jobs_share_belongs_to_none_of_them():
    alert = runway(at("2026-08-01"), jobs=2)
    assert alert.job is None and "read by job report and 1 more, ends" in alert.text


def test_a_runway_is_alerted_once_for_each_end():
    cause = runway(at("2026-08-01")).cause
    assert cause == runway(at("2026-08-01"), jobs=5, now="2026-07-20").cause
    assert cause != runway(at("2026-09-01")).cause


def test_a_table_that_cannot_be_read_is_one_standing_cause_for_each_job():
    text = "Job report stays on its last snapshot, as a table cannot be read: HTTP 404"
    expected = Alert("table_failed", "table_failed report", text, "report", standing=True)
    assert alerts.table_failed("report", "HTTP 404") == expected


@pytest.mark.parametrize(
    ("job", "text"),
    [
        ("report", "Job report keeps its last good revision: no zone"),
        (None, "The last good config stays in force: no zone"),
    ],
)
def test_a_failed_reload_says_what_stays_in_force(job, text):
    alert = alerts.reload_failed(job, "no zone")
    assert (alert.event, alert.text, alert.job, alert.standing) == ("reload_failed", text, job, True)


def test_a_failed_reload_is_one_short_cause_for_each_job_and_error():
    faults = [("a", "no zone"), ("a", "no zone"), ("b", "no zone"), ("a", "long " * 1000)]
    causes = {alerts.reload_failed(*fault).cause for fault in faults}
    assert len(causes) == 3 and all(len(cause) < 100 for cause in causes)


def test_a_job_that_cannot_be_evaluated_is_a_standing_failure():
    text = "Job report cannot fire, as its schedule cannot be evaluated: too much work"
    expected = Alert("failed", "broken report", text, "report", standing=True)
    assert alerts.broken("report", "too much work") == expected
    assert alerts.broken_cause("report") == expected.cause


def test_a_claim_that_the_ledger_refuses_is_a_standing_failure_that_names_the_time():
    alert = alerts.unclaimed("report", at("09:00"), "DataError")
    assert (alert.event, alert.job, alert.standing) == ("failed", "report", True)
    assert alert.text.startswith("Job report: what was due at 2026-07-01T09:00:00+00:00 did not fire")
    assert "DataError" in alert.text


def test_claims_that_the_ledger_refuses_are_one_cause_for_each_job_and_day():
    def cause(job, when):
        return alerts.unclaimed(job, at(when), "DataError").cause

    assert cause("a", "00:00") == cause("a", "23:59")
    assert len({cause("a", "09:00"), cause("b", "09:00"), cause("a", "2026-07-02T09:00")}) == 3
