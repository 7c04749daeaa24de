import pytest

from stipt.rules.deliveries import alerts
from stipt.rules.deliveries.alerts import Alert, last_lines, message_of
from stipt.rules.deliveries.states import WENT_WRONG, DeliveryState
from tests.support.rules import at


def went_wrong(state=DeliveryState.FAILED, key="f_1", fence=1, job="report", detail=None, **more):
    return alerts.went_wrong(state, key, fence, job, "out", detail, **more)


@pytest.mark.parametrize(
    ("state", "event", "text"),
    [
        (DeliveryState.FAILED, "failed", "Job report: delivery f_1 to out failed."),
        (DeliveryState.EXPIRED, "expired", "Job report: delivery f_1 to out expired without being taken."),
        (DeliveryState.UNKNOWN, "unknown", "Job report: delivery f_1 to out may or may not have arrived."),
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


def test_an_outcome_that_the_ledger_refuses_is_one_failure_for_each_subject():
    text = "Delivery f_1: the ledger cannot record what came of it (DataError)."
    expected = Alert("failed", "unrecorded Delivery f_1", text, "report")
    assert alerts.unrecorded("Delivery f_1", "report", "DataError") == expected


def test_an_alert_names_the_jobs_that_it_holds_up_and_keeps_its_cause():
    text = "Job report: delivery f_1 to out failed. That holds up pay and post."
    assert alerts.holding_up(went_wrong(), ["pay", "post"]) == Alert("failed", "failed f_1 1", text, "report")
    assert alerts.holding_up(went_wrong(), []) == went_wrong()


@pytest.mark.parametrize(
    ("names", "said"),
    [
        ("a", "a"),
        ("abc", "a, b and c"),
        ("abcdefghijkl", "a, b, c, d, e, f, g, h, i, j, k and l"),
        ("abcdefghijklm", "a, b, c, d, e, f, g, h, i, j, k and 2 more"),
    ],
)
def test_up_to_twelve_names_are_listed_and_the_rest_of_more_are_counted(names, said):
    assert alerts.listed(list(names)) == said


@pytest.mark.parametrize(
    ("state", "more", "told"),
    [
        (DeliveryState.FAILED, ["exit code 2"], "failed (exit code 2)"),
        (DeliveryState.UNKNOWN, [None, 2], "started and never ended, and so did 2 more"),
        (DeliveryState.MISSED, [None, 2], "was missed, and so were 2 more"),
    ],
)
def test_a_run_that_something_else_makes_is_alerted_by_how_it_ended(state, more, told):
    expected = Alert(state.value, f"{state} f_1 1", f"Job backup: its run f_1 {told}.", "backup")
    assert alerts.run_went_wrong(state, "f_1", 1, "backup", *more) == expected


def test_an_alert_s_text_has_the_job_s_description_its_page_and_its_last_lines():
    output = "".join(f"\x1b[31mline {n}\x1b[0m  \n\n" for n in range(30))
    last = "\n".join(f"line {n}" for n in range(20, 30))
    assert message_of(Alert("failed", "", "It failed.", "給与", output=output), "Pays", "https://x/in") == {
        "event": "failed",
        "job": "給与",
        "text": f"It failed.\nThe job: Pays\nhttps://x/in/jobs/%E7%B5%A6%E4%B8%8E\nLast output:\n{last}",
        "description": "Pays",
        "output": last,
        "url": "https://x/in/jobs/%E7%B5%A6%E4%B8%8E",
    }
    assert message_of(Alert("unread", "", "Unread."), None, None) == {
        "event": "unread",
        "job": None,
        "text": "Unread.",
    }
    assert message_of(Alert("unread", "", "Unread."), None, "https://x")["url"] == "https://x/"
    assert last_lines("x" * 1000) == "x" * 1000 and last_lines("a" + "x" * 1000) == "…" + "x" * 1000


def test_a_job_is_failing_after_any_way_in_which_a_delivery_goes_wrong_and_after_nothing_else():
    assert set(alerts.FAILURES) == {went_wrong(state).event for state in WENT_WRONG}


def mended(key="f_2", now="11:30"):
    return alerts.mended("report", key, since=at("09:00"), now=at(now))


def test_a_job_that_succeeds_again_says_for_how_long_it_had_failed():
    text = "Job report has succeeded (f_2), after failing for 2h30m."
    assert (mended().event, mended().job, mended().text) == ("mended", "report", text)


def test_a_clock_that_was_set_back_makes_no_job_fail_for_less_than_no_time():
    assert mended(now="08:00").text.endswith("after failing for 0s.")


def test_each_mending_is_a_new_cause_even_by_the_same_delivery():
    assert len({mended().cause, mended(key="f_3").cause, mended(now="12:00").cause}) == 3
