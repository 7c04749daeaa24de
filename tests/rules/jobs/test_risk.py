import pytest

from stipt.rules.jobs import risk
from stipt.rules.jobs.after import JobPoint
from stipt.rules.jobs.risk import Forecast
from stipt.rules.jobs.standing import Standing, Stands, of_claimed
from stipt.timeline.zones import load_zone
from tests.support.rules import at, minutes, run, seconds, standing

UTC = load_zone("UTC")
TOOK = {"out": [minutes(n) for n in (40, 50, 55, 58, 60, 70, 80, 90)]}
"""A quick run takes 55 minutes, and a usual one 60."""
WAITING = standing("waiting", story="is waiting for bank.csv until 06:00")
REPORT = standing("waiting", job="report")


def forecast(of, *before, now="05:30", took=TOOK):
    return risk.forecast(of, took, before, at(now))


def said(expected):
    alert = risk.at_risk(JobPoint("report", at("05:00")), at("07:30"), expected, UTC)
    assert (alert.event, alert.job, alert.cause) == ("at_risk", "report", f"at_risk report {at('05:00')}")
    return alert.text.removeprefix("report is at risk for 07:30: ")


def test_what_has_yet_to_run_is_given_a_quick_run_along_the_longest_path():
    slow, quick = forecast(WAITING), forecast(standing("pending", job="other"), took={"out": [minutes(5)]})
    expected = forecast(REPORT, quick, slow)
    assert expected == (at("07:20"), at("05:00"), (WAITING, REPORT), minutes(120))
    assert (
        said(expected)
        == "load has not started, and the two usually take 2h. load is waiting for bank.csv until 06:00."
    )


def test_a_running_step_is_compared_only_with_the_runs_that_lasted_as_long():
    running = standing("sending")
    assert forecast(running, now="05:59").ends_at == at("06:10")
    assert forecast(running, now="07:00").ends_at == at("07:00")
    assert said(forecast(REPORT, forecast(running, now="05:59"), now="05:59")) == (
        "load is still running, and from here the two usually take 1h21m."
    )


def test_the_last_step_gets_no_benefit_of_the_doubt_once_it_runs():
    alone = risk.forecast(standing("sending", job="report"), TOOK, (), at("05:10"), last=True)
    assert alone.ends_at == at("06:00")
    assert said(alone) == "it is still running, and from here it usually takes 50m."
    assert risk.forecast(REPORT, TOOK, (), at("05:10"), last=True).ends_at == at("06:05")


def test_a_failure_is_taken_to_be_mended_at_once_and_a_retry_to_start_when_it_is_due():
    failed = forecast(standing("failed", job="report", detail="exit code 1"))
    assert (failed.ends_at, said(failed)) == (at("06:25"), "it failed (exit code 1), and usually takes 1h.")
    assert forecast(standing("pending", due_at=at("06:00"))).ends_at == at("06:55")


def test_the_wait_for_a_retry_is_not_passed_off_as_a_duration():
    again = standing("pending", job="report", due_at=at("07:00"), called_at=1, detail="exit code 75")
    assert said(forecast(again)) == "it is to be tried again (exit code 75) at 07:00, and usually takes 1h."


def test_the_slowest_destination_counts_unless_it_is_done():
    took = TOOK | {"fast": [minutes(1)]}
    for state, ends_at in (("pending", "06:25"), ("delivered", "05:31")):
        both = of_claimed(JobPoint("load", at("05:00")), [run("pending", destination="fast"), run(state)])
        assert forecast(both, took=took).ends_at == at(ends_at)


def test_a_point_that_has_yet_to_come_starts_no_sooner_and_then_nothing_before_it_matters():
    coming = Standing(JobPoint("report", at("07:00")), Stands.COMING, "has not started")
    assert forecast(coming, forecast(WAITING)) == (at("07:55"), at("05:00"), (coming,), minutes(60))


def test_a_long_path_is_counted_in_words_or_in_steps():
    expected = forecast(WAITING)
    for count in ("two", "three", "four", "five", "6 steps"):
        assert f"the {count} usually take" in said(expected := forecast(REPORT, expected))


def test_without_measurements_nothing_is_at_risk():
    assert forecast(REPORT, forecast(WAITING, took={}), took={}).ends_at == at("05:30")


@pytest.mark.parametrize(
    ("begins_at", "ends_at", "now", "at_risk"),
    [
        ("05:00", "07:31", "05:00", True),
        ("05:00", "07:30", "05:00", False),
        ("05:01", "07:31", "05:00", False),
        ("05:00", "07:31", "07:30", False),
    ],
)
def test_at_risk_is_between_the_start_of_the_chain_and_finish_by(begins_at, ends_at, now, at_risk):
    assert risk.is_at_risk(Forecast(at(ends_at), at(begins_at)), at("07:30"), at(now)) is at_risk


