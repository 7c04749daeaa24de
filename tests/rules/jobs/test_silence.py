from types import SimpleNamespace

import pytest

from stipt.rules.jobs import silence
from stipt.rules.jobs.after import JobPoint
from stipt.timeline.zones import load_zone
from tests.support.rules import at

ZONE, POINT = load_zone("Europe/Amsterdam"), at("2027-05-04T05:00")


@pytest.mark.parametrize(
    ("lives", "listening"),
    [
        ([(10, 20, "runner")], True),
        ([(15, 20, "runner"), (0, 15, "runner"), (1, 2, "runner")], True),
        ([(16, 20, "runner"), (0, 15, "runner")], False),
        ([(11, 30, "runner")], False),
        ([(0, 19, "runner")], False),
        ([(0, 30, "once")], False),
    ],
)
def test_stipt_was_listening_if_runners_were_up_without_a_break(lives, listening):
    known = [SimpleNamespace(started_at=lo, alive_until=hi, role=role) for lo, hi, role in lives]
    assert silence.was_listening(known, 10, 20) is listening


def test_the_job_is_blamed_only_if_stipt_was_listening():
    assert [silence.no_word(POINT, POINT + 3_600_000, ZONE, listening=it) for it in (True, False)] == [
        "no word came by 08:00",
        "no runner was up to hear for some or all of the time until 08:00, so it may have run all the same",
    ]


@pytest.mark.parametrize(("others", "more"), [(0, ""), (2, " The same goes for 2 more.")])
def test_one_alert_tells_of_all_the_missed_points_of_a_job(others, more):
    alert = silence.missed(JobPoint("job", POINT), "why", ZONE, others)
    assert (alert.event, alert.cause, alert.job) == ("missed", f"no word job {POINT}", "job")
    assert alert.text == f"Job job: Stipt has not heard of its run at 2027-05-04T07:00:00+02:00: why.{more}"
