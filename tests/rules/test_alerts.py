import pytest

from stipt.rules.deliveries import alerts
from stipt.rules.deliveries.alerts import Alert
from stipt.rules.deliveries.states import State
from stipt.timeline.durations import DAY
from tests.support.rules import at


def went_wrong(state=State.FAILED, key="f_1", fence=1, job="report", detail=None, **more):
    return alerts.went_wrong(state, key, fence, job, "out", detail, **more)


def runway(ends_at, jobs=1, now="2026-07-01"):
    return alerts.runway("holidays.csv", ends_at, "report", jobs, at(now))


@pytest.mark.parametrize(
    ("state", "event", "text"),
    [
        (State.FAILED, "failed", "Job report: delivery f_1 to out failed."),
        (State.EXPIRED, "expired", "Job report: delivery f_1 to out expired without being taken."),
        (State.UNKNOWN, "unknown", "Job report: delivery f_1 to out may or may not have arrived."),
    ],
)
def test_a_delivery_that_did_not_arrive_is_alerted_by_how_it_ended(state, event, text):
    assert went_wrong(state) == Alert(event, f"{event} f_1 1", text, "report")


def test_the_delivery_of_a_report_names_no_job():
    assert went_wrong(job=None).text == "Delivery f_1 to out failed."


def test_the_detail_is_given_and_so_is_how_many_more_met_the_same_end():
    text = "Job report: delivery f_1 to out failed (HTTP 500), and so did 3 more."
    assert went_wrong(detail="HTTP 500", others=3).text == text


def test_a_delivery_that_fails_again_after_a_resend_is_a_new_cause():
    assert went_wrong(fence=1).cause != went_wrong(fence=2).cause


def test_an_unhealthy_destination_is_one_standing_cause_whatever_the_detail():
    text = "Destination out failed 3 times in a row (HTTP 503)."
    assert alerts.unhealthy("out", "HTTP 503") == Alert("unhealthy", "unhealthy out", text, standing=True)
    assert alerts.unhealthy("out", "timed out").cause == alerts.unhealthy_cause("out")
    assert alerts.unhealthy("out", "timed out").job is None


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


def test_an_outcome_that_the_ledger_refuses_is_one_failure_for_each_subject():
    text = "Delivery f_1: the ledger cannot record what came of it (DataError)."
    expected = Alert("failed", "unrecorded Delivery f_1", text, "report")
    assert alerts.unrecorded("Delivery f_1", "report", "DataError") == expected
