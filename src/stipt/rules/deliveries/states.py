"""The states of a delivery, and the one table of how it gets from each to another."""

from collections.abc import Mapping
from enum import Enum, StrEnum, auto


class State(StrEnum):
    PENDING = "pending"
    """Claimed and waiting for its turn. Entered by a claim, a repeat or a resend."""
    SENDING = "sending"
    """A runner holds the lease and is making the call. Left by the outcome, or when the lease lapses."""
    DELIVERED = "delivered"
    """The destination accepted it."""
    FAILED = "failed"
    """The destination answered with an error, and it may not be repeated."""
    EXPIRED = "expired"
    """Its time ran out, and no call was taken."""
    SKIPPED = "skipped"
    """Not sent, on purpose: by `catch_up`, `overlap`, `on_uncovered`, a pause or a removal."""
    UNKNOWN = "unknown"
    """A call may have taken effect, and it may not be repeated."""


OPEN = (State.PENDING, State.SENDING)
WENT_WRONG = (State.FAILED, State.EXPIRED, State.UNKNOWN)
NEVER_TAKEN = (State.SKIPPED, State.EXPIRED)


class Change(Enum):
    """What can happen to a delivery."""

    TAKEN = auto()
    PASSED_OVER = auto()
    TIME_UP = auto()
    TIME_UP_AFTER_A_CALL = auto()
    ACCEPTED = auto()
    REFUSED = auto()
    NO_ANSWER = auto()
    TO_BE_REPEATED = auto()
    RESENT = auto()


TRANSITIONS: Mapping[State, Mapping[Change, State]] = {
    State.PENDING: {
        Change.TAKEN: State.SENDING,
        Change.PASSED_OVER: State.SKIPPED,
        Change.TIME_UP: State.EXPIRED,
        Change.TIME_UP_AFTER_A_CALL: State.UNKNOWN,
    },
    State.SENDING: {
        Change.ACCEPTED: State.DELIVERED,
        Change.REFUSED: State.FAILED,
        Change.NO_ANSWER: State.UNKNOWN,
        Change.TO_BE_REPEATED: State.PENDING,
    },
    State.DELIVERED: {Change.RESENT: State.PENDING},
    State.FAILED: {Change.RESENT: State.PENDING},
    State.EXPIRED: {Change.RESENT: State.PENDING},
    State.SKIPPED: {Change.RESENT: State.PENDING},
    State.UNKNOWN: {Change.RESENT: State.PENDING},
}


def after(state: State, change: Change) -> State:
    """The state that a change leads to. Raises `KeyError` if it cannot happen in this state."""
    return TRANSITIONS[state][change]


def allows(state: State, change: Change) -> bool:
    return change in TRANSITIONS[state]


DeliveryState = State
"""The public name of `State`."""
