"""The tables of gates. `Gate` in `stipt.rules.jobs.gate` says what the columns mean.

They say only what a runner is to do next. What came of a gate is in its deliveries and their events.
"""

from sqlalchemy import BigInteger, Boolean, Column, Index, Table, Text

from stipt.ledger.db.schema.base import Serial, constant, metadata, partial_index

# Whoever changes a gate holds its job's lock.
gates = Table(
    "stipt_gates",
    metadata,
    Column("number", Serial, primary_key=True),
    Column("app", Text, nullable=False),
    Column("id", Text, nullable=False, unique=True),
    Column("job", Text, nullable=False),
    Column("point", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("since", BigInteger, nullable=False),
    Column("until", BigInteger, nullable=False),
    Column("by_hand", Boolean, nullable=False),
    Column("state", Text, nullable=False),
    Column("watch", Text),
    Column("mended", Boolean, nullable=False),
    Column("story", Text),
    Column("cause", Text),
    Column("renewed", Boolean, nullable=False),
    Column("due_at", BigInteger, doc="When to rule on it without news. Zero: at once. Null: never."),
)
DUE = gates.c.due_at.is_not(None)
SHUT = gates.c.state == constant("shut")
partial_index("stipt_gates_due", DUE, gates.c.app, gates.c.due_at)
partial_index("stipt_gates_shut", SHUT, gates.c.app, gates.c.until)

# The points of which a gate wants to hear. Whoever changes a row holds the lock of the awaited job.
awaited = Table(
    "stipt_awaited",
    metadata,
    Column("gate", Text, primary_key=True),
    Column("job", Text, primary_key=True),
    Column("point", BigInteger, primary_key=True),
    Column("app", Text, nullable=False),
    Column("news", Boolean, nullable=False),
    Index("stipt_awaited_job", "app", "job", "point"),
)
NEWS = awaited.c.news.is_(True)
partial_index("stipt_awaited_news", NEWS, awaited.c.app)
