import time

import pytest

from benchmarks.peers import calls
from benchmarks.peers.entrants import Entrant, entered


@pytest.mark.slow
def test_calls_that_are_made_up_late_carry_the_seconds_that_they_were_due():
    with entered(Entrant("APScheduler", "SQLite"), "lateness") as contender:
        contender.kill()
        killed = int(time.time())
        time.sleep(2)
        contender.start()
        outage = {killed + 1, killed + 2}
        contender.wait_for(lambda: outage <= {call.scheduled for call in calls.started(contender.trial)}, 60)
