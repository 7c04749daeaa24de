"""Measured deadlines against thousands of simulated waits."""

import pytest

from benchmarks.deadlines import SIGMAS, trial


@pytest.mark.parametrize("sigma", SIGMAS)
def test_few_waits_expire_and_deadlines_stay_near_the_tail(sigma):
    found = trial(sigma, histories=40)
    assert found.expired < 0.05 and found.expired_after_slowing < 0.05
    assert found.median_over_p95 < 3
