"""What `simulate` tells of functions that fail."""

import asyncio

import pytest

from stipt import App, AsyncApp, Schedule, StiptError
from stipt.testing import simulate

DAILY = Schedule.cron("0 9 * * *", tz="UTC")


@pytest.mark.parametrize("kind", [App, AsyncApp])
def test_a_job_that_raised_is_among_the_firings_and_in_the_failures(tmp_path, kind):
    app = kind("payroll", database=tmp_path / "stipt.db")

    @app.job(DAILY)
    def pay(firing):
        if firing.scheduled_at.day == 2:
            raise ValueError("no such account")

    firings = simulate(app, "2027-01-01", "2027-01-04")
    assert isinstance(firings, list) and firings == list(firings) and len(firings) == 3
    (failure,) = firings.failures
    assert (failure.firing, failure.destination, failure.error) == (
        firings[1],
        "pay",
        "ValueError: no such account",
    )
    assert "raise ValueError" in failure.traceback and "no such account" in repr(firings)

    calm = simulate(app, "2027-01-03", "2027-01-05")
    assert calm.failures == [] and repr(calm) == repr(list(calm))


def test_each_failed_attempt_of_an_idempotent_job_is_a_failure(tmp_path):
    app = App("payroll", database=tmp_path / "stipt.db")

    @app.job(DAILY, idempotent=True)
    async def pay(firing):
        assert firing.attempt == 3

    firings = simulate(app, "2027-01-01", "2027-01-02")
    assert len(firings) == 1 and [each.firing.attempt for each in firings.failures] == [1, 2]


def test_inside_an_event_loop_it_says_what_to_do(tmp_path):
    async def main():
        simulate(App("payroll", database=tmp_path / "stipt.db"), "2027-01-01", "2027-01-02")

    with pytest.raises(StiptError, match="to_thread"):
        asyncio.run(main())
