import pytest

from stipt.rules.deliveries.alerts import Alert
from stipt.rules.jobs import alerts
from stipt.rules.jobs.gate import Gate
from stipt.timeline.durations import DAY
from stipt.timeline.zones import load_zone
from tests.support.rules import at

TOKYO, WHEN = load_zone("Asia/Tokyo"), "2026-07-02T05:00:00+09:00"
GATE = Gate("g_1", "report", at("20:00"), 7, since=at("20:00"), until=at("21:00"), story="waited in vain")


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


@pytest.mark.parametrize(
    ("event", "also", "more"),
    [
        ("failed", [], ""),
        ("expired", ["report"], " So did 1 more of its firings."),
        ("expired", ["post", "pay", "post"], " So did post and pay."),
        ("failed", ["report", "pay", "report"], " So did 2 more of its firings. So did pay."),
    ],
)
def test_a_gate_that_never_opened_is_alerted_with_its_story_and_what_ended_with_it(event, also, more):
    text = f"Job report: its firing at {WHEN} {event}: it waited in vain.{more}"
    assert alerts.gate_ended(GATE, event == "failed", TOKYO, also) == Alert(
        event, f"{event} g_1", text, "report"
    )


@pytest.mark.parametrize(
    ("keys", "command"),
    [(["f_1"], "stipt resend f_1"), (["f_1", "f_2"], f"stipt trigger report --at {WHEN}")],
)
def test_a_late_answer_gives_the_one_command_that_runs_the_whole_firing(keys, command):
    text = (
        f"Job report: bank.csv has come, but its firing at {WHEN} had expired. "
        f"To run it after all, use `{command}`."
    )
    assert alerts.late_answer(GATE, "bank.csv", keys, TOKYO) == Alert(
        "late_answer", "late_answer g_1", text, "report"
    )


def test_a_probe_that_cannot_look_is_one_cause_for_each_job_and_day_in_its_zone():
    alert = alerts.cannot_look(GATE._replace(story="cannot look (HTTP 403)"), "w_1", TOKYO)
    text = f"Job report: its firing at {WHEN} cannot look (HTTP 403). See `stipt show w_1`."
    assert alert == Alert("degraded", "degraded report 2026-07-02", text, "report")
