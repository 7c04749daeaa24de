"""The queue for places, on the simulated clock."""

import asyncio
from collections import Counter

from stipt.rules.watches.places import Claimant
from stipt.runner.watches.places import NoPlace, Places
from stipt.testing.clock import SimulatedClock


def play(count, looks):
    """Each look is a claimant, seconds that it takes, and `until`. Gives when each began, or gave up."""
    clock = SimulatedClock(0)
    places = Places(count, clock)

    async def look(claimant, seconds, until):
        try:
            async with places.hold(Claimant(*claimant), until):
                began = clock.now() // 1000
                await asyncio.sleep(seconds)
                return began
        except NoPlace:
            return f"gave up at {clock.now() // 1000}"

    async def main():
        results = await asyncio.gather(*(look(*each) for each in looks))
        assert (places._free, places._held, places._lines, places._moved_at) == (count, {}, {}, {})
        return results

    return clock.run(main())


def test_a_claimant_gets_half_and_a_newcomer_does_not_queue_behind_it():
    began = play(8, [(("ann", "slow"), 10, 10**6)] * 9 + [(("bob", "quick"), 1, 10**6)])
    assert began == [0] * 4 + [10] * 4 + [20, 0]


def test_requesters_take_turns_however_many_targets_each_has():
    looks = [(("ann", target), 1, 10**6) for target in range(5)] + [(("bob", "one"), 1, 10**6)] * 2
    assert play(1, looks) == [0, 1, 3, 5, 6, 2, 4]


def test_a_look_gives_up_at_its_instant():
    assert play(1, [(("ann", "a"), 60, 10**6), (("ann", "a"), 1, 7000)]) == [0, "gave up at 7"]


def test_last_looks_wait_while_the_queue_moves_and_not_behind_ones_that_hang():
    assert play(1, [(("ann", "a"), 1, None)] * 20) == list(range(20))
    assert Counter(play(2, [(("ann", "a"), 10, None)] * 20)) == {0: 1, "gave up at 5": 19}


def test_a_look_that_is_cancelled_as_its_turn_comes_passes_the_place_on():
    clock = SimulatedClock(0)
    places, ann = Places(1, clock), Claimant("ann", "a")

    async def look():
        async with places.hold(ann, 10**6):
            return "looked"

    async def main():
        async with places.hold(ann, None):
            second, third = asyncio.create_task(look()), asyncio.create_task(look())
            await asyncio.sleep(1)
        second.cancel()
        return await third

    assert clock.run(main()) == "looked"
