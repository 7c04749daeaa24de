"""The tree, against the recursive definition in RFC 9162."""

from hashlib import sha256

import pytest

from stipt.rules.history import merkle
from stipt.rules.history.events import ENTRY
from stipt.rules.history.tiles import TILE, entries_in, leaves_of, subtrees

LEAVES = [f"leaf {n}".encode() for n in range(34)]
HASHES = [merkle.leaf_hash(leaf) for leaf in LEAVES]


def split(count):
    return max(2**power for power in range(20) if 2**power < count)


def defined_root(leaves):
    if len(leaves) < 2:
        return sha256(b"\0" + leaves[0] if leaves else b"").digest()
    at = split(len(leaves))
    return sha256(b"\1" + defined_root(leaves[:at]) + defined_root(leaves[at:])).digest()


def defined_path(index, leaves):
    if len(leaves) == 1:
        return []
    at = split(len(leaves))
    if index < at:
        return [*defined_path(index, leaves[:at]), defined_root(leaves[at:])]
    return [*defined_path(index - at, leaves[at:]), defined_root(leaves[:at])]


def defined_consistency(old, leaves, whole=True):
    if old == len(leaves):
        return [] if whole else [defined_root(leaves)]
    at = split(len(leaves))
    if old <= at:
        return [*defined_consistency(old, leaves[:at], whole), defined_root(leaves[at:])]
    return [*defined_consistency(old - at, leaves[at:], False), defined_root(leaves[:at])]


def subtree(lo, hi):
    return merkle.root_of(HASHES[lo:hi])


def spoilt(path):
    yield [*path, HASHES[0]]
    for at in range(len(path)):
        yield [*path[:at], merkle.EMPTY, *path[at + 1 :]]
        yield [*path[:at], *path[at + 1 :]]


@pytest.mark.parametrize("width", [1, 4])
def test_the_root_is_the_same_however_it_is_built_up(width):
    peaks = merkle.Peaks()
    for size in range(len(LEAVES)):
        if size and not size % width:
            peaks.add(subtree(size - width, size))
        stored = merkle.Peaks(peaks.count, peaks.hashes)
        assert (
            stored.root(HASHES[size - size % width : size]) == subtree(0, size) == defined_root(LEAVES[:size])
        )


@pytest.mark.parametrize("size", range(1, 19))
def test_an_inclusion_path_leads_to_the_root_from_its_own_leaf_and_place_only(size):
    root = subtree(0, size)
    for index in range(size):
        path = merkle.inclusion_path(index, size, subtree)
        assert path == defined_path(index, LEAVES[:size])
        places = [
            at
            for at in range(-1, size + 1)
            if merkle.root_by_inclusion(HASHES[index], at, size, path) == root
        ]
        assert places == [index]
        assert merkle.root_by_inclusion(HASHES[-1], index, size, path) != root
        assert root not in [
            merkle.root_by_inclusion(HASHES[index], index, size, each) for each in spoilt(path)
        ]


@pytest.mark.parametrize("size", range(1, 19))
def test_a_consistency_path_leads_to_the_root_from_its_own_old_tree_only(size):
    root = subtree(0, size)
    for old in range(1, size + 1):
        path, old_root = merkle.consistency_path(old, size, subtree), subtree(0, old)
        assert path == defined_consistency(old, LEAVES[:size])
        assert merkle.root_by_consistency(old_root, old, size, path) == root
        assert merkle.root_by_consistency(HASHES[-1], old, size, path) != root
        assert root not in [merkle.root_by_consistency(old_root, old, size, each) for each in spoilt(path)]
    assert [merkle.root_by_consistency(root, old, size, []) for old in (0, size + 1)] == [None, None]


@pytest.mark.parametrize("size", [1, TILE - 1, TILE, TILE + 1, 3 * TILE + 5])
def test_tiles_give_the_same_tree_and_only_those_on_a_path_are_read(size):
    entries = [ENTRY.pack(3 * n, -n, sha256(bytes(n)).digest()) for n in range(size)]
    tiles = [b"".join(entries[at : at + TILE]) for at in range(0, size, TILE)]
    roots = [merkle.root_of(leaves_of(entries_in(tile))) for tile in tiles[: size // TILE]]
    read = set()
    nodes = subtrees(roots, lambda number: read.add(number) or tiles[number])
    leaves = [entry[8:] for entry in entries]
    assert nodes(0, size) == defined_root(leaves)
    assert merkle.inclusion_path(0, size, nodes) == defined_path(0, leaves)
    assert read <= {0, len(tiles) - 1}
