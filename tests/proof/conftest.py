import itertools

import pytest

from stipt.rules.deliveries.delivery import Result
from tests.support.history import seal, sealing
from tests.support.world import job

EVENTFUL = job("pay", "0 9 * * *", 'lookback = "1h"\ndata = { iban = "NL00 SECRET" }') + job(
    "tidy", "0 */6 * * *"
)


@pytest.fixture
def eventful(world, monkeypatch):
    """A week with a failure and its resend, a pause, missed days, an edit and watches, sealed at the end."""
    monkeypatch.setenv("STIPT_DATABASE", world.database)
    monkeypatch.setenv("LOGNAME", "ann")
    answers = itertools.chain([Result.ERROR, Result.NOT_TAKEN], itertools.repeat(Result.ACCEPTED))
    config = EVENTFUL.replace('"out"', '"bank"', 1) + sealing()
    world.boxes["bank"].answer = lambda: next(answers)

    @world.story("2026-03-02T08:00", config, beat="1d")
    async def _():
        app = world.app
        async with world.running():
            await world.until("09:41")
            world.resent = app.resend(app.logs("pay")[0].key, reason="the bank is back").key
            answered, late = (world.watch(signal=True, expires_in="1h") for _ in range(2))
            app.extend(answered, expires_in="2h")
            app.resolve(answered, answer="yes")
            world.watch(signal=True, expires_in="30d")
            await world.until("2026-03-03T08:00")
            app.resolve(late, answer="at last")
            app.ack(*(report.id for report in app.inbox("agent")))
            app.pause("pay", reason="audit week")
            await world.until("2026-03-04T08:00")
            app.resume("pay")
            await world.sleep("2h")
        await world.until("2026-03-06T12:00")
        async with world.running():
            world.configure(config.replace("0 9", "0 10"))
            await world.until("2026-03-08T12:00")
        (world.folder / "seal.txt").write_text((await seal(app)).text)

    return world
