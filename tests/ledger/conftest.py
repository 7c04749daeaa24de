import pytest

from stipt.testing.clock import SimulatedClock
from tests.support.holders import Holder
from tests.support.rules import at


@pytest.fixture
def clock():
    return SimulatedClock(at("08:30"))


@pytest.fixture
def holder(database, clock):
    made = []

    def make(name, **options):
        made.append(Holder(name, database, clock, **options))
        return made[-1]

    yield make
    for each in made:
        each.ledger.close()


@pytest.fixture
def ada(holder):
    return holder("ada")


@pytest.fixture
def bob(holder):
    return holder("bob")
