"""The tree as it is stored: the entries of its events, in tiles of equal size."""

from collections.abc import Callable, Sequence
from functools import cache

from stipt.rules.history.events import ENTRY, LEAF
from stipt.rules.history.merkle import Subtree, leaf_hash, middle, node_hash, root_of

TILE = 256
"""The entries in a full tile. It is a power of two, so a full tile is a subtree."""


def entries_in(tile: bytes) -> list[bytes]:
    return [tile[at : at + ENTRY.size] for at in range(0, len(tile) - ENTRY.size + 1, ENTRY.size)]


def leaves_of(entries: Sequence[bytes]) -> list[bytes]:
    return [leaf_hash(entry[LEAF]) for entry in entries]


def subtrees(roots: Sequence[bytes], tile: Callable[[int], bytes]) -> Subtree:
    """The nodes of a tree, from the roots of its full tiles. It reads a tile only for a node inside it."""

    @cache
    def leaves(number: int) -> list[bytes]:
        return leaves_of(entries_in(tile(number)))

    @cache
    def subtree(lo: int, hi: int) -> bytes:
        number, offset = divmod(lo, TILE)
        if hi - lo == TILE:
            return roots[number]
        if hi - lo < TILE:
            return root_of(leaves(number)[offset : offset + hi - lo])
        return node_hash(subtree(lo, middle(lo, hi)), subtree(middle(lo, hi), hi))

    return subtree
