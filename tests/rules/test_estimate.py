import pytest

from benchmarks.deadlines import SIGMAS, trial
from stipt.rules.estimate import Measurement, estimate


@pytest.mark.parametrize("sigma", SIGMAS)
def test_few_waits_expire_and_deadlines_stay_near_the_tail(sigma):
    found = trial(sigma, histories=40)
    assert found.expired < 0.05 and found.expired_after_slowing < 0.05
    assert found.median_over_p95 < 3


def test_an_expired_wait_counts_as_at_least_that_long():
    finished = [Measurement(1000)] * 10
    assert (
        estimate("k", [*finished, Measurement(5000, finished=False)]).allow
        > estimate("k", [*finished, Measurement(5000)]).allow
    )


def test_few_samples_get_a_wider_margin():
    assert (
        estimate("k", [Measurement(60_000)]).allow > estimate("k", [Measurement(60_000)] * 10).allow > 60_000
    )
