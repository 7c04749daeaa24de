"""Fuzzers for all that Stipt parses. `make fuzz` runs them."""


class TooSlow(BaseException):
    """Interrupts a target that has spent too much processor time on one input."""
