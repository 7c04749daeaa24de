"""Whether a proof's rows are those of its events, and whether a seal vouches for those."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from stipt.proof.document import EventPart, JobPart, Proof, TreePart
from stipt.rules.history.discrepancies import compare, found, without_events
from stipt.rules.history.events import LEAF, About, Event, Facts, entry_of
from stipt.rules.history.merkle import leaf_hash, root_by_consistency, root_by_inclusion
from stipt.rules.history.replay import policy_facts
from stipt.rules.history.seals import Checkpoint, VerifierKey, seals_in
from stipt.rules.history.telling import facts_of

_NO_SEAL = "No seal was given, so nothing shows that these events are the ledger's, or who wrote this file."
_OMISSIONS = "A proof shows that its events are in the history, and not that none was left out."


class Vouched(NamedTuple):
    mismatches: list[str]
    checked: list[str]
    sealed: bool = False
    out_of_reach: bool = False
    """Whether all that is amiss is that no seal fits it, which says nothing against the proof."""


def vouch(proof: Proof, given: Sequence[Checkpoint] | None, keys: Sequence[VerifierKey]) -> Vouched:
    """Check a proof's events. Without `given` seals, its own count if one of `keys` signed them."""
    wanted = given is not None or bool(keys)
    if proof.events is None:
        why = (
            "It is of version 1, which has no events"
            if proof.version == 1
            else "It has too many rows to carry their events"
        )
        if wanted:
            return Vouched(
                [f"{why}, so no seal can vouch for it. Make it again with `stipt prove`."],
                [],
                out_of_reach=True,
            )
        return Vouched([], [f"{why}, so its rows were checked against no history and no seal."])
    mismatches = [*_rows_against_events(proof, proof.events)]
    checked = ["Its rows were checked against the events that it carries."]
    checked += [
        f"The job {job.name} had not been published, so no event speaks of it."
        for job in proof.jobs
        if _is_unpublished(job)
    ]
    if proof.tree:
        mismatches += _outside_the_tree(proof.app, proof.events, proof.tree)
    if not wanted:
        return Vouched(mismatches, [*checked, _NO_SEAL])
    if proof.tree is None:
        pathless = "It was made without [seal] in the config, so it has no paths to a seal."
        return Vouched([*mismatches, pathless], checked, out_of_reach=not mismatches)

    seals = [*_own_seals(proof.tree, keys)] if given is None else given
    if conflict := _conflict(proof.tree, seals):
        return Vouched([*mismatches, conflict], checked)
    best = _best_seal(proof.tree, seals, [event.index or 0 for event in proof.events])
    if isinstance(best, str):
        return Vouched([*mismatches, best], checked, out_of_reach=not mismatches)
    if mismatches:
        return Vouched(mismatches, checked)
    checked.append(
        f"All {len(proof.events):,} are under the seal that signs the first {best.size:,} events "
        f"of the history {best.origin}."
    )
    if not keys:
        checked.append("No verifier key was given, so the seal's signature was not checked.")
    if given is None:
        checked.append(
            "That seal came with the proof, so whoever holds the key could have made it at any time."
        )
    return Vouched([], [*checked, _OMISSIONS], sealed=bool(keys))


def _is_unpublished(job: JobPart) -> bool:
    return [(each.id, each.paused) for each in job.revisions] == [(0, False)]


def _rows_against_events(proof: Proof, events: Sequence[EventPart]) -> Iterator[str]:
    stories = defaultdict[tuple[About, str, object], list[Event]](list)
    for part in sorted(events, key=lambda each: (each.index or 0, each.number)):
        # A gap has no id in a proof, and is known by its start.
        stories[part.about, part.job, part.point if part.about is About.GAP else part.key].append(
            part.stored()
        )
    for job in proof.jobs:
        for about, key, point, row in _rows(job):
            story = stories.pop((about, job.name, key), None)
            amiss = (
                compare(about, story, row, with_output=False)
                if story
                else without_events(about, job.name, key, point)
            )
            if amiss:
                yield amiss.text
    edges = [facts_of(event).get("before_at") for event in stories.pop((About.PRUNING, "", ""), [])]
    if proof.pruned_before is not None and proof.pruned_before not in edges:
        yield "It says that the ledger was pruned, but carries no event of that."
    for first, *_ in stories.values():
        yield found(
            first.about, first.job, first.key, first.point, "the proof has its events, but not its row"
        ).text


def _rows(job: JobPart) -> Iterator[tuple[About, object, int, Facts]]:
    for revision in () if _is_unpublished(job) else job.revisions:
        row = {name: value for name, value in revision if name not in ("id", "cursor", "policy")}
        yield (
            About.REVISION,
            str(revision.id),
            revision.published_at,
            row | policy_facts(revision.policy.stored()),
        )
    for gap in job.gaps:
        yield About.GAP, gap.starts_at, gap.starts_at, {"ends_at": gap.ends_at, "cause": gap.reason}
    for delivery in job.deliveries:
        yield About.DELIVERY, delivery.key, delivery.scheduled_at, {n: v for n, v in delivery if n != "key"}


def _outside_the_tree(app: str, events: Sequence[EventPart], tree: TreePart) -> Iterator[str]:
    for part in events:
        leaf = leaf_hash(entry_of(app, part.stored())[LEAF])
        if part.index is None or [root_by_inclusion(leaf, part.index, tree.size, part.path)] != tree.root:
            why = f"its event `{part.event}`, number {part.number}, is not in the tree"
            yield found(part.about, part.job, part.key, part.point, why).text


def _own_seals(tree: TreePart, keys: Sequence[VerifierKey]) -> Iterator[Checkpoint]:
    for part in tree.seals:
        with suppress(ValueError):
            yield from (seal.checkpoint for seal in seals_in(part.text) if seal.signer(keys))


def _paths(tree: TreePart) -> dict[int, list[bytes]]:
    """The consistency proof for each size of tree that it has one for."""
    paths = {tree.size: list[bytes]()}
    for part in tree.seals:
        with suppress(ValueError):
            paths |= {seal.checkpoint.size: part.path for seal in seals_in(part.text)}
    return paths


def _conflict(tree: TreePart, seals: Sequence[Checkpoint]) -> str | None:
    """What speaks against the proof in any of these seals."""
    paths = _paths(tree)
    for origin, size, root in sorted(seals, key=lambda each: each.size):
        if tree.origin not in (None, origin):
            return f"It is of the history {tree.origin}, and the seal is of {origin}."
        if size in paths and [root_by_consistency(root, size, tree.size, paths[size])] != tree.root:
            return f"Its history is not the one that was sealed: the first {size:,} events have another root."
    return None


def _best_seal(tree: TreePart, seals: Sequence[Checkpoint], indexes: Sequence[int]) -> Checkpoint | str:
    """The first seal that covers these leaves and that the tree has a path to, or why there is none."""
    seals, paths = sorted(seals, key=lambda each: each.size), _paths(tree)
    covering = [each for each in seals if each.size > max(indexes, default=-1)]
    if best := next((each for each in covering if each.size in paths), None):
        return best
    if not seals:
        return "It carries no seal by that key that covers its events. Give one with --seal."
    if not covering:
        newer = sum(index >= seals[-1].size for index in indexes)
        return f"The seal is older than {newer:,} of its {len(indexes):,} events. It needs a later one."
    since = (
        "was made after the proof, with other events in between"
        if covering[0].size > tree.size
        else "is not among those that it knows"
    )
    return f"The seal {since}, so there is no path from one to the other. Make the proof again."
