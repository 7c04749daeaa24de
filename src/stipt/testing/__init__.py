"""Testing an app's jobs without waiting for them."""

from stipt.models.messages import Failure
from stipt.testing.simulation import Simulation, simulate

__all__ = ["Failure", "Simulation", "simulate"]
