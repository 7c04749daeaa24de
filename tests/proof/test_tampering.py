"""Seeded edits to a sealed ledger, each of which must be found.

For many more: STIPT_TEST_SEEDS=2000 uv run pytest tests/proof/test_tampering.py
"""

import json
import os
from collections import Counter
from random import Random

import pytest
from sqlalchemy import delete, insert, select, text, update

from stipt import App
from stipt.app.base import context_of
from stipt.ledger.db.schema import firing, history, metadata, waiting
from stipt.ledger.history import tree
from stipt.ledger.history.subjects import DELIVERY, GAP, REVISION, WATCH
from tests.support.cli import stipt
from tests.support.history import VERIFIER, against

EDITS = int(os.environ.get("STIPT_TEST_SEEDS", "60"))
SEALED = ("--seal", "seal.txt", "--verifier-key", VERIFIER)
e = history.events


def other_than(value, column, random):
    kind = column.type.python_type
    if kind is bool:
        return not value
    if kind is int:
        return (value or 0) + random.choice([1, -1, 1000, 10**9])
    return random.choice(
        [f"{value} ", "delivered" if value != "delivered" else "failed", "{}" if value != "{}" else "[]"]
    )


def any_row(tx, table, random, *where):
    return random.choice(tx.execute(select(table).where(*where).order_by(*table.primary_key)).all())


def sealed_event(tx, random):
    return any_row(tx, e, random, e.c.id <= tree.find(tx).last_event)


def change_event(tx, random):
    row, column = (
        sealed_event(tx, random),
        random.choice([each for each in e.c if each.name not in ("id", "output")]),
    )
    tx.execute(
        update(e)
        .where(e.c.id == row.id)
        .values({column: other_than(getattr(row, column.name), column, random)})
    )


def drop_event(tx, random):
    tx.execute(delete(e).where(e.c.id == sealed_event(tx, random).id))


def add_event(tx, random):
    row = sealed_event(tx, random)._asdict()
    row["facts"] = json.dumps({**json.loads(row["facts"]), "after_seal": None})
    tx.execute(insert(e).values(row | {"id": random.choice([0, 10**6])}))


def swap_events(tx, random):
    one = sealed_event(tx, random)
    other = any_row(tx, e, random, e.c.id <= tree.find(tx).last_event, e.c.id != one.id)
    for row, values in ((one, other), (other, one)):
        tx.execute(update(e).where(e.c.id == row.id).values(values._asdict() | {"id": row.id}))


def change_row(tx, random):
    subject = random.choice([DELIVERY, DELIVERY, REVISION, GAP, WATCH])
    table, names = subject.table, (*subject.plain, *subject.digested, *subject.renamed.values())
    row, column = any_row(tx, table, random), table.c[random.choice(names)]
    value = other_than(getattr(row, column.name), column, random)
    value = value.replace('"queue"', '"allow"') if column.name == "policy" else value
    tx.execute(update(table).where(subject.key == getattr(row, subject.key.name)).values({column: value}))
    return getattr(row, subject.key.name)


def delete_row(tx, random):
    subject = random.choice([DELIVERY, REVISION, GAP, WATCH])
    key = getattr(any_row(tx, subject.table, random), subject.key.name)
    tx.execute(delete(subject.table).where(subject.key == key))
    return key


def delete_row_with_its_events(tx, random):
    key = any_row(tx, firing.deliveries, random, firing.deliveries.c.job.is_not(None)).key
    tx.execute(delete(firing.deliveries).where(firing.deliveries.c.key == key))
    tx.execute(delete(e).where(e.c.key == key))


def rebuild_the_tree(ledger):
    with ledger.write() as tx:
        tx.execute(delete(history.tiles))
        tx.execute(update(history.trees).values(horizon=0, last_event=0, size=0, peaks=b""))
    tree.catch_up(ledger)


OF_EVENTS = [change_event, drop_event, add_event, swap_events, delete_row_with_its_events]


def backup(ledger):
    """Gives the function that puts everything back."""
    with ledger.read() as tx:
        rows = {
            table: [row._asdict() for row in tx.execute(select(table))] for table in metadata.sorted_tables
        }

    def restore():
        with ledger.write() as tx:
            for table, its in rows.items():
                tx.execute(delete(table))
                tx.execute_many(insert(table), its)

    return restore


