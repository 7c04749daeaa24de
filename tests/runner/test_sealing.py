from stipt.ledger.history import tree
from tests.support.history import VERIFIER, against, sealing
from tests.support.world import at, job

HOURLY = job("tick", "0 * * * *")


def test_two_runners_send_one_seal_for_each_interval_however_many_batches_it_takes(world, monkeypatch):
    monkeypatch.setattr(tree, "HASHED_AT_ONCE", 7)
    auditor = world.boxes["other"]

    @world.story("2026-03-02T08:30", HOURLY + sealing(every="6h"), beat="1h")
    async def _():
        async with world.running(), world.running():
            await world.until("2026-03-03T09:00")
        hours = [(each.at - at("2026-03-02T08:30")) // 3_600_000 for each in auditor.arrivals]
        assert hours == [0, 6, 12, 18, 24]
        assert against(world.app, *auditor.field("text")) == []


def test_a_clock_that_is_set_back_after_a_seal_raises_no_alarm(world):
    @world.story("2026-03-02T08:30", HOURLY + sealing(every="2h"), beat="10m")
    async def _():
        async with world.running():
            await world.until("10:45")
            world.clock.set(at("2026-03-02T09:10"))
            world.app.trigger("tick")
            await world.until("10:05")
        assert against(world.app, *world.boxes["other"].field("text")) == []
        checked = world.app.audit(seal="kept-seals.txt", verifier_key=VERIFIER).checked
        assert "while the clock was set back" in checked[-1]