@pytest.mark.parametrize(
    ("ends_at", "now", "again_at"),
    [
        ("06:00", "04:00", at("05:00")),
        ("06:10", "05:00", at("05:20")),
        ("07:28", "05:00", at("05:01")),
        ("07:29:30", "05:00", at("05:00:30") + 1),
        ("07:30", "05:00", at("05:00") + seconds(5)),
        ("07:30", "07:29:40", at("07:29:41")),
        ("07:30", "07:30", at("07:30") + 1),
    ],
)
def test_it_is_judged_again_as_its_slack_runs_out(ends_at, now, again_at):
    assert risk.judge_again_at(Forecast(at(ends_at), at("05:00")), at("07:30"), at(now)) == again_at


@pytest.mark.parametrize(
    ("state", "finished_at", "own", "settles"),
    [
        ("delivered", "07:30", False, True),
        ("delivered", "07:31", True, False),
        ("failed", "07:00", True, False),
        ("skipped", "07:00", True, True),
        ("skipped", "07:00", False, False),
        ("skipped", "08:00", True, False),
    ],
)
def test_only_a_success_or_its_own_skip_in_time_meets_a_finish_by(state, finished_at, own, settles):
    assert risk.settles(state, at(finished_at), at("07:30"), own=own) is settles


def test_a_late_alert_says_how_the_firing_stands():
    start = "load is late: its firing at 2026-07-01T05:00:00+00:00 had to be done by 05:10, and "
    alert = risk.late(standing("sending"), at("05:10"), UTC)
    assert (alert.event, alert.job, alert.cause) == ("late", "load", f"late load {at('05:00')}")
    assert alert.text == f"{start}is running."
    assert (
        risk.late(standing(), at("05:10"), UTC, 2).text
        == f"{start}finished at 05:20. So are 2 more of its firings."
    )


def test_the_times_of_an_alert_are_in_the_job_s_zone():
    assert risk.late(standing(), at("05:10"), load_zone("Asia/Tokyo")).text == (
        "load is late: its firing at 2026-07-01T14:00:00+09:00 had to be done by 14:10, "
        "and finished at 14:20."
    )


def test_a_step_that_has_no_measurements_takes_no_time_whether_it_runs_or_is_unclaimed():
    unclaimed = Standing(JobPoint("load", at("05:00")), Stands.COMING, "has not started")
    assert [forecast(each, took={}).ends_at for each in (standing("sending"), unclaimed)] == [at("05:30")] * 2


def test_a_step_that_ends_just_at_the_next_one_s_point_is_on_its_path():
    coming = Standing(JobPoint("report", at("06:25")), Stands.COMING, "has not started")
    assert forecast(coming, forecast(WAITING)).path == (WAITING, coming)


def test_only_a_pending_step_is_held_to_the_time_when_it_is_due():
    assert forecast(standing("failed", due_at=at("06:00"))).ends_at == at("06:25")


def test_a_check_in_that_is_awaited_is_not_told_as_a_gate():
    assert said(forecast(REPORT)) == "it has not checked in, and usually takes 1h."


@pytest.mark.parametrize(
    ("allowed", "notice"), [(minutes(150), minutes(1)), (minutes(10), seconds(12)), (seconds(5), 500)]
)
def test_a_warning_needs_a_fiftieth_of_the_time_as_notice_between_half_a_second_and_a_minute(allowed, notice):
    finish_by = at("07:30")
    expected, last = Forecast(at("08:00"), finish_by - allowed), finish_by - notice
    assert [risk.is_at_risk(expected, finish_by, now) for now in (last, last + 1)] == [True, False]


@pytest.mark.parametrize(
    ("slack", "left", "pause"),
    [(0, 10, 1), (-5, 10, 1), (0, 1010, 50), (minutes(8) + 1, minutes(9), minutes(2))],
)
def test_the_pause_between_judgements_is_whole_milliseconds_and_never_none(slack, left, pause):
    finish_by = at("07:30")
    now = finish_by - left
    assert risk.judge_again_at(Forecast(finish_by - slack, at("05:00")), finish_by, now) == now + pause


def test_of_steps_that_end_together_the_first_is_on_the_path():
    other = standing("pending", job="other")
    assert forecast(REPORT, forecast(WAITING), forecast(other)).path == (WAITING, REPORT)
