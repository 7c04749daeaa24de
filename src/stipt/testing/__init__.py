"""Testing an app's jobs without waiting for them."""

from stipt.testing.simulation import simulate

__all__ = ["simulate"]
