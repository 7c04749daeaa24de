"""On PostgreSQL, a role that could use the ledger before an upgrade can use its new tables too."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection, text

_OURS = r"""
    SELECT oid, relkind, relacl FROM pg_class
    WHERE relname LIKE 'stipt\_%' AND relkind IN ('r', 'S') AND pg_table_is_visible(oid)
"""
_OLD = text(f"SELECT array_agg(oid::bigint) FROM ({_OURS}) ours")
_GRANTS = text(f"""
    WITH ours AS ({_OURS}), kept AS (SELECT * FROM ours WHERE oid::bigint = ANY(:old)),
    rights AS (
        SELECT relkind, grantee, privilege_type FROM kept, aclexplode(relacl)
        GROUP BY relkind, grantee, privilege_type
        HAVING count(DISTINCT oid) = (SELECT count(*) FROM kept alike WHERE alike.relkind = kept.relkind)
    )
    SELECT 'GRANT ' || privilege_type || ' ON ' || oid::regclass
        || ' TO ' || CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM ours JOIN rights USING (relkind) WHERE oid::bigint <> ALL(:old)
""")


@contextmanager
def carried_over(connection: Connection) -> Iterator[None]:
    """Grant on the tables and sequences that a block makes what a role had on *all* of those before."""
    old = connection.scalar(_OLD) if connection.dialect.name == "postgresql" else None
    yield
    for grant in connection.scalars(_GRANTS, {"old": old}).all() if old else ():
        connection.exec_driver_sql(grant, execution_options={"no_parameters": True})
