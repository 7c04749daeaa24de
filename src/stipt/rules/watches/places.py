"""How places for looks are shared out, so that no requester and no target can take them all."""

from typing import NamedTuple


class Claimant(NamedTuple):
    requester: str
    target: object
    """What is looked at: a host, a named probe, a function or a program."""


def may_take(free: int, *, of_claimant: int, of_requester: int, of_target: int) -> bool:
    """Whether a claimant gets one more place, given how many are free and how many are held.

    Each limit is a multiple of what is still free, so something is always left for a newcomer. Alone, a
    claimant gets half of the places, and a requester or a target three quarters. Seven eighths are theirs if
    each further place goes to a claimant that has none.
    """
    return of_claimant < free and max(of_requester, of_target) < (3 if of_claimant else 7) * free
