import pytest

from benchmarks.peers import kills
from benchmarks.peers.contenders import known


@pytest.mark.slow
def test_the_harness_counts_what_a_contender_is_built_to_lose_and_repeat():
    counted = kills.measure([kills.KNOWN], kills=3, down=0, recovery=0)[kills.KNOWN]
    assert (counted.lost, counted.repeated, counted.unknown) == (3, 2, 1)
    assert counted == known.expected(counted.planned, kills=3)
