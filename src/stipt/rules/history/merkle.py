"""The Merkle tree of RFC 9162, section 2.1: its root, and proofs of inclusion and consistency."""

from collections.abc import Callable, Iterable, Sequence
from hashlib import sha256

Subtree = Callable[[int, int], bytes]
"""Gives the hash of the leaves from one index up to another."""

EMPTY = sha256().digest()


def leaf_hash(leaf: bytes) -> bytes:
    return sha256(b"\x00" + leaf).digest()


def node_hash(left: bytes, right: bytes) -> bytes:
    return sha256(b"\x01" + left + right).digest()


def root_of(hashes: Sequence[bytes]) -> bytes:
    """The root over the hashes of leaves."""
    while len(hashes) > 1:
        odd = hashes[-1:] if len(hashes) % 2 else ()
        hashes = [*map(node_hash, hashes[::2], hashes[1::2]), *odd]
    return hashes[0] if hashes else EMPTY


class Peaks:
    """A growing row of equal, full subtrees, of which it keeps only what the root needs."""

    def __init__(self, count: int = 0, hashes: Iterable[bytes] = ()) -> None:
        self.count = count
        self.hashes = list(hashes)
        """One for each bit that is set in `count`, the largest subtree first."""

    def add(self, subtree: bytes) -> None:
        carry = self.count
        while carry % 2:
            subtree, carry = node_hash(self.hashes.pop(), subtree), carry // 2
        self.hashes.append(subtree)
        self.count += 1

    def root(self, rest: Sequence[bytes] = ()) -> bytes:
        """The root of the tree in which these leaves, too few to fill another subtree, come last."""
        *others, root = [*self.hashes, root_of(rest)] if rest or not self.hashes else self.hashes
        for peak in reversed(others):
            root = node_hash(peak, root)
        return root


def middle(lo: int, hi: int) -> int:
    """Where a range of two or more leaves is split: after the largest power of two that leaves some over."""
    return lo + (1 << (hi - lo - 1).bit_length() - 1)


def inclusion_path(index: int, size: int, subtree: Subtree) -> list[bytes]:
    """The proof that a leaf is in the tree of this size."""
    return [subtree(*beside) for beside in _siblings(index, size)]


def root_by_inclusion(leaf: bytes, index: int, size: int, path: Sequence[bytes]) -> bytes | None:
    """The root to which a path leads from the hash of a leaf. None if it is no path for that place."""
    siblings = _siblings(index, size)
    if not 0 <= index < size or len(path) != len(siblings):
        return None
    for (lo, _), other in zip(siblings, path, strict=True):
        leaf = node_hash(other, leaf) if lo < index else node_hash(leaf, other)
    return leaf


def consistency_path(old: int, size: int, subtree: Subtree) -> list[bytes]:
    """The proof that the tree of `old` leaves, at least one, is the start of the tree of this size."""
    shared, siblings = _descent(old, size)
    return [subtree(*each) for each in ([shared] if shared[0] else []) + siblings]


def root_by_consistency(old_root: bytes, old: int, size: int, path: Sequence[bytes]) -> bytes | None:
    """The root of the larger tree to which a path leads. None unless it starts from `old_root`."""
    if not 0 < old <= size:
        return None
    shared, siblings = _descent(old, size)
    hashes = [*path] if shared[0] else [old_root, *path]
    if len(hashes) != len(siblings) + 1:
        return None
    before = after = hashes[0]
    for (lo, _), other in zip(siblings, hashes[1:], strict=True):
        if lo < old:
            before, after = node_hash(other, before), node_hash(other, after)
        else:
            after = node_hash(after, other)
    return after if before == old_root else None


def _siblings(index: int, size: int) -> list[tuple[int, int]]:
    """The ranges beside the way from a leaf up to the root."""
    lo, hi, beside = 0, size, []
    while hi - lo > 1:
        split = middle(lo, hi)
        beside.append((split, hi) if index < split else (lo, split))
        lo, hi = (lo, split) if index < split else (split, hi)
    return beside[::-1]


def _descent(old: int, size: int) -> tuple[tuple[int, int], list[tuple[int, int]]]:
    """The largest subtree that ends where the old tree does, and the ranges beside the way up from it."""
    lo, hi, beside = 0, size, []
    while hi != old:
        split = middle(lo, hi)
        beside.append((split, hi) if old <= split else (lo, split))
        lo, hi = (lo, split) if old <= split else (split, hi)
    return (lo, hi), beside[::-1]
