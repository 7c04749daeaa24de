"""On the real clock, since a simulated one gives no head start."""

import asyncio
import time
from datetime import UTC, datetime

import pytest

from stipt import App, Schedule
from stipt.clock import MOST_PREPARED, Pace


def test_the_head_start_grows_with_the_crowd_and_stays_under_a_second():
    starts = [Pace().head_start_for(claims) for claims in (1, 1000, MOST_PREPARED, 10**6)]
    assert Pace().head_start == starts[0] < starts[1] < starts[2] == starts[3] < 1000


@pytest.mark.slow
def test_a_crowd_that_is_written_ahead_is_not_called_early(database, monkeypatch):
    monkeypatch.setattr(Pace, "head_start_for", lambda *_: 800)
    began = []

    async def run():
        async with app.running():
            point = datetime.fromtimestamp(time.time() // 1 + 3, UTC)
            schedule = Schedule.at(point.isoformat(), tz="UTC")
            app.put_jobs(
                {"name": f"j{n}", "schedule": schedule, "to": "work", "starts_at": point} for n in range(40)
            )
            while len(began) < 40:  # noqa: ASYNC110
                await asyncio.sleep(0.05)
        return point

    with App("a", database=database) as app:
        app.destination("work")(lambda _: began.append(time.time()))
        point = asyncio.run(run())
        assert min(began) >= point.timestamp()
        assert app.audit().summary == {"delivered": 40}