@pytest.mark.parametrize("pruned", [False, True])
def test_every_random_edit_is_found(eventful, pruned):
    app, seal = eventful.app, (eventful.folder / "seal.txt").read_text()
    if pruned:
        assert app.prune("2026-03-03").deliveries
    ledger, tried = context_of(app).ledger, Counter()
    restore = backup(ledger)
    for seed in range(EDITS):
        random = Random(seed)
        edit = random.choice([*OF_EVENTS, change_row, change_row, change_row, delete_row])
        with ledger.write() as tx:
            key = edit(tx, random)
        if rebuilt := random.random() < 0.3:
            rebuild_the_tree(ledger)
        found = against(app, seal)
        assert found, (seed, edit.__name__, rebuilt)
        assert key is None or any(f" {key}" in each for each in found), (seed, found)
        tried[edit] += 1
        restore()
    assert len(tried) == 7 and against(app, seal) == []
    app.close()


def by_hand(world, *statements):
    with context_of(world.app).ledger.write() as tx:
        for statement in statements:
            tx.execute(text(statement))
    world.app.close()


def test_a_row_that_was_made_to_look_punctual_is_tampered_even_without_a_seal(eventful):
    by_hand(
        eventful,
        f"update stipt_deliveries set attempts = 1, resent_at = null where key = '{eventful.resent}'",
    )
    found = stipt("audit", "pay", "--to", "2026-03-03", "--json")
    assert (found.code, [(row["verdict"], row["key"]) for row in found.json["rows"]]) == (
        1,
        [("tampered", eventful.resent)],
    )
    assert "No seal was given" in found.json["checked"][0]
    assert f"tampered: The delivery {eventful.resent}" in stipt("audit", "pay").out
    assert "tampered with" in stipt("why", "pay", "2026-03-02").out
    assert (
        "warning" in stipt("prove", "pay", "--from", "2026-03-01", "--to", "2026-03-03", "-o", "p.json").err
    )
    assert stipt("verify", "p.json").code == 1


def test_a_row_and_its_event_that_were_changed_together_take_a_seal_to_find(eventful):
    by_hand(
        eventful,
        f"update stipt_deliveries set woken_at = woken_at + 1 where key = '{eventful.resent}'",
        """update stipt_events set facts = replace(facts, '000,"body', '001,"body') """
        f"where key = '{eventful.resent}'",
    )
    window = ("pay", "--to", "2026-03-03", "--json")
    assert stipt("audit", *window).code == 0
    found = stipt("audit", *window, *SEALED)
    assert (found.code, found.json["summary"], found.json["tampered"][0]["key"]) == (
        1,
        {"tampered": 1},
        eventful.resent,
    )


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("update stipt_gaps set reason = 'paused' where reason = 'missed'", "its cause is paused"),
        ("update stipt_apps set pruned_before = 1772900000000", "but its events say never pruned"),
        ("delete from stipt_revisions", "it has been deleted"),
    ],
)
def test_missed_points_cannot_be_explained_away(eventful, statement, said):
    by_hand(eventful, statement)
    found = stipt("audit", "pay", "--from", "2026-03-05", "--to", "2026-03-07", "--json")
    assert found.code == 1 and said in found.json["tampered"][0]["text"]
    assert len(found.json["rows"]) == 2 and found.json["summary"].keys() <= {"missed", "tampered"}


@pytest.mark.parametrize(
    ("statements", "said"),
    [
        (["delete from stipt_trees"], "has never been sealed"),
        (["update stipt_trees set origin = origin || '0'"], "it is another ledger"),
        (["delete from stipt_tiles"], "tree has only 0"),
        (["update stipt_snapshot_parts set content = content || ' '"], "has been altered"),
        (
            [f"delete from {table}" for table in (waiting.watches, firing.deliveries, firing.gaps, e)],
            "dropped",
        ),
    ],
)
def test_wholesale_changes_are_found(eventful, statements, said):
    by_hand(eventful, *statements)
    found = stipt("audit", "--json", *SEALED)
    assert found.code == 1 and any(said in each["text"] for each in found.json["tampered"])


def test_an_honest_ledger_holds_against_all_its_seals_through_prune_and_moves(eventful, tmp_path, postgres):
    seals = [*eventful.boxes["other"].field("text")]
    assert len(seals) > 4
    elsewhere = [tmp_path / "moved.db", postgres.new_database()]
    for step, database in enumerate([eventful.database, *elsewhere]):
        with App.from_file("stipt.toml", database=database) as app:
            assert against(app, *seals) == []
            assert app.prune(f"2026-03-0{4 + 2 * step}").deliveries
            assert against(app, *seals) == []
            seals.append(app.seal().text)
            if step < 2:
                app.move(elsewhere[step])
    checked = stipt("audit", "--database", elsewhere[1], *SEALED).out
    assert "Only the hashes are left" in checked and "No seal that was given covers that pruning" in checked
