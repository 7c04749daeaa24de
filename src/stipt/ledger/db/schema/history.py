"""The tables of the history. `Event` in `stipt.rules.history.events` says what its columns mean."""

from sqlalchemy import BigInteger, Column, Index, LargeBinary, Table, Text

from stipt.ledger.db.schema.base import Serial, metadata

# Rows are appended, and deleted by `prune`. None is ever changed.
events = Table(
    "stipt_events",
    metadata,
    Column("id", Serial, primary_key=True),
    Column("app", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("about", Text, nullable=False),
    Column("event", Text, nullable=False),
    Column("job", Text, nullable=False),
    Column("key", Text, nullable=False),
    Column("point", BigInteger, nullable=False),
    Column("facts", Text, nullable=False),
    Column("output", Text),
    Index("stipt_events_about", "app", "about", "job", "point"),
)

# An app has a row from when it is first sealed or pruned. Its leaves are its events, by their ids.
trees = Table(
    "stipt_trees",
    metadata,
    Column("app", Text, primary_key=True),
    Column("origin", Text, nullable=False),
    Column("horizon", BigInteger, nullable=False, doc="No event of this id or less can still be committed."),
    Column("closed_until", BigInteger, nullable=False, doc="The latest date of an event at a horizon."),
    Column("last_event", BigInteger, nullable=False, doc="The id up to which the events are in the tree."),
    Column("size", BigInteger, nullable=False),
    Column("peaks", LargeBinary, nullable=False, doc="The hashes of `Peaks`, over the full tiles."),
    Column("sealed_at", BigInteger),
)

tiles = Table(
    "stipt_tiles",
    metadata,
    Column("app", Text, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("root", LargeBinary, doc="Null until it is full."),
    Column("entries", LargeBinary, nullable=False),
)
